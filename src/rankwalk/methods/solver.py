"""Weigh the lists, run a method on batches of topics, and name the results."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from rankwalk.chain.arrays import Floats, Ints, Segments, batches, changes
from rankwalk.chain.groups import compared_groups
from rankwalk.chain.lists import PART
from rankwalk.chain.sorting import sort_within
from rankwalk.methods.consensus import Consensus
from rankwalk.methods.luce import luce
from rankwalk.methods.registry import METHODS, NEED_PAIRS
from rankwalk.methods.scores import Scores
from rankwalk.methods.summaries import expert_table, switched_off_result, topic_table
from rankwalk.methods.weights import weigh
from rankwalk.options import Options
from rankwalk.parallel import on_cores
from rankwalk.rankings import Rankings, as_index


@dataclass(frozen=True)
class Operator:
    """Coded lists with their weights, in batches of topics: all that a method needs."""

    options: Options
    batches: list[tuple[Rankings, Floats, Floats | None]]  # with weights and starting strengths
    switched_off: pl.DataFrame | None


def solve(rankings: Rankings, options: Options) -> Consensus:
    """The consensus of each topic. A topic's numbers do not depend on the other topics."""
    return solve_operator(build_operator(rankings, options))


def build_operator(rankings: Rankings, options: Options) -> Operator:
    """The first half of `solve`: split the topics into batches and weigh their lists."""
    lists = rankings.lists
    loads = lists.topic_rows.sizes * 1.0
    if options.method in NEED_PAIRS:
        loads += lists.items.sizes**2 / 16
    parts = map(rankings.of_topics, batches(loads, 2 * PART))
    weighed = on_cores(lambda part: (part, *weigh(part, options)), parts, label="batches weighed")
    return Operator(options, weighed, rankings.switched_off)


def solve_operator(operator: Operator) -> Consensus:
    """The second half of `solve`: run the method and name the results."""
    parts = on_cores(
        lambda batch: _solve(*batch, operator.options), operator.batches, label="batches solved"
    )
    if operator.switched_off is not None or not parts:
        return Consensus.concat([*parts, switched_off_result(operator.switched_off)])
    return parts[0] if len(parts) == 1 else Consensus.concat(parts, in_order=True)


def _solve(
    rankings: Rankings, weight: Floats, strength: Floats | None, options: Options
) -> Consensus:
    lists = rankings.lists
    groups = compared_groups(lists)
    if options.method == "luce":
        scores = luce(lists, weight, options, start=strength)
    else:
        scores = METHODS[options.method](lists, weight, options)
    order, ties = _sort(lists.items, scores)
    rank = ties.spread(ties.starts) - lists.items.spread(lists.items.starts) + 1
    group = _numbered(lists.items, groups[order])
    shared = {name: ties.spread(ties.mean(column[order])) for name, column in _columns(scores)}
    ranking = {
        "topic": rankings.topics[as_index(lists.items.owner)],
        "item": rankings.items[as_index(order)],
        "rank": rank,
        "score": shared.pop("score"),
        "experts": _people(rankings)[order].astype(np.int64),
        **shared,
        "group": group,
    }
    place = np.empty(len(order))
    place[order] = rank + ties.spread(ties.sizes - 1) / 2
    return Consensus(
        pl.DataFrame(ranking),
        lambda: expert_table(rankings, weight, place),
        lambda: topic_table(rankings, scores, lists.items.max(group)),
    )


def _people(rankings: Rankings) -> Floats:
    """How many people named each item, in however many lists."""
    lists, opinions = rankings.lists, rankings.lists.opinions
    people = opinions.experts.spread(lists.experts.min(rankings.of_lists("count")))
    return np.bincount(opinions.item, people * lists.is_named, lists.n_items).astype(float)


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
