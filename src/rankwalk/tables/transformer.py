"""Rank tables as a scikit-learn transformer. Needs the extra `rankwalk[sklearn]`."""

from typing import Any, Self

import numpy as np
import polars as pl
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils.validation import _check_sample_weight, check_is_fitted, validate_data

from rankwalk.tables.numbers import Array
from rankwalk.tables.recipe import Output, check_choice
from rankwalk.tables.table import RankTable


class RankTransformer(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Replace each feature by its rank among the training values. `table_` is the fitted table."""

    def __init__(
        self,
        *,
        output: Output = "uniform",
        knots: int | None = None,
        max_error: float | None = None,
        descending: bool = False,
    ) -> None:
        self.output = output
        self.knots = knots
        self.max_error = max_error
        self.descending = descending

    def fit(self, X: Any, y: object = None, sample_weight: Any = None) -> Self:
        check_choice("output", self.output, Output)
        values = validate_data(self, X, ensure_all_finite=False)
        width, weight = values.shape[1], None
        if sample_weight is not None:
            weights = _check_sample_weight(sample_weight, values, dtype=np.float64)
            values, weight = (
                pl.DataFrame({str(at): c for at, c in enumerate([*values.T, weights])}),
                width,
            )
        self.table_ = RankTable.fit(
            values,
            columns=range(width),
            knots=self.knots,
            descending=self.descending,
            max_error=self.max_error,
            weight=weight,
        )
        return self

    def transform(self, X: Any) -> Array:
        check_is_fitted(self)
        values: Array = validate_data(self, X, ensure_all_finite=False, reset=False)
        return self.table_.apply(values, self.output)

    def inverse_transform(self, X: Any) -> Array:
        check_is_fitted(self)
        return self.table_.inverse(np.asarray(X, float), self.output)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags
