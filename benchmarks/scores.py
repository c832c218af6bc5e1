"""Spearman's rho with the truth for scores, beside their plain mean."""

from itertools import product

import polars as pl

import rankwalk
from benchmarks.sets import DATA, coverage, show, spearman
from rankwalk.readers import read_truth

SIZES = ((20, 6, 10), (60, 20, 9), (100, 60, 4), (150, 40, 30))  # items, reviewers, reviews each
PANELS = 60


def contest(table: pl.DataFrame, truth: pl.DataFrame) -> dict[str, float]:
    table = table.select("topic", "expert", "item", "score")
    plain = spearman(table.group_by("topic", "item").agg(pl.mean("score")), truth)
    ranking = rankwalk.combine(table, intervals=True).ranking
    ours = spearman(ranking, truth)
    return {"mean": plain, "luce": ours, "gain": ours - plain, "held": coverage(ranking, truth)}


def simulated() -> pl.DataFrame:
    rows = []
    for (items, experts, length), harshness in product(SIZES, (0, 1)):
        size = {"items": items, "experts": experts, "length": length, "harshness": harshness}
        panels = [
            rankwalk.simulate_panel(evidence="scores", skill_range=1, seed=seed, **size)
            for seed in range(1000, 1000 + PANELS)
        ]
        table, truth = (
            pl.concat(
                getattr(p, part).with_columns(topic=pl.lit(f"t{n}")) for n, p in enumerate(panels)
            )
            for part in ("table", "truth")
        )
        rows.append(size | contest(table, truth))
    return pl.DataFrame(rows)


def real() -> pl.DataFrame:
    return pl.DataFrame(
        {"set": path.parent.name}
        | contest(pl.read_parquet(path.with_name("rankings.parquet")), read_truth(path))
        for path in sorted(DATA.glob("scores/*/truth.parquet"))
    ).drop("held")


if __name__ == "__main__":
    show(simulated(), *([real()] if DATA.is_dir() else []))
