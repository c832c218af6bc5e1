import numpy as np
import pandas as pd
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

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
