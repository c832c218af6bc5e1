"""Change the panel's tables without opening them. Rows and columns that the owner added stay."""

from collections.abc import Callable, Iterable
from datetime import datetime

import polars as pl

from rankwalk import io, readers
from rankwalk.workspace.panel.documents import (
    EXPERTS,
    ITEMS,
    ROUNDS,
    Document,
    Row,
    as_csv,
    key,
    keys,
)
from rankwalk.workspace.panel.roster import Expert
from rankwalk.workspace.panel.rounds import Answer, Round
from rankwalk.workspace.panel.state import Panel, load_panel
from rankwalk.workspace.paths import Workspace
from rankwalk.workspace.settings import load_settings
from rankwalk.workspace.times import parse_time


def edit(
    workspace: Workspace, document: Document, change: Callable[[pl.DataFrame], pl.DataFrame]
) -> None:
    """Replace a table by what `change` makes of it, unless a run would refuse that."""
    with workspace.store.lease(document.name):
        _store(workspace, document, change(document.read(workspace.store.read(document.name))[0]))


def add_experts(workspace: Workspace, experts: Iterable[Expert]) -> None:
    """Put experts on the roster, in place of any with their names."""
    rows = [expert.to_row() for expert in experts]
    edit(workspace, EXPERTS, lambda table: _with_rows(table, rows))


def remove_expert(workspace: Workspace, name: str) -> None:
    """Take an expert off the roster. Their files then wait, as a stranger's do."""
    edit(workspace, EXPERTS, lambda table: without(table, "expert", name))


def set_experts(workspace: Workspace, table: pl.DataFrame) -> None:
    """Replace the roster, even one that can no longer be read."""
    with workspace.store.lease(EXPERTS.name):
        _store(workspace, EXPERTS, EXPERTS.conform(table))


def set_items(workspace: Workspace, topic: str | None, items: list[str] | pl.DataFrame) -> None:
    """Replace a round's own items or, without a topic, those of all other rounds."""
    new = items if isinstance(items, pl.DataFrame) else pl.DataFrame({"item": items})
    new = ITEMS.conform(new).with_columns(topic=pl.lit(topic, pl.String))
    if topic:
        load_panel(workspace).round(topic).require_open()
    edit(
        workspace, ITEMS, lambda old: pl.concat([without(old, "topic", topic), new], how="diagonal")
    )


def open_round(
    workspace: Workspace,
    topic: str,
    deadline: datetime | str | None = None,
    answer: Answer = "order",
    show_consensus: bool = False,
    scale: tuple[float, float] | None = None,
    instructions: str = "",
    items: list[str] | pl.DataFrame | None = None,
) -> Round:
    """Open a round, or change it. A deadline without an offset is in the schedule's time zone."""
    zone = load_settings(workspace).schedule.timezone
    if isinstance(deadline, str):
        deadline = parse_time(deadline, zone) if deadline.strip() else None
    elif deadline and not deadline.tzinfo:
        deadline = deadline.replace(tzinfo=zone)
    (present := load_panel(workspace).round(topic.strip())).require_open()
    row = Round(present.topic, deadline, answer, scale, show_consensus, instructions).to_row()
    opened = Round.from_row(row, zone)
    if items is not None:
        set_items(workspace, opened.topic, items)
    edit(workspace, ROUNDS, lambda table: _with_rows(table, [row]))
    io.make_folder(workspace.inbox / opened.topic)
    return opened


def read_table(content: bytes, name: str) -> pl.DataFrame:
    """An uploaded table of experts or items, as text."""
    return readers.read_table(name, content)[0]


def without(table: pl.DataFrame, column: str, name: str | None) -> pl.DataFrame:
    return table.filter(keys(table[column]).ne_missing(name and key(name)))


def _store(workspace: Workspace, document: Document, table: pl.DataFrame) -> None:
    content = as_csv(table)
    Panel.of({document.name: content}.get)
    workspace.store.write(document.name, content)


def _with_rows(table: pl.DataFrame, rows: list[Row]) -> pl.DataFrame:
    """The first column tells which row a new one replaces."""
    name = table.columns[0]
    merged = {key(row[name]): row for row in table.to_dicts()}
    for row in rows:
        merged[key(row[name])] = merged.get(key(row[name]), {}) | row
    return pl.DataFrame(list(merged.values()), table.schema, strict=False)
