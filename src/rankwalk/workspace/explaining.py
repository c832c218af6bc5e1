"""Explain an item of a workspace's latest consensus."""

from pathlib import Path

import polars as pl

from rankwalk.errors import InputError
from rankwalk.evaluation.columns import with_defaults
from rankwalk.evaluation.explanation import Explanation, causes, neighbours, placings
from rankwalk.evaluation.features import effects
from rankwalk.evaluation.intervals import with_intervals
from rankwalk.evaluation.support import describe_experts, unlisted_conclusions
from rankwalk.rankings import Rankings
from rankwalk.readers.settings import DEFAULT_TOPIC
from rankwalk.workspace.history import Change, last_changes
from rankwalk.workspace.paths import Workspace
from rankwalk.workspace.runs import published_run


def explain(workspace: str | Path | Workspace, item: str, topic: str | None = None) -> Explanation:
    """Why an item has its rank.

    Args:
        workspace: A workspace's folder or URL. Its latest run is explained.
        item: The item's name, in any case.
        topic: By default the last one that ranks the item.

    Returns:
        An `Explanation`: the item's standing, what each expert said, its duels with its
        neighbours, what last moved it, and its features' effects. See docs/defending.md.

    Example:
        >>> run = Workspace("data/example").update()
        >>> explain("data/example", "onyx steel").topic
        '2026-W06'
    """
    run = published_run(Workspace.at(workspace))
    topic, item = _find(run.consensus.ranking, item, topic)
    rows, consensus = run.lists.filter(topic=topic), run.consensus.of_topics([topic])
    if "rank_low" not in consensus.ranking:
        consensus = with_intervals(Rankings.from_table(rows), consensus, run.options.top)
    standing = consensus.ranking.row(by_predicate=pl.col("item") == item, named=True)
    change = next(last_changes(run, [topic]), Change(run, [topic]))
    ranks, earlier = change.ranks_before(), change.run.previous
    before, notes = rows, consensus.notes
    experts = describe_experts(with_defaults(rows.filter(pl.col("confidence") > 0)))
    if not experts["inferred"].any():  # else the topic's own note says it
        notes += unlisted_conclusions(experts, consensus.topics)["unlisted"].drop_nulls().to_list()
    if ranks.is_empty():
        notes.append("the topic has not changed since it was first published")
    else:
        before = earlier.lists.filter(topic=topic) if earlier else rows
        notes += change.other_causes()[topic]
    # The topic is solved again without the items that only features place.
    ahead = consensus.ranking.filter(pl.col("rank") < standing["rank"]).join(
        rows, "item", how="semi"
    )
    return Explanation(
        topic,
        item,
        standing,
        next(iter(ranks.filter(item=item)["before"]), None),
        placings(rows, consensus, item),
        neighbours(rows, consensus, item),
        causes(rows, before, item, 1 + ahead.height, run.options),
        notes,
        consensus.ranking.height,
        run.options.top,
        change.run.record.time,
        effects(rows, item),
    )


def _find(ranking: pl.DataFrame, item: str, topic: str | None) -> tuple[str, str]:
    if topic is not None:
        if topic not in ranking["topic"]:
            last = ", ".join(ranking["topic"].unique(maintain_order=True).tail(5))
            raise InputError(f"there is no topic {topic!r}; the last are {last}")
        ranking = ranking.filter(topic=topic)
    loosely = pl.col("item").str.to_lowercase() == item.strip().lower()
    for found in (ranking.filter(item=item), ranking.filter(loosely)):
        if found.height:
            ordered = found.sort(pl.col("topic") != DEFAULT_TOPIC, maintain_order=True)
            return ordered["topic"][-1], ordered["item"][-1]
    from rapidfuzz import process, utils

    names = ranking["item"].unique().sort().to_list()
    close = process.extract(item, names, processor=utils.default_process, limit=3, score_cutoff=70)
    hint = f"; did you mean {' or '.join(repr(name) for name, *_ in close)}?" if close else ""
    raise InputError(f"no list ranks {item!r}{f' in {topic}' if topic else ''}{hint}")
