"""Large batches go through an index, small ones through a binary search: both must agree."""

from fractions import Fraction

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import rankdata

from rankwalk import RankTable

SHAPES = {
    "spans zero": lambda rng, n: rng.normal(size=n),
    "heavy tails": lambda rng, n: rng.standard_cauchy(n) ** 3,
    "counts": lambda rng, n: rng.poisson(3, n) - 2,
    "halves": lambda rng, n: rng.poisson(3, n) / 2,
    "constant": lambda rng, n: np.full(n, 0.1),
    "narrow band": lambda rng, n: -1e12 + rng.normal(size=n),
    "clusters": lambda rng, n: rng.choice([-9e5, 3, 4e7, 5e7], n) + rng.normal(size=n) / 1e4,
    "all magnitudes": lambda rng, n: rng.choice([-1, 1], n) * 10.0 ** rng.uniform(-323, 308, n),
    "specials": lambda rng, n: rng.choice([np.inf, -np.inf, np.nan, -0.0, 0, *rng.random(9)], n),
    "float32": lambda rng, n: rng.lognormal(size=n).astype(np.float32),
    "any int64": lambda rng, n: rng.integers(-(2**63), 2**63 - 1, n),
    "large uint64": lambda rng, n: rng.integers(2**64 - 9000, 2**64 - 1, n, np.uint64),
}


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(("groups", "knots"), [(1, None), (1, 400), (7, None), (900, 4)])
def test_a_result_does_not_depend_on_its_batch(shape, groups, knots):
    rng = np.random.default_rng(0)
    train, new = (
        pl.DataFrame({"g": np.arange(n) % groups, "x": SHAPES[shape](rng, n)})
        for n in (9000, 24_000)
    )
    new = pl.concat([train, new])
    table = RankTable.fit(train, by="g", knots=knots)
    small = pl.concat(table.apply(part) for part in new.gather_every(29).iter_slices(200))
    large = table.apply(new)
    assert large.gather_every(29).equals(small)
    assert pl.concat(table.apply(new[row]) for row in range(9000, 9020)).equals(large[9000:9020])
    in_order = new.with_columns(rank=large["x"]).drop_nans().sort("g", "x")
    assert in_order.select((pl.col("rank").diff().over("g") >= 0).all()).item()
    if knots is None:
        exact = train.select(pl.col("x").fill_nan(None) if shape == "specials" else "x", "g")
        expected = exact.select(pl.col("x").rank().over("g")).to_series()
        np.testing.assert_array_equal(large["x"][:9000], expected)


@pytest.mark.parametrize("shape", [shape for shape in SHAPES if "int64" not in shape])
def test_groups_of_unlike_scales_and_values_from_other_groups(shape):
    rng, groups = np.random.default_rng(0), np.arange(30_000) % 6
    scales, shifts = np.array([[1, 1e-9, -1, 0, 0.5, 1e-3], [0, 0, 5e6, 7, -1e3, 0]])[:, groups]
    with np.errstate(invalid="ignore"):
        train = pl.DataFrame({"g": groups, "x": SHAPES[shape](rng, 30_000) * scales + shifts})
    new = pl.concat([train, train.with_columns(g=rng.permutation(groups))])
    table = RankTable.fit(train, by="g", knots=300)
    small = pl.concat(table.apply(part) for part in new.gather_every(17).iter_slices(500))
    assert table.apply(new).gather_every(17).equals(small)


def naive_rank(train, value):
    knots = sorted(set(zip(map(Fraction, train), map(Fraction, rankdata(train)), strict=True)))
    value = min(max(Fraction(value), knots[0][0]), knots[-1][0])
    left, low = max(knot for knot in knots if knot[0] <= value)
    right, high = min(knot for knot in knots if knot[0] >= value)
    return float(low if left == right else low + (high - low) * (value - left) / (right - left))


finite = st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=1, max_size=20)


@given(finite, finite)
def test_any_floats_match_exact_arithmetic_and_never_fall(train, new):
    beside = np.nextafter(train, 0)
    new = np.sort(np.concatenate([new, train, beside]))
    result = RankTable.fit(train).apply(np.repeat(new, 20_000 // len(new)))[:: 20_000 // len(new)]
    assert result == pytest.approx([naive_rank(train, value) for value in new], rel=1e-13)
    assert result.tolist() == RankTable.fit(train).apply(new).tolist()
    assert (np.diff(result) >= 0).all()


def test_threads_and_chunks_keep_rows_and_columns_in_place():
    values = np.random.default_rng(0).normal(size=(140_000, 3))
    np.testing.assert_array_equal(RankTable.fit(values).apply(values), rankdata(values, axis=0))


@pytest.mark.parametrize("by", [None, "g"])
def test_few_rows_of_many_columns_give_the_same_bits(by):
    rng = np.random.default_rng(0)
    shapes = [shape for shape in SHAPES if "int64" not in shape] * 2
    train, new = (
        pl.DataFrame({str(at): SHAPES[s](rng, 60) for at, s in enumerate(shapes)}).with_columns(
            g=pl.int_range(60) % 3
        )
        for _ in range(2)
    )
    table = RankTable.fit(train, by=by, descending=True)
    whole = table.apply(new, "normal")
    for rows in 0, 1, 9:
        assert table.apply(new[:rows], "normal").equals(whole[:rows])
