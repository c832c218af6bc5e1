"""The data that the page's scripts draw."""

from typing import Any

import polars as pl
import polars.selectors as cs

from rankwalk.evaluation.similarity import MAX_LISTS
from rankwalk.report.analysis import Analysis
from rankwalk.report.page.excerpt import Excerpt
from rankwalk.report.series import movers
from rankwalk.report.wording import local_time

_LINES = 200  # of notes, and of files set aside


def content(analysis: Analysis) -> dict[str, Any]:
    report, excerpt = analysis.report, Excerpt(analysis)
    ranking, top = analysis.consensus.ranking, report.options.top
    twins = analysis.similarity.filter("near_identical")
    likeness = analysis.similarity.group_by("topic").agg(
        twin_pairs=pl.sum("near_identical"), pairs=pl.len(), usual_likeness=pl.median("correlation")
    )
    topics = excerpt.topics.join(likeness, "topic", how="left").sort("turn")
    by_topic = {
        "ranking": excerpt.ranking,
        "experts": excerpt.experts,
        "groups": excerpt.groups,
        "twins": _first(twins, 20),
        "influence": analysis.influence.with_columns(cs.list().list.head(20)),
        "run_movers": movers(ranking, report.history.ranks, top),
        "topic_movers": movers(ranking, excerpt.previous_ranks, top),
        "submissions": _first(report.history.submissions, 100),
    }
    rejected = report.rejected.to_dicts()
    return {
        "title": report.title,
        "time": local_time(report.time),
        "method": report.options.method,
        "learns": report.options.learns,
        "top": top,
        "most_compared": MAX_LISTS,
        "all_topics": report.consensus.topics.height,
        "leading": topics["topic"].index_of(analysis.leading_topic),
        "topics": _plain(topics).to_dicts(),
        "tables": {name: _by_topic(table, topics["topic"]) for name, table in by_topic.items()},
        "backtest": _plain(analysis.accuracy.summary).to_dicts(),
        "backtest_notes": analysis.accuracy.notes,
        "notes": report.notes[:_LINES],
        "all_notes": len(report.notes),
        "files": sorted(rejected, key=lambda file: file["status"] == "superseded")[:_LINES],
        "all_files": len(rejected),
        "rejected": sum(file["status"] == "rejected" for file in rejected),
        "features": report.features,
    }


def _by_topic(table: pl.DataFrame, topics: pl.Series) -> dict[str, Any]:
    """Rows as arrays, which are a third of the size of objects."""
    rows: dict[str, list[Any]] = {topic: [] for topic in topics}
    for topic, *row in _plain(table.select("topic", cs.exclude("topic"))).iter_rows():
        if topic in rows:
            rows[topic].append(row)
    return {"columns": table.drop("topic").columns, "rows": list(rows.values())}


def _first(table: pl.DataFrame, rows: int) -> pl.DataFrame:
    return table.filter(pl.int_range(pl.len()).over("topic") < rows)


def _plain(table: pl.DataFrame) -> pl.DataFrame:
    return table.with_columns(cs.float().fill_nan(None).round_sig_figs(3))
