"""Assign a round's items, and write a sheet for each expert to fill in."""

from datetime import UTC, datetime
from typing import Literal

import polars as pl

from rankwalk import io
from rankwalk.assignment import DEFAULT_LOAD, assign
from rankwalk.errors import InputError
from rankwalk.readers import quoted
from rankwalk.workspace.panel.documents import ASSIGNMENTS, EXPERTS, ITEMS, as_csv
from rankwalk.workspace.panel.editing import edit, without
from rankwalk.workspace.panel.roster import require_file_name, require_topic_name
from rankwalk.workspace.panel.rounds import Answer
from rankwalk.workspace.panel.state import Panel, load_panel
from rankwalk.workspace.panel.submissions import RoundInbox
from rankwalk.workspace.paths import Workspace
from rankwalk.writers import write_table

SHEETS = "sheets"
_PAIR = ["expert", "item"]
_NEIGHBOURS = 2  # an item is set against so many on each side of it in a ring


def assign_round(
    workspace: Workspace,
    topic: str,
    load: int | None = None,
    *,
    top: int | None = None,
    seed: int = 0,
    afresh: bool = False,
    linked: bool = True,
    file_format: Literal["csv", "xlsx"] = "csv",
) -> pl.DataFrame:
    """Give items to each expert who owes no answer, and write the sheets.

    Args:
        workspace: One with a roster and items.
        topic: The round.
        load: How many items an expert gets who has no load in experts.csv.
        top: How many will be chosen, if not the settings' `top`. Once lists are in, the new items
            are those that settle the top most.
        seed: Another seed gives another assignment.
        afresh: Forget what was assigned before.
        linked: Whether any two items must be joined by a chain of lists.
        file_format: Of the sheets.

    Returns:
        The new pairs of `expert` and `item`.
    """
    topic = require_topic_name(load_panel(workspace).round(topic).topic)
    with workspace.store.lease("assigning"):
        inbox = RoundInbox(workspace, topic)
        panel, lists = inbox.panel, inbox.lists()
        panel.round(topic).require_open()
        if not panel.experts or (items := panel.items_of(topic)["item"]).is_empty():
            cure = f"list them in {EXPERTS.name} and {ITEMS.name}"
            raise InputError(f"{quoted(topic)} needs experts and items to assign; {cure}")
        earlier = panel.assigned([] if afresh else [topic]).select(_PAIR)
        awaited = earlier.filter(pl.col("expert").is_in(inbox.owing()))
        asked = [name for name in panel.active_experts if name not in awaited["expert"]]
        covers = _covers(panel, topic, asked, pl.concat([earlier, lists.select(_PAIR)]))
        loads = {
            name: _load(
                panel.experts[name].load or load, len(covers[name]), name in earlier["expert"]
            )
            for name in asked
        }
        plan = earlier.clear()
        if any(loads.values()):
            so_far, top = lists if len(lists) else None, top or inbox.settings.consensus.top
            rules = {"covers": covers, "pending": awaited.rows(), "linked": linked}
            plan = assign(items, asked, loads, (), so_far, top, seed, **rules)
            _record(workspace, topic, plan, afresh)
        _write_sheets(workspace, topic, lists, set(plan["expert"]), file_format)
    return plan


def pairs_to_judge(items: list[str]) -> list[tuple[str, str]]:
    """Pairs that link some items, with each item in equally many, and on each side as often."""
    pairs: dict[frozenset[str], tuple[str, str]] = {}
    for step in range(1, min(_NEIGHBOURS + 1, len(items))):
        for pair in zip(items, items[step:] + items[:step], strict=True):
            pairs.setdefault(frozenset(pair), pair)
    return list(pairs.values())


def _covers(
    panel: Panel, topic: str, experts: list[str], seen: pl.DataFrame
) -> dict[str, list[str]]:
    """The items that each expert may get, and has not had."""
    offered = (
        pl.Series("expert", experts, pl.String)
        .to_frame()
        .select(pl.lit(topic).alias("topic"), "expert")
    )
    offered = offered.join(panel.items_of(topic).select("item"), how="cross")
    allowed = panel.within_coverage(offered, offered.clear()).join(seen, _PAIR, how="anti")
    return {name: [] for name in experts} | dict(allowed.group_by("expert").agg("item").rows())


def _load(stated: int | None, room: int, is_further_wave: bool) -> int:
    """Only a first load that was asked for is an error where too few items are left for it."""
    if stated is None or is_further_wave:
        return min(DEFAULT_LOAD if stated is None else stated, room)
    return stated


def _record(workspace: Workspace, topic: str, plan: pl.DataFrame, afresh: bool) -> None:
    now = datetime.now(UTC).isoformat(" ", "microseconds")
    new = plan.with_columns(topic=pl.lit(topic), time=pl.lit(now))
    edit(
        workspace,
        ASSIGNMENTS,
        lambda old: pl.concat(
            [without(old, "topic", topic) if afresh else old, new], how="diagonal"
        ),
    )


def _write_sheets(
    workspace: Workspace, topic: str, lists: pl.DataFrame, renewed: set[str], file_format: str
) -> None:
    """Other sheets stay as they are, as someone may be filling them in."""
    panel, folder = load_panel(workspace), workspace.root / SHEETS / topic
    items, answer, present = panel.items_of(topic), panel.round(topic).answer, io.list_files(folder)
    # In one column of text, so that no number in it can be taken for an opinion.
    facts = [
        pl.format("{}: {}", pl.lit(name), pl.nth(n)) for n, name in enumerate(items.columns) if n
    ]
    items = items.select(
        "item", about=pl.concat_str(facts, separator="; ", ignore_nulls=True).replace("", None)
    )
    io.make_folder(folder)
    for (expert,), own in panel.assigned([topic]).partition_by("expert", as_dict=True).items():
        name = f"{require_file_name(expert)}.{file_format}"
        if expert in renewed or name not in present:
            own = own.select("item").join(items, "item", how="left", maintain_order="left")
            sheet = _sheet(own, lists.filter(expert=expert), answer)
            write_table(sheet, folder / name) if file_format == "xlsx" else io.write(
                folder / name, as_csv(sheet)
            )


def _sheet(items: pl.DataFrame, given: pl.DataFrame, answer: Answer) -> pl.DataFrame:
    """It holds the expert's answers so far, since it will take the place of their file."""
    if answer == "pairs":
        is_draw = pl.col("rank").first() == pl.col("rank").last()
        judged = (
            given.sort("list", "rank")
            .group_by("list", maintain_order=True)
            .agg(
                left=pl.first("item"),
                right=pl.last("item"),
                winner=pl.when(is_draw).then(pl.lit("tie")).otherwise(pl.first("item")),
            )
        )
        new = pairs_to_judge(
            items.join(given, "item", how="anti", maintain_order="left")["item"].to_list()
        )
        blank = pl.DataFrame(new, dict.fromkeys(["left", "right"], pl.String), orient="row")
        return pl.concat([judged.drop("list"), blank], how="diagonal")
    opinion = pl.col("score") if answer == "scores" else pl.col("rank").rank("min")
    sheet = items.join(
        given.unique("item").select("item", opinion),
        "item",
        how="full",
        coalesce=True,
        maintain_order="left_right",
    )
    return sheet.select("item", pl.nth(2), *["about"] * bool(items["about"].count()))
