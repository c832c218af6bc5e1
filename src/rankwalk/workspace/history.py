"""Find the run that last changed a topic, however many later runs left it alone."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

import polars as pl

from rankwalk.evaluation.explanation import changed_lists
from rankwalk.workspace.runs import RECORD, Run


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
    still = pl.col("topic").is_in(unmoved := set(solved["topic"].unique()) - moved)
    if not (unmoved and run.previous):
        return moved
    resent = changed_lists(run.lists.filter(still), run.previous.lists.filter(still))
    return moved.union(resent["topic"])


def _lineage(run: Run) -> Iterator[Run]:
    yield run
    while run.record.previous:
        run = Run(run.folder.with_name(run.record.previous))
        if not (run.folder / RECORD).exists():
            return
        yield run
