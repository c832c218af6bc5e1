"""The data that the page's scripts draw."""

from typing import Any

import polars as pl
import polars.selectors as cs

from rankwalk.evaluation.similarity import MAX_LISTS
from rankwalk.report.analysis import Analysis
from rankwalk.report.page.excerpt import NEAR_TOP, Excerpt
from rankwalk.report.wording import local_time

_LINES = 1_000  # of notes, and of set-aside files without a topic


def content(analysis: Analysis) -> dict[str, Any]:
    report, accuracy = analysis.report, analysis.accuracy
    return {
        "title": report.title,
        "time": local_time(report.time),
        "method": report.options.method,
        "anonymous": report.anonymous,
        "top": report.options.top,
        "near_top": NEAR_TOP * report.options.top,
        "most_compared": MAX_LISTS,
        "all_topics": report.consensus.topics.height,
        **(_of_topics(analysis) if len(analysis.topics) else {"topics": []}),
        "backtest": _plain(accuracy.summary).to_dicts(),
        "backtest_by_group": _plain(accuracy.by_group).to_dicts(),
        "backtest_notes": accuracy.notes,
        "notes": report.notes[:_LINES],
        "all_notes": len(report.notes),
        "files": analysis.set_aside.filter(pl.col("topic").is_null()).head(_LINES).to_dicts(),
        "rank_tables": report.rank_tables,
    }


def _of_topics(analysis: Analysis) -> dict[str, Any]:
    excerpt = Excerpt(analysis)
    topics = excerpt.topics
    by_topic = {
        "ranking": excerpt.ranking,
        "fallen": excerpt.fallen,
        "experts": excerpt.experts,
        "sets": excerpt.sets,
        "twins": excerpt.first(analysis.similarity.filter("near_identical"), "experts"),
        "influence": analysis.influence,
        "submissions": analysis.report.history.submissions,
        "effects": excerpt.effects,
        "features": analysis.features,
        "item_features": excerpt.item_features,
        "files": excerpt.first(analysis.set_aside, "items"),
    }
    return {
        "leading": topics["topic"].index_of(analysis.leading_topic),
        "topics": _plain(topics).to_dicts(),
        "tables": {name: _by_topic(table, topics["topic"]) for name, table in by_topic.items()},
        "opinion_fields": excerpt.opinions.drop("topic", "item").columns,
    }


def _by_topic(table: pl.DataFrame, topics: pl.Series) -> dict[str, Any]:
    """Rows as arrays, which are a third of the size of objects."""
    rows: dict[str, list[Any]] = {topic: [] for topic in topics}
    for topic, *row in _plain(table.select("topic", cs.exclude("topic"))).iter_rows():
        if topic in rows:
            rows[topic].append(row)
    return {"columns": table.drop("topic").columns, "rows": list(rows.values())}


def _plain(table: pl.DataFrame) -> pl.DataFrame:
    return table.with_columns(cs.float().fill_nan(None).round_sig_figs(3))
