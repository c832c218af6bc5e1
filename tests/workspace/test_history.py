"""The store and the runs remember what counted when."""

import json
from datetime import UTC, datetime, timedelta

import polars as pl
import pytest
from workspace.desk import BROKEN, assert_same, configure, order, send, send_as, write

from rankwalk import io
from rankwalk.errors import InputError
from rankwalk.workspace.backtesting import add_backtest
from rankwalk.workspace.ledger import LEDGER, ORIGINALS
from rankwalk.workspace.runs import Run, latest_run, run_folders
from rankwalk.workspace.times import parse_time
from rankwalk.workspace.updating import update


def test_as_of_reproduces_every_past_run_with_its_settings_and_truths(workspace):
    for week in range(1, 5):
        send(workspace, f"w{week}/ada.csv", "ABCDEF")
        send(workspace, f"w{week}/bo.csv", "FDECAB")
    rows = "".join(f"w{w},{item},{-i}\n" for w in (1, 2, 3) for i, item in enumerate("ABCDEF"))
    changes = [
        lambda: None,
        lambda: write(workspace, "truth/all.csv", f"topic,item,value\n{rows}"),
        lambda: send_as(workspace, "w4/again.csv", "bo", "BAC", modified=1000),
        lambda: write(workspace, "inbox/w1/ada.csv", BROKEN),
        lambda: configure(workspace, '[consensus]\nmethod = "mean"\n'),
        lambda: io.remove(workspace.truth / "all.csv"),
        lambda: io.remove(workspace.inbox / "w2/bo.csv"),
    ]
    configure(workspace, "keep_runs = 99\n")
    runs = [(change(), update(workspace))[1] for change in changes]
    ledger = (workspace.root / LEDGER).read_bytes()
    for run in runs:
        replay = update(workspace, parse_time(run.record.id))
        assert_same(replay.consensus, run.consensus)
        assert (replay.options, replay.record.inputs) == (run.options, run.record.inputs)
        assert (replay.truth is None) == (run.truth is None)
    assert update(workspace, parse_time(runs[0].record.id)).folder.parent == workspace.replays
    assert (latest_run(workspace), (workspace.root / LEDGER).read_bytes()) == (runs[-1], ledger)
    with pytest.raises(InputError, match="the first run was at"):
        update(workspace, runs[0].record.time - timedelta(microseconds=1))


@pytest.mark.parametrize(
    ("text", "moment"),
    [
        ("2026-03-01", datetime(2026, 3, 1, 23, 59, 59, 999_999).astimezone()),
        ("2026-03-01 17:30", datetime(2026, 3, 1, 17, 30, 59, 999_999).astimezone()),
        ("2026-03-01T17:30:05+01:00", datetime(2026, 3, 1, 16, 30, 5, 999_999, UTC)),
        ("20260301T173005.000001Z", datetime(2026, 3, 1, 17, 30, 5, 1, UTC)),
    ],
)
def test_a_time_includes_all_that_it_names(text, moment):
    assert parse_time(text) == moment


@pytest.mark.parametrize("text", ["yesterday", "0001-01-01T00:00+09:00"])
def test_what_is_no_time_is_refused(text):
    with pytest.raises(InputError, match="write it as"):
        parse_time(text)


def test_the_record_has_inputs_settings_version_and_residuals(workspace):
    path = send(workspace, "ada.csv", "AB")
    record = json.loads((update(workspace).folder / "run.json").read_bytes())
    stored = workspace.root / ORIGINALS / f"{record['inputs']['inbox/ada.csv']}.csv"
    assert stored.read_bytes() == path.read_bytes()
    assert record["settings"]["consensus"]["method"] == "luce"
    assert record["version"][0].isdigit()
    assert record["topics"][0]["residual"] < 1e-6


def test_old_runs_keep_what_they_changed(workspace):
    configure(workspace, "keep_runs = 2\n")
    for week in range(5):
        send(workspace, f"w{week}/ada.csv", "AB")
        latest = update(workspace)
    runs = [Run(folder) for folder in run_folders(workspace.runs)]
    assert [run.is_whole for run in runs] == [True, True, False, False, False]
    assert (latest.previous, latest.previous.previous) == (runs[1], None)
    assert runs[2].changes["topic"].unique().to_list() == ["w2"]
    assert order(update(workspace, runs[2].record.time), "w1") == "AB"


def test_a_late_backtest_lands_in_its_own_run(workspace):
    for name, items in {"ada": "ABCDE", "bo": "BACED", "cy": "ACBDE", "dee": "ABDCE"}.items():
        send(workspace, f"{name}.csv", items)
    first = update(workspace)
    send(workspace, "emil.csv", "ABC")
    second = update(workspace)
    add_backtest(first)
    assert not (workspace.latest().folder / "backtest.parquet").exists()
    assert "mean" in second.last_backtested.table("backtest")["method"]


def test_the_formats_of_a_later_release_are_refused(workspace):
    send(workspace, "ada.csv", "AB")
    record = update(workspace).folder / "run.json"
    ours = record.read_bytes()
    io.write(record, b'{"format": 3}')
    with pytest.raises(InputError, match="upgrade rankwalk"):
        update(workspace)
    io.write(record, ours)
    with io.replacing(workspace.root / LEDGER) as file:
        pl.DataFrame({"other": [1]}).write_parquet(file, metadata={"rankwalk.format": "3"})
    with pytest.raises(InputError, match="upgrade rankwalk"):
        update(workspace)
