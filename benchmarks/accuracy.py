"""Spearman's rho with the truth, beside the best peer, on simulated panels and on real sets.

`python -m benchmarks.accuracy [--all-peers]`. The slow peers take many minutes, so
they run only with `--all-peers`.
"""

from argparse import ArgumentParser
from contextlib import suppress
from itertools import product
from statistics import geometric_mean, mean

import polars as pl

import rankwalk
from benchmarks import peers
from benchmarks.sets import DATA, show, spearman
from rankwalk.readers import read_rankings, read_truth

KINDS = {
    "even": {},
    "tier": {"coverage": "tier"},
    "popularity": {"coverage": "popularity"},
    "spoiled": {"spoiled": 0.3},
}
NOISES = (0.3, 0.5, 0.8)
SIZES = ((100, 25), (150, 40), (200, 50), (120, 70))  # items and experts
QUICK_PEERS = ("mean percentile", "RRF")
PEERS = (
    *QUICK_PEERS, "choix I-LSR", "evalica Bradley-Terry",
    "pyflagr borda", "pyflagr mc4", "pyflagr rra", "pyflagr dibra",
)  # fmt: skip


def contest(table: pl.DataFrame, truth: pl.DataFrame, names: tuple[str, ...]) -> dict[str, object]:
    rivals = {}
    for name in names:
        with suppress(RuntimeError, ValueError), peers.quiet():  # choix may not converge
            rivals[name] = spearman(peers.BY_NAME[name](table), truth)
    best = max(rivals, key=rivals.get)
    ours = {
        m: spearman(rankwalk.combine(table, m).ranking, truth) for m in ("walk", "mean", "luce")
    }
    untold = spearman(rankwalk.combine(table.drop("unlisted")).ranking, truth)
    return {"peer": best, "best peer": rivals[best], **ours, "not told": untold}


def simulated(names: tuple[str, ...]) -> pl.DataFrame:
    rows = []
    for noise, (kind, settings) in product(NOISES, KINDS.items()):
        panels = [
            rankwalk.simulate_panel(
                items=items, experts=experts, noise=noise, seed=seed, **settings
            )
            for seed, (items, experts) in enumerate(SIZES * 3, 1000)
        ]
        table, truth = (
            pl.concat(
                getattr(p, part).with_columns(topic=pl.lit(str(n))) for n, p in enumerate(panels)
            )
            for part in ("table", "truth")
        )
        rows.append(
            {"set": f"{kind}, noise {noise}", "noise": noise, **contest(table, truth, names)}
        )
    return pl.DataFrame(rows).with_columns(
        error_ratio=(1 - pl.col("luce")) / (1 - pl.col("best peer"))
    )


def real(names: tuple[str, ...]) -> pl.DataFrame:
    rows = []
    for path in sorted(DATA.glob("*/truth.parquet")):
        table, truth = read_rankings(path.with_name("rankings.parquet")).table, read_truth(path)
        row = {"set": path.parent.name, **contest(table, truth, names)}
        recorded = rankwalk.combine(table, truth=truth)
        rows.append(row | {"with record": spearman(recorded.ranking, truth)})
    return pl.DataFrame(rows).with_columns(gain=pl.col("luce") - pl.col("best peer"))


def main(all_peers: bool = False) -> None:
    names = PEERS if all_peers else QUICK_PEERS
    tables = [simulated(names), *([real(names)] if DATA.is_dir() else [])]
    show(*tables)
    for (noise,), rows in tables[0].group_by("noise", maintain_order=True):
        print(f"error ratio at noise {noise}: {geometric_mean(rows['error_ratio']):.3f}")
    print(f"error ratio, geometric mean: {geometric_mean(tables[0]['error_ratio']):.3f}")
    if len(tables) > 1:
        gains = tables[1]["gain"]
        print(f"gain on real sets: mean {mean(gains):.4f}, least {min(gains):.4f}")


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--all-peers", action="store_true")
    main(**vars(parser.parse_args()))
