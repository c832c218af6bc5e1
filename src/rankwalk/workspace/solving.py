"""The middle step of a run: solve the topics that changed, and take over the rest."""

from collections.abc import Callable
from dataclasses import dataclass

import polars as pl

from rankwalk.errors import RankwalkError
from rankwalk.evaluation.unranked import with_unranked
from rankwalk.methods import Consensus, solve
from rankwalk.options import Options
from rankwalk.rankings import Rankings
from rankwalk.workspace.ingesting import Ingested
from rankwalk.workspace.runs import Run
from rankwalk.workspace.versions import code_digest, digest

Solver = Callable[[list[pl.DataFrame], Options], list[Consensus | RankwalkError]]


@dataclass(frozen=True)
class Solved:
    consensus: Consensus
    fingerprints: pl.DataFrame  # for each topic, a hash of all that its consensus depends on
    fresh: list[str]  # the topics that were not taken over
    failed: dict[str, str]  # the topics that could not be solved, each with the cause


def solve_batches(tables: list[pl.DataFrame], options: Options) -> list[Consensus | RankwalkError]:
    """The consensus of each long table, or its fault."""
    outcomes: list[Consensus | RankwalkError] = []
    for table in tables:
        try:
            outcomes.append(solve(Rankings.from_table(table), options))
        except RankwalkError as error:
            outcomes.append(error)
    return outcomes


def solve_changed(ingested: Ingested, base: Run | None, solver: Solver, batches: int) -> Solved:
    """Solve in at most so many batches. A topic that cannot be solved stops no other."""
    lists, frozen, options = ingested.lists, ingested.frozen, ingested.inputs.settings.consensus
    salt = digest(code_digest(), repr(options))
    rows = [lists.drop("file")]
    if options.unranked and ingested.features is not None:  # items that no list has count too
        rows.append(_of_topics(ingested.features, lists["topic"].unique()))
    topics = pl.concat(fingerprints(each, salt) for each in rows).group_by("topic").sum()
    given = topics.clear() if frozen is None else fingerprints(frozen.ranking, salt)
    topics = topics.join(given, "topic", how="anti")
    earlier = base.table("topics") if base else topics.clear()
    changed = topics.join(earlier, ["topic", "fingerprint"], how="anti")["topic"]

    parts, failed = [] if frozen is None else [frozen], dict(ingested.record.failed_topics)
    due = _split(_of_topics(lists, changed), batches)
    while due:  # a batch that fails is halved until the topic at fault stands alone
        tables, due = due, []
        for table, outcome in zip(tables, solver(tables, options), strict=True):
            if isinstance(outcome, Consensus):
                parts.append(with_unranked(outcome, table, ingested.features, options))
            elif table["topic"].n_unique() > 1:
                due += _split(table, 2)
            else:
                failed[table["topic"][0]] = str(outcome)
    if base and len(changed) < len(topics):
        parts.append(base.consensus.of_topics(set(topics["topic"]) - set(changed)))
    if not parts and failed:
        topic, cause = next(iter(failed.items()))
        raise RankwalkError(f"{topic} has no consensus: {cause}")
    parts = parts or [solve(Rankings.from_table(lists), options)]  # no lists give empty tables
    topics = pl.concat([topics, given])
    fresh = topics.join(earlier, ["topic", "fingerprint"], how="anti")["topic"]
    return Solved(Consensus.concat(parts), topics, sorted(set(fresh) - failed.keys()), failed)


def fingerprints(rows: pl.DataFrame, salt: str) -> pl.DataFrame:
    """For each topic, a hash of its rows in any order."""
    hashes = rows.select(sorted(rows.columns)).hash_rows(seed=int(salt[:15], 16))
    # Hashed once more, so that swapping two values between rows cannot leave the sum as it was.
    return rows.select("topic", fingerprint=hashes.hash()).group_by("topic").sum()


def _of_topics(lists: pl.DataFrame, topics: pl.Series) -> pl.DataFrame:
    return lists.filter(pl.col("topic").is_in(topics.implode()))


def _split(lists: pl.DataFrame, most: int) -> list[pl.DataFrame]:
    """Whole topics in batches of about equal size. Several topics give several batches."""
    rows = pl.col("len").cast(pl.Int64)
    middle = rows.cum_sum() - rows / 2
    sizes = lists.group_by("topic").len().sort("topic")
    batches = sizes.with_columns(batch=middle * most // rows.sum()).partition_by("batch")
    return [_of_topics(lists, batch["topic"]) for batch in batches]
