"""The findings as a workbook, for readers who want to sort and filter."""

from dataclasses import asdict
from pathlib import Path

import polars as pl
import polars.selectors as cs

from rankwalk.report.findings import Findings
from rankwalk.writers import check_fits_sheet, write_workbook

_CLOSEST_PAIRS = 100  # of a topic


def write_sheets(findings: Findings, path: Path) -> None:
    """The ranking is whole, however little of it a page would show."""
    case = findings.case
    whole = case.consensus if case.only is None else case.consensus.of_topics(case.only)
    check_fits_sheet("ranking", whole.ranking)
    intervals = findings.consensus.ranking.select(
        "topic", "item", cs.exclude(whole.ranking.columns)
    )
    notes = list(dict.fromkeys([*case.notes, *whole.notes, *findings.accuracy.notes]))
    for sheet, topics in {
        "the intervals cover": findings.topics["topic"],
        "the influence sheet covers": findings.influence["topic"].unique(),
        "the similarity sheet covers": findings.compared_topics,
    }.items():
        if len(topics) < whole.topics.height:
            notes.append(f"{sheet} {len(topics):,} of the {whole.topics.height:,} topics")
    settings = asdict(case.options) | {"weights": "learned" if case.options.learns else "given"}
    sheets = {
        "ranking": whole.ranking.join(intervals, ["topic", "item"], "left", maintain_order="left"),
        "experts": whole.experts,
        "notes": pl.DataFrame({"note": notes}, {"note": pl.String}),
        "topics": whole.topics,
        "settings": pl.DataFrame({"setting": list(settings), "value": map(str, settings.values())}),
    }
    where_found = {
        "influence": findings.influence.with_columns(cs.list().list.join("; ")),
        "similarity": findings.similarity.filter(
            pl.int_range(pl.len()).over("topic") < _CLOSEST_PAIRS
        ),
        "track records": findings.records,
        "backtest": findings.accuracy.summary,
        "rejected": case.rejected,
    }
    write_workbook(sheets | {name: rows for name, rows in where_found.items() if len(rows)}, path)
