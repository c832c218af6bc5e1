"""What a solver returns."""

from dataclasses import dataclass

from rankwalk.chain.arrays import Floats, Ints


@dataclass(frozen=True)
class Solution:
    values: Floats  # of each item
    iterations: Ints  # of each topic: passes over its lists
    residual: Floats  # of each topic: the worst item's imbalance, relative to its flow
