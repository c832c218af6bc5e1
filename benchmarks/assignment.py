"""Asking in waves against asking at once, the time to assign, and lists of one's own sector."""

import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl
from scipy.stats import spearmanr

import rankwalk
from rankwalk.workspace.creating import create
from rankwalk.workspace.updating import update

ITEMS, LOAD, TOP, NOISE = 120, 8, 20, 0.8
PLANS = ([60], [120], [150], [30, 30], [30, 15, 15])
SECTORS = {"tech": 14, "health": 7, "energy": 4, "banks": 3, "retail": 2}  # analysts in each
STOCKS, PICKS, WEEKS = 30, 10, 13


def top_found(waves: list[int], seed: int) -> float:
    """The share of the true top that is found when each wave asks so many new experts."""
    rng = np.random.default_rng(seed)
    value, lists = rng.normal(size=ITEMS), None
    for wave, size in enumerate(waves):
        experts = [f"{wave}-{number}" for number in range(size)]
        plan = rankwalk.assign(range(ITEMS), experts, LOAD, so_far=lists, top=TOP, seed=seed)
        seen = value[plan["item"].cast(int)] + rng.normal(0, NOISE, len(plan))
        ranked = plan.with_columns(rank=-seen).with_columns(pl.col("rank").rank().over("expert"))
        lists = ranked if lists is None else pl.concat([lists, ranked])
    found = rankwalk.combine(lists).ranking["item"].head(TOP).cast(int)
    return np.isin(found, np.argsort(-value)[:TOP]).mean()


def quarter(seed: int, weeks: int = WEEKS) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Each stock's weekly `value`, and each analyst's `rank` of every stock of their sector."""
    rng = np.random.default_rng(seed)
    stocks = pl.DataFrame(
        [(f"W{w:02}", s, f"{s}{n}") for w in range(weeks) for s in SECTORS for n in range(STOCKS)],
        ["topic", "group", "item"],
        orient="row",
    )
    stocks = stocks.with_columns(value=rng.normal(size=len(stocks)))
    desks = [(s, f"{s} analyst {n}") for s, size in SECTORS.items() for n in range(size)]
    views = stocks.join(pl.DataFrame(desks, ["group", "expert"], orient="row"), "group")
    views = views.sort("topic", "expert", "item")
    views = views.with_columns(seen=views["value"] + rng.normal(0, 3, len(views)))
    seen = pl.col("seen")
    return stocks, views.with_columns(rank=seen.rank(descending=True).over("topic", "expert"))


def sector_results(seed: int, weeks: int = WEEKS) -> dict[str, tuple[float, float]]:
    """Mean Spearman with the values, and the share of the top from the most covered sector."""
    stocks, views = quarter(seed, weeks)
    lists = views.select("topic", "expert", "item", "rank")
    picks = lists.filter(pl.col("rank") <= PICKS)
    with TemporaryDirectory() as folder:
        workspace = create(Path(folder))
        picks.write_parquet(workspace.inbox / "all.parquet")
        stocks.select("item", "group").unique().write_csv(workspace.root / "items.csv")
        views.select("expert", covers="group").unique().write_csv(workspace.root / "experts.csv")
        covered = update(workspace).consensus
    consensuses = {
        "top picks, with `covers`": covered,
        "top picks, no roster": rankwalk.combine(picks),
        "top picks, all else last": rankwalk.combine(picks, unlisted="last"),
        "padded by hand": rankwalk.combine(
            lists.with_columns(pl.col("rank").clip(upper_bound=PICKS + 1)), unlisted="ignore"
        ),
    }
    return {name: _judged(consensus.ranking, stocks) for name, consensus in consensuses.items()}


def _judged(ranking: pl.DataFrame, stocks: pl.DataFrame) -> tuple[float, float]:
    """A stock that nobody named comes last."""
    placed = stocks.join(ranking, ["topic", "item"], how="left").fill_null(len(stocks))
    weeks = placed.partition_by("topic")
    spearman = np.mean([spearmanr(-week["rank"], week["value"]).statistic for week in weeks])
    top = placed.filter(pl.col("rank") <= TOP)
    return spearman, (top["group"] == max(SECTORS, key=SECTORS.get)).mean()


def main() -> None:
    for waves in PLANS:
        found = [top_found(waves, seed) for seed in range(150)]
        error = np.std(found) / np.sqrt(len(found))
        print(f"lists in each wave {waves!s:<22} top found {np.mean(found):.3f} +- {error:.3f}")
    start = time.perf_counter()
    rankwalk.assign(range(2000), range(600))
    print(f"2,000 items to 600 experts: {time.perf_counter() - start:.2f} s")
    quarters = [sector_results(seed) for seed in range(10)]
    for name in quarters[0]:
        spearman, share = np.mean([each[name] for each in quarters], axis=0)
        print(f"{name:<26} Spearman {spearman:.3f}, most covered sector {share:.0%} of the top")


if __name__ == "__main__":
    main()
