"""Other libraries' methods, each from a long table to `topic, item, score`."""

import contextlib
import ctypes
import os
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

Peer = Callable[[pl.DataFrame], pl.DataFrame]
LIST = ("topic", "expert")


def by_topic(method: Callable[[pl.DataFrame, int], np.ndarray]) -> Peer:
    """Run a method that takes one topic, with items coded from 0 in the column `code`."""

    def run(table: pl.DataFrame) -> pl.DataFrame:
        parts = []
        for (topic,), rows in table.partition_by("topic", as_dict=True).items():
            items = rows["item"].unique().sort()
            rows = rows.with_columns(code=pl.col("item").cast(pl.Enum(items)).to_physical())
            score = np.asarray(method(rows, len(items)), dtype=float)
            parts.append(pl.DataFrame({"topic": topic, "item": items, "score": score}))
        return pl.concat(parts)

    return run


def coded_lists(rows: pl.DataFrame) -> list[list[int]]:
    return rows.sort("rank").group_by("expert").agg("code")["code"].to_list()


def pairs(rows: pl.DataFrame) -> pl.DataFrame:
    """Each `code` with each `code_right` that a list puts below it."""
    rows = rows.lazy().select("expert", "code", "rank", weight="confidence")
    both = rows.join(rows.drop("weight"), on="expert").filter(pl.col("rank") < pl.col("rank_right"))
    return both.select("code", "code_right", "weight").collect()


def padded(table: pl.DataFrame) -> pl.DataFrame:
    """With a row for each item that a `last` list leaves out."""
    lists = table.filter(unlisted="last").drop("item", "rank").unique()
    rest = lists.join(table.select("topic", "item").unique(), on="topic")
    rest = rest.join(table, on=[*LIST, "item"], how="anti").with_columns(rank=1e9)
    return pl.concat([table, rest.select(table.columns)])


def mean_percentile(table: pl.DataFrame) -> pl.DataFrame:
    place = ((pl.col("rank").rank() - 0.5) / pl.len()).over(LIST)
    weight = pl.col("confidence") * pl.col("count")
    rows = padded(table).with_columns(place=place, weight=weight).group_by("topic", "item")
    return rows.agg(score=-pl.col("place").dot("weight") / pl.col("weight").sum())


def reciprocal_rank(table: pl.DataFrame) -> pl.DataFrame:
    points = pl.col("confidence") * pl.col("count") / (60 + pl.col("rank").rank().over(LIST))
    return table.with_columns(score=points).group_by("topic", "item").agg(pl.sum("score"))


@by_topic
def choix_ilsr(rows: pl.DataFrame, n_items: int) -> np.ndarray:
    import choix

    return choix.ilsr_rankings(n_items, coded_lists(rows), alpha=0.01, max_iter=1000)


def _evalica(name: str, rows: pl.DataFrame, n_items: int) -> np.ndarray:
    import evalica
    import pandas as pd

    edges = pairs(rows)
    if name == "bradley_terry":  # without a faint ring, one unbeaten item makes all scores equal
        code = pl.int_range(n_items, dtype=edges["code"].dtype)
        edges = edges.vstack(
            pl.select(code=code, code_right=code.shift(1, fill_value=n_items - 1), weight=0.01)
        )
    result = getattr(evalica, name)(
        edges["code"].to_list(),
        edges["code_right"].to_list(),
        [evalica.Winner.X] * edges.height,
        index=pd.RangeIndex(n_items),
        weights=edges["weight"].to_list(),
    )
    return result.scores.sort_index().to_numpy()


evalica_pagerank = by_topic(partial(_evalica, "pagerank"))


def evalica_bradley_terry(table: pl.DataFrame) -> pl.DataFrame:
    return by_topic(partial(_evalica, "bradley_terry"))(padded(table))


@by_topic
def explicit_csr(rows: pl.DataFrame, n_items: int) -> np.ndarray:
    """The classic walk by power iteration on a SciPy matrix of all pairs."""
    from scipy.sparse import csr_array

    source, target, weight = (column.to_numpy() for column in pairs(rows))
    leaving = np.bincount(source, weight, n_items)
    matrix = csr_array((0.9999 * weight / leaving[source], (target, source)), (n_items, n_items))
    visits = np.full(n_items, 1 / n_items)
    for _ in range(300_000):
        before, visits = visits, matrix @ visits
        visits += (1 - visits.sum()) / n_items
        if np.abs(visits - before).sum() < 1e-10:
            break
    return -visits


@by_topic
def corankco_bioconsert(rows: pl.DataFrame, n_items: int) -> np.ndarray:
    import corankco

    lists = [[{item} for item in ranked] for ranked in coded_lists(rows)]
    scheme = corankco.ScoringScheme.get_induced_measure_scoring_scheme()
    found = corankco.BioConsert(
        starting_algorithms=[corankco.BordaCount()]
    ).compute_consensus_rankings(
        corankco.Dataset.from_raw_list(lists), scheme, return_at_most_one_ranking=True
    )
    score = np.zeros(n_items)
    for place, tie in enumerate(found.consensus_rankings[0]):
        score[[element.value for element in tie]] = -place
    return score


def write_for_pyflagr(table: pl.DataFrame, path: Path) -> None:
    table.sort(*LIST, "rank").select(
        *LIST,
        "item",
        pl.int_range(1, pl.len() + 1).over(LIST).alias("place"),
        score=-pl.col("rank"),
        source=pl.lit("lists"),
    ).write_csv(path, include_header=False)


def pyflagr_from_csv(name: str, path: Path):
    from pyflagr import RRA, Linear, Majoritarian, MarkovChains, Weighted

    method = {
        "borda": Linear.BordaCount,
        "copeland": Majoritarian.CopelandWinners,
        "dibra": Weighted.DIBRA,
        "rra": RRA.RRA,
        **{f"mc{n}": getattr(MarkovChains, f"MC{n}") for n in range(1, 5)},
    }[name]
    return method(eval_pts=10).aggregate(input_file=str(path))[0]


def numbered(table: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """With numbers for names, as pyflagr's parser knows no quotes; and the items' names."""
    names = table.select("topic", "item").unique().sort("topic", "item").with_row_index("code")
    coded = table.join(names, on=["topic", "item"])
    return coded.with_columns(pl.col(*LIST).rank("dense"), item="code"), names


def pyflagr(name: str, table: pl.DataFrame) -> pl.DataFrame:
    coded, names = numbered(table)
    with tempfile.TemporaryDirectory() as folder:
        write_for_pyflagr(coded, Path(folder, "lists.csv"))
        found = pyflagr_from_csv(name, Path(folder, "lists.csv"))
    chosen = names[found["ItemID"].to_numpy()]
    return chosen.select("topic", "item", score=pl.Series(-found["Rank"].to_numpy() * 1.0))


def ranx_fuse(method: str, table: pl.DataFrame):
    import ranx

    topics = table["topic"].unique().to_list()
    runs = []
    for rows in table.partition_by("expert"):
        scores = {topic: {} for topic in topics}
        for topic, item, rank in rows.select("topic", "item", "rank").iter_rows():
            scores[topic][item] = -float(rank)
        runs.append(ranx.Run(scores))
    return ranx.fuse(runs, norm=None, method=method)


@contextlib.contextmanager
def quiet() -> Iterator[None]:
    """Discard what is printed, from C too."""
    kept, nowhere = os.dup(1), os.open(os.devnull, os.O_WRONLY)
    os.dup2(nowhere, 1)
    try:
        yield
    finally:
        ctypes.CDLL(None).fflush(None)
        os.dup2(kept, 1)
        os.close(kept)
        os.close(nowhere)


_PYFLAGR = ("borda", "copeland", "dibra", "rra", "mc1", "mc2", "mc3", "mc4")
BY_NAME: dict[str, Peer] = {
    "mean percentile": mean_percentile,
    "RRF": reciprocal_rank,
    "choix I-LSR": choix_ilsr,
    "evalica Bradley-Terry": evalica_bradley_terry,
    "evalica PageRank": evalica_pagerank,
    "explicit CSR": explicit_csr,
    "corankco BioConsert": corankco_bioconsert,
    **{f"pyflagr {name}": partial(pyflagr, name) for name in _PYFLAGR},
    **{f"ranx {name}": partial(ranx_fuse, name) for name in ("anz", "med", "mnz", "rrf", "sum")},
}
# The peers that do each method's job.
OF = {name: [f"pyflagr {name}"] for name in _PYFLAGR} | {
    "luce": ["choix I-LSR"],
    "plackett_luce": ["choix I-LSR"],
    "walk": ["explicit CSR", "evalica PageRank"],
    "mean": ["ranx anz"],
    "percentile": ["mean percentile"],
    "combsum": ["ranx sum"],
    "combmnz": ["ranx mnz"],
    "median": ["ranx med"],
    "rrf": ["ranx rrf"],
    "kemeny": ["corankco BioConsert"],
}
