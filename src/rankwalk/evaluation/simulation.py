"""Seeded panels of made-up experts, whose true ranking is known."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import polars as pl

from rankwalk.chain.arrays import Floats, Ints

Coverage = Literal["even", "tier", "popularity", "top"]
Evidence = Literal["ranks", "scores", "pairs"]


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
    evidence: Evidence = "ranks",
    harshness: float = 0.0,
) -> Panel:
    """Make a panel whose experts see each item's true value through their own normal noise.

    Experts keep their skill through all topics, and state a confidence that follows it loosely.

    Args:
        items: In each topic. Their true values are standard normal.
        experts: How many there are.
        length: About how many items an expert ranks or scores, or how many pairs they judge.
        topics: How many there are.
        coverage: Which items an expert takes: any (`even`), those near one level of quality
            (`tier`), mostly well-known ones (`popularity`), or the best of all (`top`).
        noise: The standard deviation of the middle expert's noise.
        skill_range: The worst expert has up to so many times the best one's noise.
        spoiled: The share of experts who are not honest: half judge at random, half in reverse.
        seed: Of the random numbers.
        evidence: What experts give: `ranks`, `scores` or `pairs`. An expert sees an item the
            same way in each of their pairs.
        harshness: The standard deviation of the experts' offsets, which are added to scores.

    Example:
        >>> panel = simulate_panel(items=20, experts=5, length=8, evidence="scores", harshness=1)
        >>> panel.truth.height
        20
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
    offset = harshness * np.random.default_rng([seed, 1]).normal(size=experts)
    given, views = [], []  # for each topic and expert, a matrix with one list a row
    for truth in value:
        fame = rng.normal(size=items)
        for expert in range(experts):
            seen = insight[expert] * truth + rng.normal(0, error[expert], items)
            size = max(2, round(length * rng.uniform(0.8, 1.2)))
            count, size = (size, 2) if evidence == "pairs" else (1, size)
            known = np.argsort(-_attention(coverage, truth, fame, seen, count, rng))[:, :size]
            given.append(np.take_along_axis(known, np.argsort(-seen[known]), axis=1))
            views.append(seen[given[-1]].ravel() + offset[expert])

    names = _names("expert", np.arange(experts))
    topic, author = np.divmod(np.repeat(np.arange(len(given)), list(map(len, views))), experts)
    number, place = np.hstack([np.indices(lists.shape).reshape(2, -1) for lists in given])
    table = pl.DataFrame(
        {
            "topic": _names("topic", topic),
            "expert": names.gather(author),
            "item": _names("item", np.concatenate(given, axis=None)),
            "rank": place + 1.0,
            "confidence": confidence[author],
        }
    )
    is_top_k = coverage == "top" and evidence != "pairs"
    table = table.with_columns(
        count=pl.lit(1, pl.Int64), unlisted=pl.lit("last" if is_top_k else "ignore")
    )
    if evidence == "pairs":
        table = table.with_columns(list=pl.Series(number, dtype=pl.Int32))
    if evidence == "scores":
        table = table.with_columns(score=np.concatenate(views))
    topic, item = np.divmod(np.arange(value.size), items)
    truths = {"topic": _names("topic", topic), "item": _names("item", item), "value": value.ravel()}
    skills = {"expert": names, "noise": error, "kind": list(kind)}
    return Panel(table, pl.DataFrame(truths), pl.DataFrame(skills))


def _attention(
    coverage: Coverage,
    truth: Floats,
    fame: Floats,
    seen: Floats,
    lists: int,
    rng: np.random.Generator,
) -> Floats:
    """A list holds the items of most attention. Gumbel noise makes that a weighted draw."""
    chance = rng.gumbel(size=(lists, len(truth)))
    match coverage:
        case "even":
            return chance
        case "popularity":
            return chance + 1.2 * fame
        case "tier":
            level = (np.argsort(np.argsort(truth)) + 0.5) / len(truth)
            return chance - ((level - rng.uniform(size=(lists, 1))) / 0.15) ** 2 / 2
        case "top":
            return seen + chance * (lists > 1)


def _names(kind: str, numbers: Ints) -> pl.Series:
    return kind + pl.Series(numbers + 1).cast(pl.String)
