import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

from rankwalk import InputError
from rankwalk.tables.transformer import RankTransformer


def test_scikit_learns_own_checks():
    results = check_estimator(RankTransformer(), on_skip=None)
    assert sum(result["status"] == "passed" for result in results) > 40


def test_in_a_pipeline():
    frame = pd.DataFrame({"size": np.exp(np.arange(50.0))})
    model = make_pipeline(RankTransformer(output="rank"), LinearRegression())
    model.set_output(transform="pandas").fit(frame, np.arange(50))
    assert model.score(frame, np.arange(50)) > 0.999999
    assert model[0].transform(frame)["size"].tolist() == list(range(1, 51))
    assert model[0].inverse_transform([[1]]).tolist() == [[1]]


@pytest.mark.parametrize("make", [pd.DataFrame, pl.DataFrame])
def test_columns_go_by_name_or_by_position(make):
    frame = make({"f0": [1, 2], "f1": [1, 2]})
    for descending in ["f1"], "f1", [1]:
        transformer = RankTransformer(output="rank", descending=descending)
        assert transformer.fit_transform(frame).tolist() == [[1, 2], [2, 1]]
    assert transformer.table_.columns == ("f0", "f1")
    with pytest.raises(InputError, match="'f2', which is not a ranked column"):
        RankTransformer(descending=["f2"]).fit(frame)


@pytest.mark.parametrize("make", [pd.DataFrame, pl.DataFrame])
def test_by_group_in_a_pipeline(make):
    frame = make({"sector": ["oil", "art", "oil", "art"], "size": [1, 10, 2, 20]})
    model = make_pipeline(RankTransformer(by="sector", unseen="pooled"), LinearRegression())
    model.set_output(transform="pandas").fit(frame, [0, 0, 1, 1])
    assert model.score(frame, [0, 0, 1, 1]) == pytest.approx(1)
    new = make({"sector": ["art", "toys"], "size": [10, 10]})
    assert model[0].transform(new).to_dict("list") == {"size": [0.25, 0.625]}


def test_groups_in_an_array_or_an_index():
    array = np.array([[7, 1], [8, 10], [7, 2]])
    frame = pd.DataFrame(array, columns=["g", "x"]).set_index("g")
    for data, by in (array, 0), (frame, "g"):
        assert RankTransformer(output="rank", by=by).fit_transform(data).tolist() == [[1], [1], [2]]
