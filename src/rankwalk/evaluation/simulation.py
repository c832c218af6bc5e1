"""Seeded panels of made-up experts, whose true ranking is known."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import polars as pl

from rankwalk.chain.arrays import Floats, Ints

Coverage = Literal["even", "tier", "popularity", "top"]


@dataclass(frozen=True)
class Panel:
    table: pl.DataFrame  # the long table
    truth: pl.DataFrame  # topic, item, value
    experts: pl.DataFrame  # expert, noise, kind


def simulate_panel(
    *,
    items: int = 150,
    experts: int = 40,
    length: int = 30,
    topics: int = 1,
    coverage: Coverage = "even",
    noise: float = 0.8,
    skill_range: float = 6.0,
    spoiled: float = 0.0,
    seed: int = 0,
) -> Panel:
    """Experts see each item's true value, a standard normal, through their own normal noise.

    `noise` is the middle expert's; the worst has up to `skill_range` times the best's. Confidence
    follows skill loosely. An expert ranks about `length` items: any (`even`), those near one level
    of quality (`tier`), mostly well-known ones (`popularity`), or the best of all (`top`). A share
    of the experts is `spoiled`: half of them rank at random, half in reverse. Experts keep their
    skill through all topics.
    """
    rng = np.random.default_rng(seed)
    clumsiness = rng.uniform(-0.5, 0.5, experts)
    error = noise * skill_range**clumsiness
    confidence = np.clip(0.55 - 0.5 * clumsiness + rng.normal(0, 0.2, experts), 0.05, 1).round(2)
    kind = np.full(experts, "honest", dtype=object)
    bad = rng.permutation(experts)[: round(spoiled * experts)]
    kind[bad[::2]], kind[bad[1::2]] = "random", "contrary"
    insight = (kind == "honest") * 1.0 - (kind == "contrary")

    value = rng.normal(size=(topics, items))
    lists = []
    for truth in value:
        fame = rng.normal(size=items)
        for expert in range(experts):
            seen = insight[expert] * truth + rng.normal(0, error[expert], items)
            size = min(items, max(2, round(length * rng.uniform(0.8, 1.2))))
            known = np.argsort(-_attention(coverage, truth, fame, seen, rng))[:size]
            lists.append(known[np.argsort(-seen[known])])

    names = _names("expert", np.arange(experts))
    topic, author = np.divmod(np.repeat(np.arange(len(lists)), list(map(len, lists))), experts)
    table = pl.DataFrame(
        {
            "topic": _names("topic", topic),
            "expert": names.gather(author),
            "item": _names("item", np.concatenate(lists)),
            "rank": np.concatenate([np.arange(1.0, len(ranked) + 1) for ranked in lists]),
            "confidence": confidence[author],
        }
    ).with_columns(
        count=pl.lit(1, pl.Int64), unlisted=pl.lit("last" if coverage == "top" else "ignore")
    )
    topic, item = np.divmod(np.arange(value.size), items)
    truths = {"topic": _names("topic", topic), "item": _names("item", item), "value": value.ravel()}
    skills = {"expert": names, "noise": error, "kind": list(kind)}
    return Panel(table, pl.DataFrame(truths), pl.DataFrame(skills))


def _attention(
    coverage: Coverage, truth: Floats, fame: Floats, seen: Floats, rng: np.random.Generator
) -> Floats:
    """An expert ranks the items of most attention. Gumbel noise makes that a weighted draw."""
    chance = rng.gumbel(size=len(truth))
    match coverage:
        case "even":
            return chance
        case "popularity":
            return chance + 1.2 * fame
        case "tier":
            level = (np.argsort(np.argsort(truth)) + 0.5) / len(truth)
            return chance - ((level - rng.uniform()) / 0.15) ** 2 / 2
        case "top":
            return seen


def _names(kind: str, numbers: Ints) -> pl.Series:
    return kind + pl.Series(numbers + 1).cast(pl.String)
