"""Which items an expert may judge. A view is a row of `topic`, `expert` and `item`."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Literal

import polars as pl

from rankwalk.readers import some
from rankwalk.workspace.panel.documents import EXPERTS, key, keys
from rankwalk.workspace.panel.roster import between_commas

if TYPE_CHECKING:
    from rankwalk.workspace.panel.state import Panel

VIEW = ["topic", "expert", "item"]
_ASKED = ["topic", "expert"]


def conflicting(panel: "Panel", views: pl.DataFrame) -> pl.DataFrame:
    """The views that a conflict bars."""
    return _named_under("conflicts", panel, views).join(views, VIEW, how="semi")


def allowed(panel: "Panel", views: pl.DataFrame, assigned: pl.DataFrame) -> pl.DataFrame:
    """The views that were assigned or, where none was, that the expert covers; no conflict."""
    specialists = [name for name, expert in panel.experts.items() if expert.covers]
    unassigned = views.join(assigned, _ASKED, how="anti")
    parts = [
        views.join(assigned, VIEW, how="semi"),
        unassigned.filter(~pl.col("expert").is_in(specialists)),
        unassigned.join(_named_under("covers", panel, views), VIEW, how="semi"),
    ]
    return pl.concat(parts).join(_named_under("conflicts", panel, views), VIEW, how="anti")


def coverage(
    panel: "Panel", lists: pl.DataFrame, stood: pl.DataFrame | None
) -> pl.DataFrame | None:
    """What the experts of some lists could have named, for those who could not name everything.

    `is_sector` marks what comes from `covers`, out of which the expert chose for themselves.
    A carried list could have named only the items of the topic that it comes from.
    """
    specialists = [name for name, expert in panel.experts.items() if expert.covers]
    limited = specialists + [name for name, expert in panel.experts.items() if expert.conflicts]
    if not limited and panel.assignments.is_empty() and "carried_from" not in lists:
        return None
    asked = pl.concat(
        each.select(*_ASKED, source=pl.coalesce("^carried_from$", "topic")).unique()
        for each in ([lists] if stood is None else [lists, stood])
    ).unique(_ASKED, keep="first")
    assigned = panel.assigned(topics := asked["topic"].unique())
    asked = asked.filter(
        pl.col("expert").is_in(limited)
        | pl.col("topic").is_in(assigned["topic"].implode())
        | (pl.col("source") != pl.col("topic"))
    )
    named = lists.select("item", source="topic").unique()
    # An item of one's sector that nobody picked was passed over too.
    unnamed = panel.items_in(topics).select("item", source="topic")
    unnamed = unnamed.join(named, ["item", "source"], how="anti")
    offered = [
        asked.join(named, "source"),
        asked.filter(pl.col("expert").is_in(specialists)).join(unnamed, "source"),
    ]
    views = allowed(panel, pl.concat(offered)[VIEW], assigned)
    is_assigned = pl.struct(_ASKED).is_in(assigned.select(pl.struct(_ASKED)).to_series().implode())
    return views.with_columns(is_sector=pl.col("expert").is_in(specialists) & ~is_assigned)


def unknown_names(panel: "Panel", ranked: Iterable[str] = ()) -> list[str]:
    """A note on `covers` and `conflicts` that name nothing, as a slip would void them."""
    known = set(map(key, (*panel.item_names, *panel.items["group"].drop_nulls(), *ranked)))
    unknown = {
        name
        for expert in panel.experts.values()
        for name in (*expert.covers, *expert.conflicts)
        if key(name) not in known and not set(map(key, between_commas(name) or [name])) <= known
    }
    note = f"{EXPERTS.name} names no known item or group by {some(sorted(unknown))}"
    return [note] if unknown else []


def _named_under(
    role: Literal["covers", "conflicts"], panel: "Panel", views: pl.DataFrame
) -> pl.DataFrame:
    """For the views' topics and items, the experts who name the item or its group in that role."""
    entries = {
        (expert.name, key(meaning))
        for expert in panel.experts.values()
        for cell in getattr(expert, role)
        for name in (cell, *between_commas(cell))
        for meaning in (name, panel.item_named(name))
    }
    named = pl.DataFrame(list(entries), dict.fromkeys(["expert", "label"], pl.String), orient="row")
    items = (views if entries else views.clear()).select("topic", "item").unique()
    grouped = items.join(panel.groups(items["topic"].unique()), ["topic", "item"])
    labelled = [
        items.with_columns(label=keys(items["item"])),
        grouped.select("topic", "item", label=keys(grouped["group"])),
    ]
    return pl.concat(labelled).join(named, "label")[VIEW].unique()
