"""All that the panel's tables say, as one value."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from datetime import UTC, tzinfo
from functools import cached_property, lru_cache, partial

import polars as pl

from rankwalk.parallel import at_once
from rankwalk.readers import NameRules
from rankwalk.readers.assembly.experts import identify
from rankwalk.topics import in_natural_order
from rankwalk.workspace.panel.coverage import VIEW, allowed
from rankwalk.workspace.panel.documents import (
    ASSIGNMENTS,
    CLOSINGS,
    DOCUMENTS,
    EXPERTS,
    ITEMS,
    ROUNDS,
    key,
    keys,
)
from rankwalk.workspace.panel.roster import Expert, names_in, read_roster, spellings
from rankwalk.workspace.panel.rounds import Closing, Round
from rankwalk.workspace.paths import SETTINGS, Workspace
from rankwalk.workspace.runs import Run
from rankwalk.workspace.settings import load_settings, parse_settings

_TITLES = {"title", "name", "company"}


@dataclass(frozen=True, eq=False)
class Panel:
    """The roster, the items and the rounds. Each may be empty."""

    experts: dict[str, Expert]
    items: pl.DataFrame
    rounds: dict[str, Round]
    assignments: pl.DataFrame
    closings: list[Closing]
    expert_names: dict[str, str]  # what each spelling stands for
    item_names: dict[str, str]

    @classmethod
    def of(cls, read: Callable[[str], bytes | None], zone: tzinfo = UTC) -> "Panel":
        """From a way to read a workspace's file. Deadlines without an offset are in `zone`."""
        return _parse(zone, *at_once(read, [document.name for document in DOCUMENTS]))

    @property
    def active_experts(self) -> list[str]:
        """The roster, but for those with a load of 0."""
        return [name for name, expert in self.experts.items() if expert.load != 0]

    def round(self, topic: str) -> Round:
        return self._rounds_by_key.get(key(topic)) or Round(topic)

    def expert_named(self, name: str) -> str | None:
        """The expert on the roster who has this name, or this other name."""
        return self._experts_by_key.get(key(name))

    def item_named(self, name: str) -> str:
        return self._items_by_key.get(key(name), name)

    def members(self, names: pl.Series, topics: pl.Series, rules: NameRules) -> pl.Series:
        """For each name that a file or a cell gives on a topic, the roster's expert or null."""
        if not self.experts:
            return names.clear(len(names))

        def on_roster(names: pl.Series) -> pl.Series:
            return keys(names).replace_strict(
                self._experts_by_key, default=None, return_dtype=pl.String
            )

        found = on_roster(names)
        if len(unknown := (found.is_null() & names.is_not_null()).arg_true()):
            # Such as `ada_W02 (2)`, which the readers know how to take apart.
            files = pl.DataFrame({"topic": topics[unknown], "expert": names[unknown]})
            files = files.with_columns(file=pl.format("{}.csv", "expert"), confidence=1.0)
            found.scatter(unknown, on_roster(identify(files, self.name_rules(rules), [])["expert"]))
        return found

    def name_rules(self, rules: NameRules) -> NameRules:
        """The settings' rules for names, with the other names of experts and items."""
        return replace(
            rules,
            aliases={**self.item_names, **rules.aliases},
            experts={**self.expert_names, **rules.experts},
        )

    def items_of(self, topic: str) -> pl.DataFrame:
        """`item`, `group` and the columns to show; no rows if any item will do."""
        items = self.items_in([topic]).drop("topic")
        return items.select("item", "group", *(each.name for each in items[:, 2:] if each.count()))

    def items_in(self, topics: Iterable[str]) -> pl.DataFrame:
        """`items_of` for many topics: each one's own rows or else those without a topic."""
        asked = pl.Series("topic", list(topics), pl.String)
        own = _in_topics(self.items, asked)
        general = self.items.filter(pl.col("topic").is_null()).drop("topic")
        others = asked.to_frame().join(own, "topic", how="anti").join(general, how="cross")
        # A round's own row may be bare, and leave the group and the rest to the general one.
        filled = own["topic", "item"].join(general, "item", how="left", maintain_order="left")
        columns = ["topic", "item", "group", *self.items.columns[len(ITEMS.columns) :]]
        return pl.concat([filled.update(own, ["topic", "item"])[columns], others[columns]])

    def items_for(self, expert: str, topic: str) -> pl.DataFrame:
        """The items that an expert is asked about, in the columns of `items_of`."""
        items = self.items_of(topic)
        if len(assigned := self.assigned([topic])):
            own = assigned.filter(expert=expert).select("item")
            items = own.join(items, "item", how="left", maintain_order="left")
        offered = items.select(topic=pl.lit(topic), expert=pl.lit(expert), item="item")
        within = allowed(self, offered, assigned)["item"]
        return items.filter(pl.col("item").is_in(within.implode()))

    def groups(self, topics: Iterable[str]) -> pl.DataFrame:
        """`topic`, `item` and `group`, for the items that have one."""
        return self.items_in(topics).select("topic", "item", "group").drop_nulls()

    def own_items(self, topics: Iterable[str]) -> pl.DataFrame:
        """`topic` and `item`, for the topics whose items are listed under their name."""
        return _in_topics(self.items.select("topic", "item"), topics)

    def assigned(self, topics: Iterable[str]) -> pl.DataFrame:
        """`topic`, `expert`, `item`, and the `time` when it was assigned, if that is known."""
        return _in_topics(self.assignments, topics)

    @cached_property
    def _rounds_by_key(self) -> dict[str, Round]:
        return {key(topic): each for topic, each in self.rounds.items()}

    @cached_property
    def _experts_by_key(self) -> dict[str, str]:
        return {key(other): name for other, name in self.expert_names.items()}

    @cached_property
    def _items_by_key(self) -> dict[str, str]:
        return {key(other): name for other, name in self.item_names.items()}


def load_panel(workspace: Workspace) -> Panel:
    """The panel as it is now."""
    return Panel.of(workspace.store.read, load_settings(workspace).schedule.timezone)


def panel_of(run: Run) -> Panel:
    """The panel as it was for a run."""
    return Panel.of(run.input, parse_settings(run.input(SETTINGS) or b"").schedule.timezone)


@lru_cache(maxsize=4)
def _parse(zone: tzinfo, *contents: bytes | None) -> Panel:
    content = dict(zip(DOCUMENTS, contents, strict=True))
    experts = read_roster(content[EXPERTS])
    items = ITEMS.read(content[ITEMS])[0]
    others = [(item, names_in(cell)) for item, cell in items.select("item", "other names").rows()]
    closings = CLOSINGS.records(content[CLOSINGS], Closing.from_row)
    stated = ROUNDS.records(content[ROUNDS], partial(Round.from_row, zone=zone))
    rounds = {key(each.topic): each for each in stated}
    for closing in closings:
        opened = rounds.get(key(closing.topic), Round(closing.topic))
        closed = closing if closing.action == "closed" else None
        rounds[key(closing.topic)] = replace(opened, closed=closed)
    order = in_natural_order(each.topic for each in rounds.values())
    return Panel(
        experts,
        items.unique(["topic", "item"], keep="first", maintain_order=True),
        {topic: rounds[key(topic)] for topic in order},
        _assignments(content[ASSIGNMENTS]),
        closings,
        spellings([(name, each.other_names) for name, each in experts.items()], EXPERTS.name),
        spellings(others, ITEMS.name, _titles(items)),
    )


def _titles(items: pl.DataFrame) -> list[tuple[str, str]]:
    """Each item with its title, by which an expert may call it just as well."""
    columns = [name for name in items.columns if key(name) in _TITLES]
    return [row for name in columns for row in items.select("item", name).drop_nulls().rows()]


def _assignments(content: bytes | None) -> pl.DataFrame:
    time = pl.col("time").str.to_datetime("%Y-%m-%d %H:%M:%S%.f%:z", time_zone="UTC", strict=False)
    return ASSIGNMENTS.read(content)[0].select(*VIEW, time)


def _in_topics(table: pl.DataFrame, topics: Iterable[str]) -> pl.DataFrame:
    """The rows on some topics, with those topics spelled as given."""
    spelled = {key(topic): topic for topic in topics}
    topic = keys(table["topic"]).replace_strict(spelled, default=None, return_dtype=pl.String)
    return table.with_columns(topic=topic).drop_nulls("topic")
