"""How sure each rank is.

Each item's strength gets a normal error, from how far its lists stray from what the other lists
expect. Ranking many draws of the strengths then gives each item's range of ranks.
"""

from dataclasses import replace

import numpy as np
import polars as pl
from numpy.typing import NDArray

from rankwalk.chain.arrays import Floats, Ints, Segments, batches, changes
from rankwalk.chain.balance import Balance, Model
from rankwalk.chain.groups import compared_groups
from rankwalk.chain.lists import PART, Lists
from rankwalk.evaluation.uncertainty import own_variance, shared_errors
from rankwalk.methods import Consensus
from rankwalk.methods.luce import Evidence
from rankwalk.methods.scales import has_shared_scale
from rankwalk.options import Options
from rankwalk.parallel import on_cores
from rankwalk.rankings import Rankings

LEVEL = 0.9
# Weights that are fitted to a few comparisons flatter the residuals. With this factor, panels
# of five to ten comparisons an expert are covered about as well as those of long lists.
_OVERFIT = 8
COLUMNS = ("rank_low", "rank_high", "top_chance")


def with_intervals(rankings: Rankings, consensus: Consensus, top: int) -> Consensus:
    """Add a 90% interval for the true rank, and the chance of being in the top; null for one list.

    The true rank does not depend on the method, so every method gets `luce`'s intervals at its
    own weights, stretched where needed to hold its own rank.
    """
    lists, key = rankings.lists, ["topic", "expert"]
    shown = rankings.experts.join(consensus.experts, key, maintain_order="left")["weight"]
    count = rankings.of_lists("count")
    given = count * rankings.of_lists("confidence")
    weight = given * lists.experts.spread(shown.to_numpy() / lists.experts.mean(given))

    def of_topics(run: slice) -> Floats:
        panel = lists.panels.span(run)
        return _intervals(lists.of_topics(run), weight[panel], count[panel], top)

    found = np.concatenate(on_cores(of_topics, batches(lists.topic_rows.sizes, PART)))
    found[lists.items.spread(lists.panels.sum(count) < 2)] = np.nan
    table = pl.DataFrame(found, COLUMNS, orient="row").fill_nan(None)
    table = table.hstack(rankings.item_table())
    rank, low, high = pl.col("rank"), pl.col("rank_low"), pl.col("rank_high")
    ranking = consensus.ranking.join(table, ["topic", "item"], maintain_order="left").with_columns(
        low.cast(pl.Int64).clip(upper_bound=rank), high.cast(pl.Int64).clip(lower_bound=rank)
    )
    return replace(consensus, ranking=ranking)


def _intervals(lists: Lists, weight: Floats, count: Floats, top: int) -> Floats:
    # The strengths are drawn toward the prior below, so a firmer pull would count it twice.
    topics, lists = lists.items, replace(lists, prior_weight=None, experts=_observations(lists))
    evidence = Evidence.of(lists, weight)
    found, pull = evidence.solve(evidence.pull(Options.pull))
    balance = Balance(Model(lists, evidence.terms, pull), found.values)
    variance, noise = own_variance(balance, weight, count)
    # The sandwich cannot see that an item rests on experts of little weight.
    variance /= np.minimum(lists.support(weight), 1)
    rosters, voice = lists.rosters, lists.experts.mean(weight / count)
    inequality = rosters.mean(voice**2) / rosters.mean(voice) ** 2 - 1
    comparisons = lists.panels.sum(lists.rows.sizes - 1) / rosters.sizes
    variance *= topics.spread(1 + _OVERFIT * inequality / (comparisons + 1))
    prior = balance.model.prior
    strength = topics.centred(balance.strength - prior)
    shared = shared_errors(balance, noise)
    # A thinly covered item is probably nearer the middle than its few lists put it.
    steady = 1 / (variance + topics.spread(topics.mean(variance)))
    seen = topics.mean(strength**2, steady)
    spread = topics.spread(np.maximum(seen - topics.mean(variance, steady), seen / 4) + 0.05)
    # Strengths have long tails: a runaway leader is taken to be three deviations out, not a fluke.
    reach = np.maximum(spread, (strength**2 - variance) / 3**2)
    trusted = reach / (reach + variance)
    centre, deviation = prior + trusted * strength, np.sqrt(trusted * variance)
    labels = compared_groups(lists)
    # Nothing tells how groups that were never compared lie to each other.
    is_split = (topics.max(labels) > topics.min(labels)) & ~has_shared_scale(lists)
    apart = 2 * np.sqrt(spread) * topics.spread(is_split)

    keys = np.round([deviation, centre], 6)
    order = np.lexsort((*keys, topics.owner))
    summary = np.empty((lists.n_items, len(COLUMNS)))
    for size in np.unique(topics.sizes):
        alike = np.flatnonzero(topics.sizes == size)
        draws = _Draws(size, len(shared.T))
        for run in batches(np.full(len(alike), size * draws.count), 16 * PART):
            item = order[topics.elements(alike[run])].reshape(-1, size)
            errors = (
                trusted[item, None] * shared[item],
                deviation[item],
                apart[item],
                labels[item],
            )
            summary[item] = draws.summary(centre[item], *errors, top)
    return _alike_for_twins(summary, order, np.vstack([keys, topics.owner]))


def _observations(lists: Lists) -> Segments:
    """The lists of each expert; but a sole expert stands for unnamed ones, each with one list."""
    opens = lists.panels.spread(lists.rosters.sizes == 1)
    opens[lists.experts.starts] = True
    return Segments.opened_by(opens)


class _Draws:
    """The same seeded draws for every topic of one size, so that a batch changes nothing."""

    def __init__(self, size: int, directions: int) -> None:
        self.count = int(np.clip(2_000_000 // size, 100, 500))
        rng = np.random.default_rng(0)
        self._own = rng.standard_normal((self.count, size), np.float32)
        self._mix = rng.standard_normal((self.count, directions), np.float32)

    def summary(
        self, centre: Floats, shared: Floats, own: Floats, apart: Floats, labels: Ints, top: int
    ) -> Floats:
        """For a stack of topics, each item's lowest and highest likely rank and its top chance."""
        size = centre.shape[1]
        values = self._mix @ shared.astype(np.float32).transpose(0, 2, 1)
        values += self._own * own[:, None].astype(np.float32) + centre[:, None].astype(np.float32)
        for topic in np.flatnonzero(apart[:, 0]):
            _, first, group = np.unique(labels[topic], return_index=True, return_inverse=True)
            values[topic] += apart[topic] * np.roll(self._own, 1, axis=0)[:, first[group]]
        ranks = np.empty(values.shape, np.int32)
        np.put_along_axis(ranks, np.argsort(values), np.arange(size, 0, -1, dtype=np.int32), axis=2)
        ranks = np.sort(np.ascontiguousarray(ranks.transpose(0, 2, 1)))
        chance = (ranks <= top).mean(axis=2)
        return np.stack([_bound(ranks), -_bound(-ranks[..., ::-1]), chance], axis=2)


def _bound(ranks: NDArray[np.int32]) -> NDArray[np.int32]:
    """The whole rank that leaves the nearest share to 5% of the sorted draws below it."""
    tail = ranks.shape[-1] * (1 - LEVEL) / 2
    bound = ranks[..., round(tail), None]
    below, through = (ranks < bound).sum(axis=-1), (ranks <= bound).sum(axis=-1)
    found: NDArray[np.int32] = bound[..., 0] + (through - tail < tail - below)
    return found


def _alike_for_twins(found: Floats, order: Ints, keys: Floats) -> Floats:
    """Items that the evidence cannot tell apart get one answer, whatever their draws were."""
    twins = Segments.opened_by(np.logical_or.reduce([changes(key[order]) for key in keys]))
    low, high, chance = (twins.mean(column) for column in found[order].T)
    pooled = np.column_stack([np.floor(low), np.ceil(high), chance.round(3)])
    found[order] = pooled[twins.owner]
    return found
