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
