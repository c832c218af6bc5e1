"""Find the run that last changed a topic, however many later runs left it alone."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

import polars as pl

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
        if changed := unplaced.intersection(earlier.changes["topic"].unique()):
            yield Change(earlier, sorted(changed))
        if not (unplaced := unplaced - changed):
            return


def _lineage(run: Run) -> Iterator[Run]:
    yield run
    while run.record.previous:
        run = Run(run.folder.with_name(run.record.previous))
        if not (run.folder / RECORD).exists():
            return
        yield run
