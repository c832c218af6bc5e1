"""Noisy estimates, one for each expert, drawn toward their panel's mean by empirical Bayes."""

from dataclasses import dataclass

import numpy as np

from rankwalk.chain.arrays import Floats, Segments, ratio


@dataclass(frozen=True)
class Shrunk:
    mean: Floats  # of each panel
    between_variance: Floats  # of each panel: how far its experts truly differ
    deviation: Floats  # of each expert: the likeliest distance from the mean
    variance: Floats  # of each expert: what remains unknown of that distance


def shrink(
    panels: Segments, estimate: Floats, precision: Floats, caution: Floats | float
) -> Shrunk:
    """The random-effects model of DerSimonian and Laird (1986). A precision of 0 is no estimate.

    Experts count as different only beyond `caution` standard errors of the scatter due to chance.
    """
    total = panels.sum(precision)
    mean = ratio(panels.sum(precision * estimate), total)
    deviation = estimate - panels.spread(mean)
    freedom = np.maximum(panels.sum(precision > 0) - 1, 0)
    excess = panels.sum(precision * deviation**2) - freedom - caution * np.sqrt(2 * freedom)
    scale = total - ratio(panels.sum(precision**2), total)
    between = np.maximum(ratio(excess, scale * (scale > 1e-9 * total)), 0)
    variance = panels.spread(between)
    variance /= 1 + variance * precision
    return Shrunk(mean, between, variance * precision * deviation, variance)
