"""Take the experts' names out of a report before its tables are worked out.

Text that quotes files can hold a name in any spelling, so it is left out, not searched.
"""

import re
from dataclasses import replace
from typing import Any

import polars as pl

from rankwalk.report.analysis import Analysis
from rankwalk.report.report_input import ReportInput
from rankwalk.report.wording import counted


def without_names(analysis: Analysis) -> Analysis:
    """The same report on "Expert 1", "Expert 2" and so on, with numbered files."""
    # Seeded draws follow the order of the names, so their results are taken over as they are.
    report, consensus = replace(analysis.report, accuracy=analysis.accuracy), analysis.whole
    numbers, history = _numbers(report), report.history

    def renamed(table: pl.DataFrame) -> pl.DataFrame:
        """Sorted anew, as the old order of the rows is that of the names."""
        table = table.drop("file", strict=False).with_columns(
            pl.col("expert").replace_strict(numbers, return_dtype=pl.String)
        )
        return (
            table.with_row_index("turn")
            .sort(pl.col("turn").min().over("topic"), "expert", "turn")
            .drop("turn")
        )

    files = report.set_aside.sort("status", "topic", "counts", "earlier_version_counts")
    telling = _telling_columns(report.items, [*numbers, *report.roster])
    withheld = {
        f"{counted(len(report.notes), 'note')} on the files": report.notes,
        f"{counted(len(telling), 'column')} of items.csv": telling,
    }
    anonymous = replace(
        report,
        lists=renamed(report.lists),
        tested_lists=None if report.tested_lists is None else renamed(report.tested_lists),
        consensus=replace(consensus, experts=renamed(consensus.experts), remarks=()),
        notes=[f"Withheld with the names: {what}." for what, found in withheld.items() if found],
        history=replace(
            history,
            submissions=renamed(history.submissions),
            replaced=None if history.replaced is None else renamed(history.replaced),
        ),
        set_aside=files.with_columns(
            file=pl.format("File {}", pl.int_range(1, pl.len() + 1)),
            place=pl.lit(""),
            reason=pl.lit(""),
        ),
        items=report.items.drop(telling),
        roster=[],
        rank_tables=report.rank_tables and _without_files(report.rank_tables),
    )
    return Analysis(anonymous)


def _numbers(report: ReportInput) -> dict[str, str]:
    """By weight, then by what each said, so that a number tells nothing of a name."""
    said = report.lists.group_by("expert").agg(said=pl.struct("topic", "item", "rank").hash().sum())
    weights = report.consensus.experts.group_by("expert").agg(pl.sum("weight").round(9))
    ordered = weights.join(said, "expert").sort(-pl.col("weight"), "said")["expert"]
    gone = [
        table for table in (report.history.submissions, report.tested_lists) if table is not None
    ]
    names = dict.fromkeys(
        [*ordered, *(name for t in gone for name in t["expert"].unique().shuffle())]
    )
    digits = len(str(len(names)))
    return {name: f"Expert {number:0{digits}}" for number, name in enumerate(names, 1)}


def _telling_columns(items: pl.DataFrame, names: list[str]) -> list[str]:
    """The shown columns that share a word with a name, such as a proposal's lead reviewer."""
    words = _words(" ".join(names))
    return [
        column.name
        for column in items.drop("topic", "item", "group")
        if words & _words(" ".join([column.name, *column.drop_nulls().unique()]))
    ]


def _words(text: str) -> set[str]:
    return set(re.findall(r"[^\W\d_]{2,}", text.casefold()))


def _without_files(tables: dict[str, Any]) -> dict[str, Any]:
    files = dict.fromkeys(row["file"] for row in tables["drift"])
    numbers = {file: f"Feature file {number}" for number, file in enumerate(files, 1)}
    withheld = f"Withheld with the names: {counted(len(tables['faults']), 'fault')} in the files."
    return tables | {
        "faults": [withheld] * bool(tables["faults"]),
        "drift": [row | {"file": numbers[row["file"]]} for row in tables["drift"]],
    }
