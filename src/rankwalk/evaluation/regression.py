"""Regress strengths of known error on features (Fay and Herriot 1979)."""

import numpy as np

from rankwalk.chain.arrays import Floats

MOST_EXPLAINED = 0.9  # of the variance, so that the lists always keep a say
_PENALTIES = np.geomspace(0.1, 1e6, 57)  # in items; the largest leaves nothing of a feature


def products(values: Floats, target: Floats, weight: Floats | None = None) -> Floats:
    """The weighted sums of products of the centred features and the centred target."""
    weight = np.ones(len(target)) if weight is None else weight
    terms = np.column_stack([values, target])
    terms -= np.average(terms, axis=0, weights=weight)
    sums: Floats = terms.T @ (terms * weight[:, None])
    return sums


def fit(
    values: Floats, strength: Floats, variance: Floats, earlier: Floats | float
) -> tuple[Floats, float]:
    """The features' slopes, and the precision that they add to what is known of an item.

    `earlier` holds the `products` of the features with outcomes of variance 1.
    """
    steadiness = 1 / (variance + variance.mean())
    seen = np.average((strength - strength.mean()) ** 2, weights=steadiness)
    between = max(seen - np.average(variance, weights=steadiness), seen / 4)
    if between < 1e-12:
        return np.zeros(values.shape[1]), 0.0
    reliability = between / (between + variance)
    slopes = _ridge(products(values, strength / np.sqrt(between), reliability) + earlier)
    explained = min((values @ slopes).var(), MOST_EXPLAINED)
    return slopes * np.sqrt(between), explained / (1 - explained) / between


def _ridge(sums: Floats) -> Floats:
    """Ridge regression with the penalty of the highest marginal likelihood (MacKay 1992)."""
    items = sums[-1, -1]  # as each weighted target has a variance of 1
    spectrum, axes = np.linalg.eigh(sums[:-1, :-1])
    spectrum, hits = np.maximum(spectrum, 0), axes.T @ sums[:-1, -1]
    shrunk = hits / (spectrum + _PENALTIES[:, None])
    misfit = items * np.log(np.maximum(items - shrunk @ hits, 1e-9))
    complexity = np.log1p(spectrum / _PENALTIES[:, None]).sum(axis=1)
    slopes: Floats = axes @ shrunk[np.argmin(misfit + complexity)]
    return slopes
