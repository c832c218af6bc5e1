"""What a workspace's report takes from its run."""

import pytest
from report.pages import data_of
from workspace.desk import configure, send

import rankwalk
from rankwalk.workspace.backtesting import add_backtest
from rankwalk.workspace.updating import update


@pytest.fixture(autouse=True)
def three_lists(workspace):
    for expert, items in {"ada": "ABCD", "bo": "ABDC", "cy": "ABCD"}.items():
        send(workspace, f"{expert}.csv", items)


def test_the_last_backtest_is_shown_until_the_settings_change(workspace, tmp_path):
    def backtest():
        update(workspace)
        rankwalk.write_report(workspace.root, tmp_path / "report.html")
        data = data_of(tmp_path / "report.html")
        return {row["method"]: row["chosen"] for row in data["backtest"]}, data["backtest_notes"]

    add_backtest(update(workspace))
    send(workspace, "di.csv", "BACD")
    methods, notes = backtest()
    assert methods["luce"] and "rrf" in methods
    assert "of the consensus of" in notes[0] and "without a truth" in notes[1]
    configure(workspace, '[consensus]\nmethod = "borda"\n')
    assert backtest()[0] == {"borda": True, "mean": False}


def test_a_workspace_takes_no_other_settings(workspace, tmp_path):
    with pytest.raises(rankwalk.InputError, match=r"rankwalk\.toml"):
        rankwalk.write_report(workspace.root, tmp_path / "report.html", method="borda")
