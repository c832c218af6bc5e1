"""Only what changed is parsed and solved, and the result is that of a clean run."""

from hypothesis import given, settings
from hypothesis import strategies as st
from workspace.desk import (
    HINDSIGHT,
    assert_same,
    clean_run,
    configure,
    new_workspace,
    order,
    send,
    write,
)

from rankwalk import io
from rankwalk.workspace import ingesting, readings, solving
from rankwalk.workspace.updating import drafting, update

FILES = st.builds("w{}/{}.csv".format, st.integers(1, 3), st.sampled_from(["ada", "bo", "cy"]))
LISTS = st.lists(st.sampled_from("ABCDa"), min_size=2, unique_by=str.lower)
STEPS = st.one_of(
    st.tuples(st.just("send"), FILES, LISTS),
    st.tuples(st.just("remove"), FILES, st.none()),
    st.tuples(st.just("truth"), st.integers(1, 3), st.permutations("ABCD")),
    st.tuples(st.just("method"), st.sampled_from(["luce", "walk", "mean"]), st.none()),
)


@settings(max_examples=8)
@given(st.lists(STEPS, min_size=3, max_size=8))
def test_any_history_ends_in_the_result_of_a_clean_run(tmp_path_factory, steps):
    folder = tmp_path_factory.mktemp("history")
    workspace = new_workspace(folder / "lived", HINDSIGHT)
    for week in (1, 2, 3):
        send(workspace, f"w{week}/dee.csv", "ABCD")
    for action, what, items in steps:
        if action == "send":
            send(workspace, what, items)
        elif action == "remove":
            (workspace.inbox / what).unlink(missing_ok=True)
        elif action == "truth":
            rows = "".join(f"w{what},{item},{value}\n" for value, item in enumerate(items))
            write(workspace, f"truth/w{what}.csv", f"topic,item,value\n{rows}")
        else:
            configure(workspace, f'{HINDSIGHT}[consensus]\nmethod = "{what}"\n')
        run = update(workspace)
    assert_same(run.consensus, clean_run(workspace, folder / "clean").consensus)


def test_one_changed_file_is_one_parse_and_one_topic(workspace):
    for week in range(4):
        send(workspace, f"w{week}/ada.csv", "ABC")
    assert update(workspace).record.topics_solved == 4
    send(workspace, "w2/ada.csv", "BAZ")
    with drafting(workspace) as draft:
        assert ingesting.ingest(draft).files_read == 1
    run = update(workspace)
    assert run.record.topics_solved == 1
    moves = run.changes.select("topic", "item", "move").rows()
    assert moves == [("w2", "B", 1), ("w2", "A", -1), ("w2", "Z", None)]


def test_a_run_with_nothing_new_publishes_no_copy(workspace):
    send(workspace, "ada.csv", "AB")
    send(workspace, "bo.csv", "AB")
    first = update(workspace)
    send(workspace, "ada.csv", "AB")
    configure(workspace, '[schedule]\ncron = "0 3 * * *"\n')
    assert update(workspace) == first
    io.remove_folder(workspace.root / "store/cache")
    assert update(workspace) == first
    assert io.list_folders(workspace.runs) == [first.id]


def test_changed_reading_settings_are_applied_to_unchanged_files(workspace):
    write(workspace, "inbox/ada.csv", "item,rank,other\nA,1,2\nB,2,1\n")
    configure(workspace, '[reading]\nrank = "rank"\n')
    assert order(update(workspace)) == "AB"
    configure(workspace, '[reading]\nrank = "rank"\n[files."a*.csv"]\nrank = "other"\n')
    assert order(update(workspace)) == "BA"


def test_other_code_parses_and_solves_everything_again(workspace, monkeypatch):
    send(workspace, "ada.csv", "AB")
    first = update(workspace)
    for module in (ingesting, readings, solving):
        monkeypatch.setattr(module, "code_digest", lambda *_: "another release")
    with drafting(workspace) as draft:
        assert ingesting.ingest(draft).files_read == 1
    second = update(workspace)
    assert second != first and second.record.topics_solved == 1


def test_deleted_results_and_a_damaged_cache_are_made_again(workspace):
    send(workspace, "ada.csv", "AB")
    update(workspace)
    io.remove_folder(workspace.runs)
    for key in workspace.store.list("store/cache"):
        workspace.store.write(key, b"damaged")
    assert order(update(workspace)) == "AB"
