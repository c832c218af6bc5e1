"""Half a file is not taken for a short list."""

from workspace.desk import listing, order, send, set_aside, write

from rankwalk.workspace import settling
from rankwalk.workspace.updating import update


def test_a_file_that_is_open_for_writing_waits(folder):
    send(folder, "other/ada.csv", "AB")
    with (folder.inbox / "bo.csv").open("w") as copy:
        copy.write(listing("AB"))
        copy.flush()
        run = update(folder)
        assert (order(run), set_aside(run)) == ("", {"inbox/bo.csv": "waiting"})
    run = update(folder)
    assert (order(run), set_aside(run)) == ("AB", {})


def test_a_file_that_grows_while_the_run_waits_keeps_its_earlier_version(folder, monkeypatch):
    send(folder, "ada.csv", "ABC")
    update(folder)
    send(folder, "ada.csv", "C")
    monkeypatch.setattr(settling.time, "sleep", lambda _: send(folder, "ada.csv", "CB"))
    run = update(folder)
    assert (order(run), set_aside(run)) == ("ABC", {"inbox/ada.csv": "waiting"})


def test_a_fresh_file_of_whole_blocks_is_given_longer(folder, monkeypatch):
    folder.settings_file.unlink()
    waits = []
    monkeypatch.setattr(settling.time, "sleep", waits.append)
    path = send(folder, "ada.csv", "AB")
    update(folder)
    path.write_text(listing("AB").ljust(4096, "\n"))
    update(folder)
    assert waits[0] <= settling.BRIEF_SECONDS < waits[1]


def test_a_copy_that_broke_off_is_refused_but_a_shortened_list_is_not(workspace):
    path = send(workspace, "ada.csv", ["Oslo", "Rome", "Lima", "Bern"])
    whole = path.read_bytes().decode()
    update(workspace)
    write(workspace, "inbox/ada.csv", whole[: whole.index("ma,")])
    run = update(workspace)
    assert order(run) == "OsloRomeLimaBern"
    assert "failed copy" in run.record.rejected[0].reason
    write(workspace, "inbox/ada.csv", whole[: whole.index("\nLima")])
    assert order(update(workspace)) == "OsloRome"
