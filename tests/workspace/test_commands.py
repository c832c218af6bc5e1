"""init, submit and status."""

import pytest
from workspace.desk import BROKEN, listing, order, send, write

from rankwalk.cli import main
from rankwalk.workspace.updating import update


@pytest.fixture
def command(capsys):
    def run(*words):
        status = main([str(word) for word in words])
        return status, "".join(capsys.readouterr())

    return run


def test_init_adds_what_is_missing_and_keeps_the_rest(command, tmp_path):
    assert command("init", tmp_path / "new")[0] == 0
    (tmp_path / "new/rankwalk.toml").write_text("# mine")
    (tmp_path / "new/inbox").rmdir()
    command("init", tmp_path / "new")
    assert (tmp_path / "new/rankwalk.toml").read_text() == "# mine"
    assert (tmp_path / "new/inbox").is_dir()


def test_a_folder_that_is_no_workspace_is_left_alone(command, tmp_path):
    status, text = command("status", tmp_path)
    assert (status, list(tmp_path.iterdir())) == (1, [])
    assert "rankwalk init" in text


def test_submit_places_a_good_file_and_only_that(command, workspace, tmp_path):
    file = tmp_path / "final (2).csv"
    file.write_text(listing("BA"))
    assert command("submit", workspace.root, file, "--topic", "w1", "--expert", "ada")[0] == 0
    assert command("submit", workspace.root, file, "--topic", "../out")[0] == 1
    file.write_text(BROKEN)
    status, text = command("submit", workspace.root, file, "--topic", "w1", "--expert", "ada")
    assert status == 1 and str(file) in text
    assert list(workspace.store.list("inbox", lambda _: False)) == ["inbox/w1/ada.csv"]
    assert order(update(workspace), "w1") == "BA"


def test_status_shows_moves_experts_rejections_and_what_is_pending(command, workspace):
    send(workspace, "ada.csv", "ABC")
    update(workspace)
    send(workspace, "ada.csv", ["B", "A", "[red]N"])
    write(workspace, "inbox/bo.csv", BROKEN)
    update(workspace)
    send(workspace, "cy.csv", "AB")
    status, text = command("status", workspace.root)
    text = " ".join(text.split())
    assert status == 0
    for words in ("1 ▲ 1 B", "2 ▼ 1 A", "3 new [red]N", "default ada 3", "rejected: inbox/bo.csv"):
        assert words in text
    assert "Changed since the last run (1): inbox/cy.csv" in text
    assert "no topic 'w9'" in command("status", workspace.root, "--topic", "w9")[1]


def test_status_shows_the_features_with_or_without_a_consensus(command, workspace):
    write(workspace, "features/train/a.csv", "x\n1\n2\n")
    status, text = command("status", workspace.root)
    assert status == 0 and "training files" in text
    send(workspace, "ada.csv", "AB")
    update(workspace)
    text = command("status", workspace.root)[1]
    assert "Consensus" in text and "training files" in text
