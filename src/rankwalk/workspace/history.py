"""Find the run that last changed a topic, however many later runs left it alone, and why it did."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

import polars as pl

from rankwalk.evaluation.explanation import changed_lists
from rankwalk.topics import in_natural_order
from rankwalk.workspace.runs import Run

# The columns of a prepared table that draw on earlier topics: what each is about, and its name.
_LEARNED = {
    "trust": ("expert", "the experts' track records"),
    "prior": ("item", "what the features say"),
    "inferred": ("expert", "what leaving an item out is taken to mean"),
}


@dataclass(frozen=True)
class Change:
    """A run, and the topics that no later run has changed."""

    run: Run
    topics: list[str]

    def ranks_before(self) -> pl.DataFrame:
        """Each `topic`, `item` and rank `before`. An old run no longer has the items it dropped."""
        if earlier := self.run.previous:
            ranks = earlier.table("consensus").select("topic", "item", before="rank")
        else:
            ranks = self.run.changes.select("topic", "item", before="previous_rank").drop_nulls()
        return ranks.filter(pl.col("topic").is_in(self.topics))

    @cached_property
    def lists(self) -> pl.DataFrame:
        """Each `topic`, `expert` and `change` of the run, in any topic."""
        if not (earlier := self.run.previous):
            return pl.DataFrame(schema=dict.fromkeys(["topic", "expert", "change"], pl.String))
        kept = set(self.run.consensus.topics["topic"]) - set(self.run.changes["topic"].unique())
        touched = ~pl.col("topic").is_in(kept)
        return changed_lists(self.run.lists.filter(touched), earlier.lists.filter(touched))

    @cached_property
    def outcomes(self) -> set[str]:
        """The topics whose outcome arrived, was corrected or was withdrawn with the run."""
        if not (earlier := self.run.previous):
            return set()
        truths = [run.truth for run in (self.run, earlier) if run.truth is not None]
        if not truths:
            return set()
        both = pl.concat(truth.select("topic", "item", "value") for truth in truths)
        return set(both.filter(both.is_unique())["topic"])

    def other_causes(self) -> dict[str, list[str]]:
        """For each topic, what moved it besides its own lists. No sentence names an expert."""
        if not (earlier := self.run.previous):
            gone = "the lists from before the last change are no longer kept; see run.keep_runs"
            return {topic: [gone] for topic in self.topics}
        everywhere = list(_other_inputs(self.run, earlier))
        relearned = {column: self._relearned(column, earlier) for column in _LEARNED}
        resent = set(self.lists["topic"])
        # A topic's own lists also change its prior, and what leaving out is taken to mean.
        relearned["prior"] -= resent
        relearned["inferred"] -= resent
        causes: dict[str, list[str]] = {}
        earlier_lists: list[str] = []
        earlier_outcomes: list[str] = []
        for topic in in_natural_order({*self.topics, *resent, *self.outcomes}):
            what = " and ".join(name for c, (_, name) in _LEARNED.items() if topic in relearned[c])
            news = {"lists changed in": earlier_lists, "the outcome changed for": earlier_outcomes}
            why = " and ".join(f"{words} {_few(where)}" for words, where in news.items() if where)
            causes[topic] = everywhere.copy()
            if what and why:
                causes[topic].append(f"{why}, which changed {what}")
            elif what and not everywhere and topic not in resent:
                causes[topic].append(f"{what} changed")
            if topic in resent:
                earlier_lists.append(topic)
            if topic in self.outcomes:
                earlier_outcomes.append(topic)
        return {topic: causes[topic] for topic in self.topics}

    def _relearned(self, column: str, earlier: Run) -> set[str]:
        """The topics in which this column differs for an expert or item that both runs have."""
        key = ["topic", _LEARNED[column][0]]
        now, then = (
            lists.filter(pl.col("topic").is_in(self.topics))
            .group_by(key)
            .agg(value=pl.first(column).cast(float) if column in lists else pl.lit(0.0))
            .fill_null(0.0)
            for lists in (self.run.lists, earlier.lists)
        )
        return set(now.join(then, key).filter(pl.col("value") != pl.col("value_right"))["topic"])


def last_changes(run: Run, topics: Iterable[str], most_runs: int | None = None) -> Iterator[Change]:
    """Newest first, from this run back."""
    unplaced = set(topics)
    for earlier in islice(_lineage(run), most_runs):
        if changed := _changed_by(earlier, unplaced):
            yield Change(earlier, sorted(changed))
        if not (unplaced := unplaced - changed):
            return


def _changed_by(run: Run, topics: set[str]) -> set[str]:
    """A topic that was only solved again, as after an upgrade, has not changed."""
    solved = run.changes.filter(pl.col("topic").is_in(topics))
    moved = set(solved.filter(pl.col("move").ne_missing(0))["topic"].unique())
    unmoved = set(solved["topic"].unique()) - moved
    return moved | unmoved.intersection(Change(run, []).lists["topic"]) if unmoved else moved


def _lineage(run: Run | None) -> Iterator[Run]:
    while run:
        yield run
        run = run.before


def _other_inputs(run: Run, earlier: Run) -> Iterator[str]:
    """Only [consensus] is quoted, as the other sections can hold names of experts."""
    now, then = run.record, earlier.record
    for section, values in now.settings.items():
        before = then.settings.get(section) or {}
        # A later release may add a setting, or write an unset one in another way.
        names = [n for n in values if n in before and (before[n] or None) != (values[n] or None)]
        if section == "consensus":
            for name in names:
                was, became = ("unset" if v is None else v for v in (before[name], values[name]))
                yield f"the setting `{name}` went from {was} to {became}"
        elif section != "report" and (names or (section == "files" and before != values)):
            yield f"the settings under [{section}] changed"
    for file in ("experts.csv", "items.csv", "rounds.csv"):
        if now.documents.get(file) != then.documents.get(file):
            yield f"{file} changed"
    if any(file.startswith("features/") for file in now.added + now.changed + now.removed):
        yield "the feature files changed"
    if (now.version, now.code) != (then.version, then.code):
        yield f"another build of rankwalk, of version {now.version}, made this result"


def _few(topics: list[str]) -> str:
    if len(topics) > 3:
        return f"{len(topics):,} topics from {topics[0]} to {topics[-1]}"
    return ", ".join(topics)
