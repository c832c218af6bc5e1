"""The one signature of all methods."""

from collections.abc import Callable
from dataclasses import dataclass, field

from rankwalk.chain.arrays import Floats
from rankwalk.chain.lists import Lists
from rankwalk.chain.solution import Solution
from rankwalk.options import Options


@dataclass(frozen=True)
class Scores:
    score: Floats  # of each item; higher is better
    accuracy: float = 1e-12  # closer scores than this share of their scale are a tie
    columns: dict[str, Floats] = field(default_factory=dict)  # more about each item
    solution: Solution | None = None
    notes: list[str] | None = None  # of each topic


Method = Callable[[Lists, Floats, Options], Scores]
