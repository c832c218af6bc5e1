"""The analysis as a workbook, for readers who want to sort and filter."""

from dataclasses import asdict
from pathlib import Path

import polars as pl
import polars.selectors as cs

from rankwalk.report.analysis import Analysis
from rankwalk.report.limits import of_topics
from rankwalk.writers import check_fits_sheet, write_workbook

_CLOSEST_PAIRS = 100  # of a topic, and all that are near-identical


def write_sheets(analysis: Analysis, path: Path) -> None:
    """The ranking is whole, however little of it a page would show."""
    report = analysis.report
    whole = analysis.whole if report.only is None else analysis.whole.of_topics(report.only)
    topics = whole.topics["topic"]
    check_fits_sheet("ranking", whole.ranking)
    notes = list(dict.fromkeys([*report.notes, *whole.notes, *analysis.accuracy.notes]))
    for sheet, covered in {
        "the intervals cover": analysis.topics["topic"],
        "the influence sheet covers": analysis.influence["topic"].unique(),
        "the similarity sheet covers": analysis.compared_topics,
    }.items():
        if len(covered) < len(topics):
            notes.append(f"{sheet} {len(covered):,} of the {len(topics):,} topics")
    options = report.options
    settings = asdict(options) | {"weights": "learned" if options.learns else "given"}
    said = analysis.unlisted.rename({"unlisted": "items_left_out"})
    sheets = {
        "ranking": whole.ranking,
        "experts": whole.experts.join(
            analysis.experts.select("topic", "expert", "gives", "mean_score"),
            ["topic", "expert"],
            "left",
            maintain_order="left",
        ),
        "notes": pl.DataFrame({"note": notes}, {"note": pl.String}),
        "topics": whole.topics.join(said, "topic", "left", maintain_order="left"),
        "settings": pl.DataFrame({"setting": list(settings), "value": map(str, settings.values())}),
    }
    where_found = {
        "items": of_topics(report.items, topics),
        "rounds": of_topics(report.rounds, topics),
        "influence": analysis.influence.with_columns(cs.list().list.join("; ")),
        "similarity": analysis.similarity.filter(
            pl.col("near_identical") | (pl.int_range(pl.len()).over("topic") < _CLOSEST_PAIRS)
        ),
        "track records": analysis.records,
        "features": analysis.features,
        "backtest": analysis.accuracy.summary,
        "backtest by group": analysis.accuracy.by_group,
        "rejected": analysis.set_aside,
    }
    write_workbook(sheets | {name: rows for name, rows in where_found.items() if len(rows)}, path)
