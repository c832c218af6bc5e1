"""Add the comparison of methods to a run that is already published."""

import json

import polars as pl

from rankwalk.io import replacing
from rankwalk.workspace.runs import BACKTEST, Run

_NOTES = "rankwalk.notes"


def add_backtest(run: Run) -> None:
    from rankwalk.evaluation.backtest import compare_methods

    found = compare_methods(run.lists, run.truth, run.options)
    with replacing(run.folder / BACKTEST) as draft:
        found.summary.write_parquet(draft, metadata={_NOTES: json.dumps(found.notes)})


def backtest_notes(run: Run) -> list[str]:
    metadata = pl.read_parquet_metadata((run.folder / BACKTEST).read_bytes())
    return list(json.loads(metadata.get(_NOTES, "[]")))
