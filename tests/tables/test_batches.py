"""Fits in bounded memory, against the exact table of all the rows."""

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rankwalk import InputError, RankTable
from rankwalk.tables import frames, sources

values = st.none() | st.floats() | st.integers(-9, 9).map(float) | st.just(0.0)
rows = st.lists(st.tuples(st.sampled_from("aab"), values, st.integers(0, 3)), min_size=30)
SCHEMA = {"g": pl.String, "x": pl.Float64, "w": pl.Int64}
settings = st.fixed_dictionaries(
    {"columns": st.just("x")},
    optional={"by": st.just("g"), "weight": st.just("w"), "unseen": st.just("pooled")},
)


def worst_error(table, exact, frame):
    """At the training values, and just beside them, where ranks rise most steeply."""
    with np.errstate(over="ignore"):
        beside = [np.nextafter(frame["x"].to_numpy(), end) for end in (-np.inf, np.inf)]
    probes = pl.concat([frame, *(frame.with_columns(x=each) for each in beside)])
    return (table.apply(probes, "uniform")["x"] - exact.apply(probes, "uniform")["x"]).abs().max()


@given(rows, st.integers(1, 40), settings)
def test_an_exact_fit_on_batches_is_the_fit_on_all_rows(rows, size, settings):
    frame = pl.DataFrame([*rows, ("a", 1.0, 1)], SCHEMA, orient="row")
    table, whole = (
        RankTable.fit(frame.iter_slices(size), **settings),
        RankTable.fit(frame, **settings),
    )
    assert table == whole and table.drift(frame).equals(whole.drift(frame))


@given(rows, st.integers(5, 40), st.integers(4, 12), settings, st.sampled_from([list, iter]))
def test_the_bound_holds_however_small_the_sketch(rows, size, knots, settings, kind):
    frame = pl.DataFrame([*rows, ("a", 1.0, 1)], SCHEMA, orient="row")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sources, "_ENTRIES_PER_KNOT", 0.5)
        patch.setattr(sources, "_ENTRIES_IN_ALL", 0)
        table = RankTable.fit(kind(frame.iter_slices(size)), knots=knots, **settings)
    assert worst_error(table, RankTable.fit(frame, **settings), frame) <= table.error + 1e-14
    assert table.knots("x")["group"].unique_counts().max() <= knots


SHAPES = {
    "heavy tails": lambda rng, n: rng.standard_cauchy(n),
    "sorted": lambda rng, n: np.sort(rng.lognormal(size=n)),
    "rounded": lambda rng, n: rng.lognormal(3, 1, n).round(2),
    "mostly zero": lambda rng, n: rng.normal(size=n) * (rng.random(n) < 0.3),
    "zero at first": lambda rng, n: rng.normal(size=n) * (np.arange(n) > n / 3),
}


@pytest.fixture
def small_sketches(monkeypatch):
    monkeypatch.setattr(sources, "_ENTRIES_IN_ALL", 0)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("size", [{"knots": 40}, {"max_error": 0.01, "by": "g"}])
def test_the_bound_is_true_and_close(small_sketches, shape, size):
    rng = np.random.default_rng(0)
    frame = pl.DataFrame({"g": rng.choice(["a", "b"], 90_000), "x": SHAPES[shape](rng, 90_000)})
    table = RankTable.fit(list(frame.iter_slices(7000)), **size)
    assert worst_error(table, RankTable.fit(frame, by=size.get("by")), frame) <= table.error + 1e-14
    assert table.error <= size.get("max_error", RankTable.fit(frame, **size).error + 0.004)
    assert table.drift(frame)["distance"].item() < 0.015


def test_one_pass_owns_up_to_a_tie_that_came_in_one_batch(small_sketches):
    batches = [np.zeros(50_000), np.random.default_rng(0).normal(size=50_000)]
    assert RankTable.fit(iter(batches), knots=20).error > 0.2
    with pytest.raises(InputError, match="as a list or a lazy frame"):
        RankTable.fit(iter(batches), max_error=0.05)


def test_lazy_frames_arrow_readers_and_dask_partitions(monkeypatch, small_sketches):
    monkeypatch.setattr(sources, "VALUES_IN_MEMORY", 1000)
    monkeypatch.setattr(frames, "BATCH_VALUES", 9000)
    rng = np.random.default_rng(0)
    frame = pl.DataFrame({"g": rng.integers(0, 3, 20_000), "x": rng.normal(size=20_000)})
    partitions = pytest.importorskip("dask.dataframe").from_pandas(frame.to_pandas(), npartitions=4)
    for data in frame.lazy(), frame.to_arrow().to_reader(3000), partitions:
        table = RankTable.fit(data, by="g", knots=30, descending="x")
        exact = RankTable.fit(frame, by="g", descending="x")
        assert 0 < worst_error(table, exact, frame) <= table.error + 1e-14 < 0.01


@pytest.mark.parametrize(
    ("second", "message"),
    [
        ({"y": [1]}, "the batch from row 3: there is no column 'x'"),
        ({"x": ["high"]}, "the batch from row 3: column 'x' holds text"),
        ({"x": pl.Series([1], dtype=pl.Date)}, "another type than in earlier batches"),
    ],
)
def test_a_bad_batch_is_named(second, message):
    with pytest.raises(InputError, match=message):
        RankTable.fit([pl.DataFrame({"x": [1, 2]}), pl.DataFrame(second)], knots=5)
    with pytest.raises(InputError, match="no rows"):
        RankTable.fit(iter([]))
