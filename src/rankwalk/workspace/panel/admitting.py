"""From the rows of files to the lists that the panel lets count."""

from collections.abc import Iterable
from dataclasses import dataclass

import polars as pl

from rankwalk.readers import SCHEMA, Reading, assemble, counted, some, stack
from rankwalk.workspace.ledger import Version
from rankwalk.workspace.panel.coverage import VIEW, conflicting
from rankwalk.workspace.panel.documents import ITEMS
from rankwalk.workspace.panel.state import Panel
from rankwalk.workspace.panel.voices import one_voice_each
from rankwalk.workspace.paths import TRUTH
from rankwalk.workspace.runs import SetAside
from rankwalk.workspace.settings import Settings


@dataclass(frozen=True)
class Admitted:
    lists: pl.DataFrame
    truth: pl.DataFrame | None
    notes: list[str]
    set_aside: list[SetAside]


def admit(
    rows: pl.DataFrame,
    versions: pl.DataFrame,
    panel: Panel,
    settings: Settings,
    truth: pl.DataFrame | None = None,
) -> Admitted:
    """Assemble the rows of some of the ledger's versions, under the panel's rules."""
    voices = one_voice_each(rows, versions, panel, settings)
    if voices.rows.is_empty():
        return Admitted(voices.rows.drop("reading"), None, [], voices.waiting)
    truths = versions.filter(pl.col("file").str.starts_with(TRUTH)).sort("arrival")["file"]
    found = assemble(
        voices.rows.drop("reading"),
        None if truth is None else truth.drop("reading"),
        panel.name_rules(settings.names),
        arrival=[*voices.precedence, *truths],
    )
    lists, notes = without_barred(found.table, panel)
    superseded = [
        SetAside(file=file, status="superseded", reason=reason) for file, reason in found.superseded
    ]
    return Admitted(
        lists, found.truth, voices.notes + notes + found.notes, voices.waiting + superseded
    )


def stacked(readings: Iterable[tuple[Version, Reading]]) -> pl.DataFrame:
    """Some versions' rows in the form that `admit` takes, as the store would give them."""
    own = {str(version.reading): (version.file, reading) for version, reading in readings}
    if not own:
        return pl.DataFrame(schema={**SCHEMA, "file": pl.String, "reading": pl.Int64})
    return stack({number: reading for number, (_, reading) in own.items()}).with_columns(
        pl.col("file").replace({number: file for number, (file, _) in own.items()}),
        reading=pl.col("file").cast(pl.Int64),
    )


def without_barred(lists: pl.DataFrame, panel: Panel) -> tuple[pl.DataFrame, list[str]]:
    """Leave out what an expert has a conflict with, and what is not among a round's own items."""
    if not panel.experts and panel.items.is_empty():
        return lists, []
    named = lists.select("topic", "item").unique()
    own = panel.own_items(named["topic"].unique())
    foreign = named.join(own, "topic", how="semi").join(own, ["topic", "item"], how="anti")
    conflicts = conflicting(panel, lists)
    notes = []
    if len(foreign):
        notes.append(f"not among the round's items, so left out: {some(foreign['item'].sort())}")
    if len(conflicts):
        views = counted(len(conflicts), "view")
        notes.append(f"{views} left out for a conflict: {some(conflicts['item'].unique().sort())}")
    if panel.items["topic"].has_nulls():
        known = pl.concat([panel.items["item"], foreign["item"]]).implode()
        if len(unknown := named["item"].filter(~named["item"].is_in(known)).unique().sort()):
            notes.append(f"ranked, though not in {ITEMS.name}: {some(unknown)}")
    if foreign.is_empty() and conflicts.is_empty():
        return lists, notes
    size = pl.len().over("topic", "expert", "list")
    lists = lists.with_columns(
        was_pair=(size == 2) & (pl.col("list").n_unique().over("topic", "expert") > 1)
    )
    lists = lists.join(foreign, ["topic", "item"], how="anti", maintain_order="left")
    lists = lists.join(conflicts, VIEW, how="anti", maintain_order="left")
    return lists.filter(~pl.col("was_pair") | (size == 2)).drop("was_pair"), notes
