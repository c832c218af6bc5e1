"""What the solvers return."""

from dataclasses import dataclass

from rankwalk.chain.arrays import Floats, Ints


@dataclass(frozen=True)
class Solution:
    values: Floats  # of each item
    iterations: Ints  # of each topic: passes over its lists
    residual: Floats  # of each topic: the worst item's imbalance, relative to its flow


@dataclass(frozen=True)
class Shares:
    """What each row adds to its item's side of a balance."""

    surplus: Floats
    stiffness: Floats
    rest_stiffness: Floats  # of each list: what it adds for each item of its rest
