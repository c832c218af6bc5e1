"""Scores on one scale: each list's harshness and spread, as far as the data shows them."""

from dataclasses import dataclass, replace

import numpy as np

from rankwalk.chain.arrays import Floats, Mask, ratio
from rankwalk.chain.balance import Balance, Model
from rankwalk.chain.levels import Levels
from rankwalk.chain.lists import Lists
from rankwalk.methods.matching import slack
from rankwalk.methods.scales import Scales

# Scores are scaled to this standard deviation, which Luce's strengths have when lists correlate
# about 0.75 with the truth. It matters only where a topic mixes scores with ranks.
_SPREAD = 1.5
_SWEEPS = 30  # the variances then move by less than their standard errors
# One imaginary observation of the noise and of the offsets, for scores of variance 1. Where no
# item is scored twice, experts thus count as fair.
_NOISE, _OFFSETS = 0.1, 0.01
_FIXED = 1e15  # the anchor of a list that takes no offset
# The pull and the relative accuracy of the fit with free offsets: far below any noise in scores.
_SLIGHT = 1e-4


@dataclass(frozen=True)
class Calibration:
    """The scores of some topics, ready for the balance."""

    by_level: Mask  # of each list: False where only its order is used
    levels: Levels  # with a weight of 1 for each list
    pull: Floats  # of each topic: the variance of the noise over that of the strengths


def calibrate(lists: Lists) -> Calibration | None:
    """The levels of the scores, or None if all lists are to be read by their order.

    That holds for unrelated scales, and for top-k lists, as no level stands for "not listed".
    """
    if lists.score is None:
        return None
    scales, panels, rows, items = Scales(lists), lists.panels, lists.rows, lists.items
    is_top_k = panels.max(scales.scored & lists.puts_last)
    by_level = scales.scored & panels.spread(scales.are_shared & ~is_top_k)
    if not by_level.any():
        return None
    # Where most scores lie at an end of the scale, corrections only add noise to them.
    is_corrected = panels.spread(~scales.are_saturated)
    spread = np.where(is_corrected, scales.spread, 1)
    # Widening a narrow spread widens its noise too.
    precision = rows.spread(by_level * np.minimum(spread, 1) ** 2)
    if lists.emphasis is not None:
        precision *= lists.emphasis
    level = scales.score / rows.spread(spread)
    free = Levels(lists, level, precision, np.zeros(len(rows)))
    strength = _additive_fit(free)
    is_corrected &= panels.spread(_differ_in_harshness(free, strength))
    anchor, noise, strength = _fit_offsets(free, strength)

    of_item = lists.totals(precision)
    seen = items.mean(strength**2, of_item)
    by_chance = noise * ratio(items.sum(of_item > 0), items.sum(of_item))
    variance = np.maximum(seen - by_chance, seen / 4) + _OFFSETS
    level *= lists.topic_rows.spread(_SPREAD / np.sqrt(noise + variance))
    levels = Levels(lists, level, precision, np.where(is_corrected, anchor, _FIXED))
    return Calibration(
        by_level, levels, noise / variance * slack(lists, by_level.astype(float), strength)
    )


def _item_means(levels: Levels) -> Floats:
    lists = levels.lists
    return ratio(lists.totals(levels.precision * levels.level), lists.totals(levels.precision))


def _additive_fit(free: Levels) -> Floats:
    """The strengths that fit best if each list takes any offset, however few items link them."""
    lists, means = free.lists, _item_means(free)
    balance = Balance(Model(lists, [free], np.full(lists.n_items, _SLIGHT)), means)
    accuracy = np.full(len(lists.items), _SLIGHT)
    return means + balance.solve(balance.surplus, accuracy, balance.stiffness)[0]


def _differ_in_harshness(free: Levels, strength: Floats) -> Mask:
    """The topics where offsets explain more than chance would: the F test of a two-way layout.

    One standard error is enough, as a slight correction costs little where it is wrong.
    """
    lists, precision, topics = free.lists, free.precision, free.lists.topic_rows
    plain = topics.sum(precision * (free.level - _item_means(free).take(lists.item)) ** 2)
    left = topics.sum(precision * free.without_offsets(free.level - strength[lists.item])[0] ** 2)
    times = lists.totals(precision > 0)
    offsets = lists.panels.sum(lists.rows.max((precision > 0) & (times.take(lists.item) > 1))) - 1
    freedom = lists.items.sum(np.maximum(times - 1, 0)) - offsets
    by_chance = ratio(left + _SLIGHT, freedom) * (offsets + np.sqrt(2 * np.maximum(offsets, 0)))
    differ: Mask = (offsets > 0) & (freedom > 0) & (plain - left > by_chance)
    return differ


def _fit_offsets(levels: Levels, strength: Floats) -> tuple[Floats, Floats, Floats]:
    """Each list's anchor, each topic's variance of the noise, and rough strengths.

    This is the iteration of Schall (1991), with nothing assumed of the strengths. An expert is
    thus harsh only if others scored the same items higher, not for having been given weak ones.
    """
    lists, level, precision = levels.lists, levels.level, levels.precision
    panels, topics, of_item = lists.panels, lists.topic_rows, lists.totals(precision)
    share = ratio(precision, of_item.take(lists.item))
    compared = lists.rows.sum(precision * (1 - share))
    repeats = topics.sum(precision > 0) - lists.items.sum(of_item > 0)
    for _ in range(_SWEEPS):
        misfit, offset = levels.without_offsets(level - strength.take(lists.item))
        strength = strength + lists.totals(share * misfit)
        # Degrees of freedom: how far the data, and not the anchors, sets the offsets.
        freedom = np.minimum(panels.sum(ratio(compared, compared + levels.anchor)), repeats)
        noise = (topics.sum(precision * misfit**2) + _NOISE) / (repeats - freedom + 1)
        offsets = (panels.sum(offset**2) + _OFFSETS) / (freedom + 1)
        levels = replace(levels, anchor=panels.spread(noise / offsets))
    return levels.anchor, noise, strength
