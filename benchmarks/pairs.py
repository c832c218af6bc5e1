"""Judged pairs beside crowd-kit, evalica, choix and arena-rank: accuracy, and a million pairs.

`python -m benchmarks.pairs [--all-peers]`. crowd-kit and arena-rank take minutes, so they run only
with `--all-peers`.
"""

import sys
import warnings
from collections.abc import Callable

import numpy as np
import polars as pl

import rankwalk
from benchmarks.sets import DATA, coverage, show, spearman
from benchmarks.timing import best_time, report

SIZES = ((30, 10, 60), (50, 30, 40), (50, 100, 10), (100, 40, 100))  # items, judges, pairs each
Fit = Callable[[pl.DataFrame], dict[str, float]]  # from one topic's expert, winner and loser


def ours(pairs: pl.DataFrame) -> dict[str, float]:
    return dict(rankwalk.combine(pairs).ranking["item", "score"].rows())


def by_choix(pairs: pl.DataFrame) -> dict[str, float]:
    import choix

    items = pl.concat([pairs["winner"], pairs["loser"]]).unique().sort()
    coded = pairs.select(pl.col("winner", "loser").cast(pl.Enum(items)).to_physical()).rows()
    strength = choix.ilsr_pairwise(len(items), coded, alpha=0.01, max_iter=1000)
    return dict(zip(items, strength, strict=True))


def by_evalica(pairs: pl.DataFrame) -> dict[str, float]:
    import evalica

    winners = [evalica.Winner.X] * pairs.height
    found = evalica.bradley_terry(pairs["winner"].to_list(), pairs["loser"].to_list(), winners)
    return found.scores.to_dict()


def by_crowd_kit(pairs: pl.DataFrame) -> dict[str, float]:
    import pandas as pd
    from crowdkit.aggregation import NoisyBradleyTerry

    # The model learns a bias toward one side, so the winner must not always be on the left.
    is_left = pl.int_range(pl.len()) % 2 == 0
    frame = pairs.select(
        worker="expert",
        left=pl.when(is_left).then("winner").otherwise("loser"),
        right=pl.when(is_left).then("loser").otherwise("winner"),
        label="winner",
    )
    frame = pd.DataFrame(frame.to_dict(as_series=False), dtype=object)
    return NoisyBradleyTerry(n_iter=100).fit_predict(frame).to_dict()


def by_arena_rank(pairs: pl.DataFrame) -> dict[str, float]:
    import pandas as pd
    from arena_rank.models.bradley_terry import BradleyTerry
    from arena_rank.utils.data_utils import PairDataset

    frame = pairs.select(model_a="winner", model_b="loser", winner=pl.lit("model_a"))
    data = PairDataset.from_pandas(pd.DataFrame(frame.to_dict(as_series=False)))
    ratings = BradleyTerry(len(data.competitors)).fit(data).params["ratings"]
    return dict(zip(data.competitors, np.asarray(ratings).tolist(), strict=True))


QUICK_FITS: dict[str, Fit] = {"luce": ours, "choix": by_choix, "evalica": by_evalica}
FITS = QUICK_FITS | {"crowd-kit": by_crowd_kit, "arena-rank": by_arena_rank}


def held_out(fits: dict[str, Fit]) -> pl.DataFrame:
    """The share of a session's pairs that a fit on its other judges gets right, a tie as half."""
    pairs = pl.read_parquet(DATA / "judged_pairs_a/pairs.parquet")
    pairs = pairs.with_columns(seen=pl.col("expert").rank("dense").over("topic") % 2 == 0)
    rows = []
    for session in pairs.partition_by("topic"):
        seen, held = session.filter("seen").drop("topic", "seen"), session.filter(seen=False)
        row = {}
        for name, fit in fits.items():
            score = fit(seen)
            gaps = [
                score.get(a, np.nan) - score.get(b, np.nan)
                for a, b in held["winner", "loser"].rows()
            ]
            row[name] = (np.sign(np.nan_to_num(gaps)).mean() + 1) / 2
        rows.append(row)
    return pl.DataFrame(rows).mean()


def spoiled() -> pl.DataFrame:
    """With 30% of the judges careless or contrary: the error over that of plain Bradley-Terry."""
    rows = []
    for items, experts, length in SIZES:
        size = {"items": items, "experts": experts, "length": length}
        panel = rankwalk.simulate_panel(evidence="pairs", spoiled=0.3, topics=10, seed=1000, **size)
        pairs = panel.table.group_by("topic", "expert", "list", maintain_order=True)
        pairs = pairs.agg(winner=pl.first("item"), loser=pl.last("item")).drop("list")
        plain = pl.DataFrame(
            {"topic": topic, "item": item, "score": score}
            for (topic,), rows in pairs.partition_by("topic", as_dict=True).items()
            for item, score in by_choix(rows).items()
        )
        ranking = rankwalk.combine(pairs, intervals=True).ranking
        errors = [1 - spearman(each, panel.truth) for each in (ranking, plain)]
        held = coverage(ranking, panel.truth)
        rows.append(size | {"error": errors[0], "ratio": errors[0] / errors[1], "held": held})
    return pl.DataFrame(rows)


def a_million() -> None:
    rng, count = np.random.default_rng(0), 10**6
    strength, one = rng.normal(size=200), rng.integers(200, size=count)
    other = (one + rng.integers(1, 200, size=count)) % 200
    wins = strength[one] - strength[other] > rng.logistic(size=count)
    pairs = pl.DataFrame(
        {
            "expert": rng.integers(1000, size=count),
            "winner": np.where(wins, one, other),
            "loser": np.where(wins, other, one),
        }
    )
    pairs = pairs.select(pl.format("no. {}", name).alias(name) for name in pairs.columns)
    theirs = best_time(lambda: by_evalica(pairs))
    for job, table in {"no judges": pairs.drop("expert"), "1,000 judges": pairs}.items():
        seconds = best_time(lambda table=table: ours(table))
        report(f"a million pairs of 200 items, {job}", seconds, "evalica", theirs)


if __name__ == "__main__":
    warnings.simplefilter("ignore")  # of the peers
    a_million()
    show(spoiled())
    if DATA.is_dir():
        show(held_out(FITS if "--all-peers" in sys.argv else QUICK_FITS))
