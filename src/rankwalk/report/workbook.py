"""The analysis as a workbook, for readers who want to sort and filter."""

from dataclasses import asdict
from pathlib import Path

import polars as pl
import polars.selectors as cs

from rankwalk.report.analysis import Analysis
from rankwalk.writers import check_fits_sheet, write_workbook

_CLOSEST_PAIRS = 100  # of a topic


def write_sheets(analysis: Analysis, path: Path) -> None:
    """The ranking is whole, however little of it a page would show."""
    report = analysis.report
    whole = report.consensus if report.only is None else report.consensus.of_topics(report.only)
    check_fits_sheet("ranking", whole.ranking)
    intervals = analysis.consensus.ranking.select(
        "topic", "item", cs.exclude(whole.ranking.columns)
    )
    notes = list(dict.fromkeys([*report.notes, *whole.notes, *analysis.accuracy.notes]))
    for sheet, topics in {
        "the intervals cover": analysis.topics["topic"],
        "the influence sheet covers": analysis.influence["topic"].unique(),
        "the similarity sheet covers": analysis.compared_topics,
    }.items():
        if len(topics) < whole.topics.height:
            notes.append(f"{sheet} {len(topics):,} of the {whole.topics.height:,} topics")
    settings = asdict(report.options) | {"weights": "learned" if report.options.learns else "given"}
    sheets = {
        "ranking": whole.ranking.join(intervals, ["topic", "item"], "left", maintain_order="left"),
        "experts": whole.experts,
        "notes": pl.DataFrame({"note": notes}, {"note": pl.String}),
        "topics": whole.topics,
        "settings": pl.DataFrame({"setting": list(settings), "value": map(str, settings.values())}),
    }
    where_found = {
        "influence": analysis.influence.with_columns(cs.list().list.join("; ")),
        "similarity": analysis.similarity.filter(
            pl.int_range(pl.len()).over("topic") < _CLOSEST_PAIRS
        ),
        "track records": analysis.records,
        "backtest": analysis.accuracy.summary,
        "rejected": report.rejected,
    }
    write_workbook(sheets | {name: rows for name, rows in where_found.items() if len(rows)}, path)
