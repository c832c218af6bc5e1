"""Add the comparison of methods to a run that is already published."""

import json

import polars as pl

from rankwalk.evaluation.columns import with_defaults
from rankwalk.evaluation.features import PRIOR
from rankwalk.io import replacing
from rankwalk.methods.absence import settle_unlisted
from rankwalk.rankings import RECORD
from rankwalk.workspace.panel import panel_of
from rankwalk.workspace.runs import BACKTEST, Run

_NOTES, _BY_GROUP = "rankwalk.notes", "rankwalk.by_group"
_EXPERT, _ITEM = ["topic", "expert"], ["topic", "item"]


def add_backtest(run: Run) -> None:
    from rankwalk.evaluation.backtest import compare_methods

    if run.consensus.topics.is_empty():
        with replacing(run.folder / BACKTEST) as draft:
            pl.DataFrame(schema={"method": str, "verdict": str, "against": str}).write_parquet(
                draft
            )
        return
    groups = panel_of(run).groups(run.consensus.topics["topic"])
    found = compare_methods(
        without_hindsight(run), run.truth, run.options, groups=groups if len(groups) else None
    )
    details = {_NOTES: json.dumps(found.notes), _BY_GROUP: found.by_group.write_json()}
    with replacing(run.folder / BACKTEST) as draft:
        found.summary.write_parquet(draft, metadata=details)


def read_backtest(run: Run) -> tuple[pl.DataFrame, list[str], pl.DataFrame]:
    """The summary, the notes and the figures by group."""
    details = pl.read_parquet_metadata((run.folder / BACKTEST).read_bytes())
    notes, by_group = (json.loads(details.get(name, "[]")) for name in (_NOTES, _BY_GROUP))
    return run.table("backtest"), notes, pl.DataFrame(by_group, infer_schema_length=None)


def without_hindsight(run: Run) -> pl.DataFrame:
    """The run's lists, with each that came after its topic's outcome put back as it was then."""
    if run.stood is None:
        return run.lists
    lists, stood = with_defaults(run.lists), with_defaults(run.stood)
    sent = lists.filter("listed", *[pl.col("carried_from").is_null()] * ("carried_from" in lists))
    said = [*_EXPERT, "list", "item", "rank", "score"]
    both = pl.concat([sent.select(said), stood.select(said)])
    replaced = both.filter(both.is_unique()).select(_EXPERT).unique()
    earlier = settle_unlisted(stood.join(replaced, _EXPERT, how="semi"))
    # What was learned from earlier topics holds for the earlier list too.
    for key, learned in ((_EXPERT, [c for c in RECORD if c in lists]), (_ITEM, [PRIOR])):
        earlier = earlier.join(lists.select(*key, *learned).unique(key), key, how="left")
    return pl.concat([lists.join(replaced, _EXPERT, how="anti"), earlier], how="diagonal_relaxed")
