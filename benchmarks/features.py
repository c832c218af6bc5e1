"""What features add to a consensus on simulated sparse panels: 200 items, 40 lists of 12."""

import numpy as np
import polars as pl

import rankwalk
from rankwalk.evaluation.metrics import measure

PANELS = {
    "equally good experts": {"skill_range": 1},
    "experts of varied skill": {},
    "well-known items ranked most": {"coverage": "popularity"},
    "each expert ranks one tier": {"coverage": "tier"},
    "scores": {"evidence": "scores"},
    "pairs": {"evidence": "pairs"},
}


def features(truth: pl.DataFrame, explained: float) -> pl.DataFrame:
    """Five heavy-tailed columns, of which three together explain this share of the variance."""
    rng, value = np.random.default_rng(1), truth["value"].to_numpy()
    each = explained / (3 - 2 * explained)
    shares = np.array([each, each, each, 0, 0])
    normal = np.sqrt(shares) * value[:, None] + np.sqrt(1 - shares) * rng.normal(
        size=(len(value), 5)
    )
    return truth.drop("value").hstack(pl.DataFrame(np.exp(2 * normal)))


def main() -> None:
    print(f"{'Spearman':<30}{'none':>7}{'noise':>7}{'a fifth':>8}{'half':>7}  90% intervals hold")
    for name, settings in PANELS.items():
        panel = rankwalk.simulate_panel(
            items=200, experts=40, length=12, topics=30, seed=100, **settings
        )
        line = f"{name:<30}"
        for explained in (None, 0, 0.2, 0.5):
            known = None if explained is None else features(panel.truth, explained)
            ranking = rankwalk.combine(panel.table, features=known, intervals=True).ranking
            line += f"{measure(ranking, panel.truth)['spearman'].mean():7.3f}"
        true = pl.col("value").rank(descending=True).over("topic")
        holds = ranking.join(panel.truth, ["topic", "item"]).select(
            true.is_between("rank_low", "rank_high")
        )
        print(f"{line}   {holds.to_series().mean():.0%}", flush=True)


if __name__ == "__main__":
    main()
