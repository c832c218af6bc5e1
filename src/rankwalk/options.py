"""How a consensus is made. Free of heavy imports, so that `--help` can use it."""

from dataclasses import dataclass
from typing import Literal, get_args

from rankwalk.errors import InputError

MethodName = Literal[
    "luce", "walk", "mean", "plackett_luce", "mc1", "mc2", "mc3", "mc4",
    "borda", "median", "rrf", "copeland", "rra", "kemeny", "percentile", "combsum", "combmnz",
]  # fmt: skip
Weights = Literal["learned", "given"]
Unlisted = Literal["auto", "ignore", "last"]
Norm = Literal["min-max", "max", "sum", "z-score", "rank", "none"]
METHOD_NAMES: tuple[MethodName, ...] = get_args(MethodName)


@dataclass(frozen=True)
class Options:
    """The settings of a consensus; docs/methods.md describes each."""

    method: MethodName = "luce"
    weights: Weights | None = None
    restart: float = 1e-4
    pull: float = 1.5
    top: int = 10
    truth_delay: int = 0
    unranked: bool = False
    rrf_k: float = 60.0
    norm: Norm = "min-max"
    universe: int | None = None

    def __post_init__(self) -> None:
        rules = {
            "method": (self.method in METHOD_NAMES, f"one of {', '.join(METHOD_NAMES)}"),
            "weights": (self.weights in (None, *get_args(Weights)), "learned or given"),
            "restart": (1e-9 <= self.restart < 1, "from 1e-9 to below 1"),
            "pull": (0 <= self.pull <= 1e6, "from 0 to 1e6"),
            "top": (self.top >= 1, "1 or more"),
            "truth_delay": (self.truth_delay >= 0, "0 or more"),
            "rrf_k": (0 <= self.rrf_k <= 1e6, "from 0 to 1e6"),
            "norm": (self.norm in get_args(Norm), f"one of {', '.join(get_args(Norm))}"),
            "universe": (self.universe is None or self.universe >= 1, "1 or more"),
        }
        for name, (holds, expected) in rules.items():
            if not holds:
                raise InputError(f"{name} must be {expected}, not {getattr(self, name)!r}")

    @property
    def learns(self) -> bool:
        """Whether weights are learned: by default for `luce` alone."""
        return self.weights == "learned" if self.weights else self.method == "luce"
