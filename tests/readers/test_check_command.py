import json

from rankwalk.cli import main


def test_check_shows_how_a_file_was_understood(save, capsys):
    path = save("Picks\n\nName;Points;Sector\nA;5,5;oil\nB;9;art\nC;;oil\n")
    assert main(["check", str(path)]) == 0
    out = capsys.readouterr().out
    for words in "semicolons", "from row 4", "higher is better: 'Points'", "not used: 'Sector'":
        assert words in out
    assert "B > A" in out and "left out: 'C'" in out


def test_check_lists_every_fault_of_every_file(save, tmp_path, capsys):
    save("item,rank,confidence\nA,1,3\nB,x,3\nA,3,3\n,4,3\nC,5,3\n")
    save("A\nB\n", "bo.txt")
    save("B\na\n", "bo.md")
    assert main(["check", str(tmp_path)]) == 1
    out, err = capsys.readouterr()
    assert "ada.csv: 4 faults" in out and "bo.txt: OK" in out
    for words in "ambiguous", "'x' is not a number", "twice", "no item", "both hold a list":
        assert words in err


def test_check_takes_the_flags_and_shows_merges(save, tmp_path, capsys):
    save("firm,n\nIBM,30\nSAP,20\n")
    save("firm,n\nibm,1\nSAP,2\n", "bo.csv")
    assert main(["check", str(tmp_path), "--score", "n"]) == 0
    assert "merged 'ibm' into 'IBM'" in capsys.readouterr().out


def test_json_has_a_status_for_each_file_and_flags_that_work(save, tmp_path, capsys):
    path = save("item,price\nA,30\nB,10.5\nC,70\n")
    save("A\nB\n", "bo.txt")
    save("A\nB\nA\n", "cy.txt")
    assert main(["check", str(tmp_path), "--json"]) == 1
    ada, bo, cy = json.loads(capsys.readouterr().out)
    assert [each["status"] for each in (ada, bo, cy)] == ["ambiguous", "ok", "faulty"]
    assert "twice" in cy["faults"][0] and len(ada["readings"]) == 3
    for reading in ada["readings"]:
        assert main(["check", str(path), "--json", *reading["flags"]]) == 0
        assert json.loads(capsys.readouterr().out)[0]["readings"][0]["top"] == reading["top"]


def test_a_truth_is_asked_about_with_flags_that_combine_takes(save, capsys):
    lists, truth = save("A\nB\nC\n"), save("item,seconds\nA,9.5\nB,11\nC,12\n", "truth.csv")
    assert main(["combine", str(lists), "--truth", str(truth)]) == 1
    assert "--truth-rank seconds" in capsys.readouterr().err
    assert main(["combine", str(lists), "--truth", str(truth), "--truth-rank", "seconds"]) == 0
    assert main(["check", str(truth), "--as-truth", "--truth-rank", "seconds"]) == 0
    assert "A > B > C" in capsys.readouterr().out


def test_in_a_workspace_a_reading_is_picked_and_saved(save, tmp_path, capsys, monkeypatch):
    save("# mine\n", "rankwalk.toml")
    path = save("item,price\nA,30\nB,10.5\n", "inbox/w1/ada.csv")
    assert main(["check", str(path)]) == 1
    assert '[files."w1/ada.csv"]\n  score = ["price"]' in capsys.readouterr().err
    with monkeypatch.context() as terminal:
        terminal.setattr("sys.stdin.isatty", lambda: True)
        terminal.setattr("sys.stdout.isatty", lambda: True)
        terminal.setattr("builtins.input", lambda _: "")
        assert main(["check", str(path)]) == 1
        assert "".join(capsys.readouterr()).count("may be ranks or scores") == 1
        terminal.setattr("builtins.input", lambda _: "2")
        assert main(["check", str(path)]) == 0
    assert main(["check", str(tmp_path / "inbox")]) == 0
    assert "B > A" in capsys.readouterr().out
    assert (tmp_path / "rankwalk.toml").read_text().startswith("# mine")
