"""Assign a round's items to the roster, in one wave or several."""

from datetime import UTC, datetime
from functools import partial
from typing import Literal

import polars as pl

from rankwalk.assignment import DEFAULT_LOAD, assign
from rankwalk.errors import InputError
from rankwalk.readers import quoted
from rankwalk.workspace.panel.coverage import VIEW, allowed
from rankwalk.workspace.panel.documents import ASSIGNMENTS, EXPERTS, ITEMS
from rankwalk.workspace.panel.editing import edit, without
from rankwalk.workspace.panel.inbox import RoundInbox
from rankwalk.workspace.panel.roster import Expert, require_topic_name
from rankwalk.workspace.panel.sheets import write_sheets
from rankwalk.workspace.panel.state import Panel, load_panel
from rankwalk.workspace.paths import Workspace

_PAIR = ["expert", "item"]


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
        earlier = panel.assigned([] if afresh else [topic])[_PAIR]
        awaited = earlier.filter(pl.col("expert").is_in(inbox.owing()))
        busy = set(awaited["expert"])
        asked = [name for name in panel.active_experts if name not in busy]
        covers = _covers(panel, topic, asked, seen=pl.concat([earlier, lists[_PAIR]]))
        veterans = set(earlier["expert"])
        loads = {
            name: _load(panel.experts[name], load, len(covers[name]), name in veterans)
            for name in asked
        }
        plan = earlier.clear()
        if any(loads.values()):
            plan = assign(
                items,
                asked,
                loads,
                so_far=lists if len(lists) else None,
                top=inbox.settings.consensus.top if top is None else top,
                seed=seed,
                covers=covers,
                pending=awaited.rows(),
                linked=linked,
            )
            edit(workspace, ASSIGNMENTS, partial(_with_plan, topic, plan, afresh))
        write_sheets(workspace, topic, lists, set(plan["expert"]), file_format)
    return plan


def _covers(
    panel: Panel, topic: str, experts: list[str], seen: pl.DataFrame
) -> dict[str, list[str]]:
    """The items that each expert may get, and has not had."""
    asked = pl.Series("expert", experts, pl.String).to_frame()
    views = asked.join(panel.items_in([topic]), how="cross")[VIEW]
    free = allowed(panel, views, views.clear()).join(seen, _PAIR, how="anti")
    return {name: [] for name in experts} | dict(free.group_by("expert").agg("item").rows())


def _load(expert: Expert, usual: int | None, room: int, is_further_wave: bool) -> int:
    """The default load, and that of a further wave, shrink to the items that are left."""
    stated = expert.load or usual
    if stated is None:
        return min(DEFAULT_LOAD, room)
    return min(stated, room) if is_further_wave else stated


def _with_plan(topic: str, plan: pl.DataFrame, afresh: bool, old: pl.DataFrame) -> pl.DataFrame:
    now = datetime.now(UTC).isoformat(" ", "microseconds")
    new = plan.with_columns(topic=pl.lit(topic), time=pl.lit(now))
    return pl.concat([without(old, "topic", topic) if afresh else old, new], how="diagonal")
