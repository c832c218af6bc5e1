"""Weigh the lists, run a method on batches of topics, and name the results."""

import numpy as np
import polars as pl

from rankwalk.chain.arrays import Floats, Ints, Segments, batches, changes
from rankwalk.chain.groups import compared_groups
from rankwalk.chain.lists import PART, Lists
from rankwalk.chain.sorting import sort_within
from rankwalk.methods.consensus import Consensus
from rankwalk.methods.correlation import correlate
from rankwalk.methods.luce import luce
from rankwalk.methods.notes import topic_notes
from rankwalk.methods.registry import METHODS, NEED_PAIRS
from rankwalk.methods.scores import Scores
from rankwalk.methods.weights import weigh
from rankwalk.options import Options
from rankwalk.parallel import on_cores
from rankwalk.rankings import Rankings


def solve(rankings: Rankings, options: Options) -> Consensus:
    """The consensus of each topic. A topic's numbers do not depend on the other topics."""
    lists = rankings.lists
    loads = lists.panels.sum(lists.rows.sizes)
    if options.method in NEED_PAIRS:
        loads += lists.items.sizes**2 / 16
    parts = on_cores(lambda run: _solve(rankings.of_topics(run), options), batches(loads, 2 * PART))
    if rankings.switched_off.height or not parts:
        parts.append(Consensus.without_ranking(rankings.switched_off))
    return (
        parts[0] if len(parts) == 1 else Consensus.concat(parts, rankings.switched_off.is_empty())
    )


def _solve(rankings: Rankings, options: Options) -> Consensus:
    lists = rankings.lists
    groups = compared_groups(lists)  # first, while little else is in memory
    weight, strength = weigh(rankings, options)
    if options.method == "luce":
        scores = luce(lists, weight, options, start=strength)
    else:
        scores = METHODS[options.method](lists, weight, options)
    order, ties = _sort(lists.items, scores)
    rank = ties.spread(ties.starts) - lists.items.spread(lists.items.starts) + 1
    group = _numbered(lists.items, groups[order])
    count = rankings.experts["count"].to_numpy()
    shared = {name: ties.spread(ties.mean(column[order])) for name, column in _columns(scores)}
    ranking = {
        "topic": rankings.topics.gather(lists.items.owner),
        "item": rankings.items.gather(order),
        "rank": rank,
        "score": shared.pop("score"),
        "experts": np.bincount(lists.item, lists.rows.spread(count))[order].astype(np.int64),
        **shared,
        "group": group,
    }
    standing = np.empty(len(order))
    standing[order] = -(rank + ties.spread(ties.sizes - 1) / 2)
    experts = rankings.experts.select("topic", "expert").with_columns(
        pl.Series("items", lists.rows.sizes),
        *rankings.experts.select("confidence", "count"),
        pl.Series("weight", weight),
        pl.Series("agreement", correlate(lists, standing), nan_to_null=True),
        rankings.experts["trust"],
    )
    topics = _topics(rankings, scores, lists.items.max(group))
    return Consensus(pl.DataFrame(ranking), experts, topics)


def _columns(scores: Scores) -> list[tuple[str, Floats]]:
    return [("score", scores.score + 0.0), *scores.columns.items()]


def _sort(topics: Segments, scores: Scores) -> tuple[Ints, Segments]:
    """The items best first, and their ties. Tied items stand in the order of their names."""
    order = sort_within(topics.owner, -scores.score)[0]
    score = scores.score[order]
    least_gap = scores.accuracy * np.maximum(topics.max(np.abs(score)), 1)
    opens = changes(topics.owner) | (-np.diff(score, prepend=0) > topics.spread(least_gap))
    ties = Segments.opened_by(opens)
    tie = ties.owner * len(order)
    return np.sort(tie + order) - tie, ties


def _numbered(topics: Segments, labels: Ints) -> Ints:
    """Number each topic's groups from 1, in the order of their best items."""
    first = np.full(labels.max() + 1, len(labels))
    np.minimum.at(first, labels, np.arange(len(labels)))
    seen: Ints = np.cumsum(first[labels] == np.arange(len(labels)), dtype=np.intp)
    numbers: Ints = seen[first[labels]] - topics.spread(seen[topics.starts]) + 1
    return numbers


def _topics(rankings: Rankings, scores: Scores, groups: Ints) -> pl.DataFrame:
    lists: Lists = rankings.lists
    solution, nothing = scores.solution, np.zeros(len(groups))
    return pl.DataFrame(
        {
            "topic": rankings.topics,
            "items": lists.items.sizes,
            "lists": lists.panels.sizes,
            "groups": groups,
            "iterations": solution.iterations if solution else nothing.astype(np.int64),
            "residual": solution.residual if solution else nothing,
            "note": pl.Series(topic_notes(lists, groups, scores), dtype=pl.String),
        }
    )
