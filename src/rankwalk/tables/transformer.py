"""Rank tables as a scikit-learn transformer. Needs the extra `rankwalk[sklearn]`."""

from typing import Any, Self

import numpy as np
import polars as pl
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils import _safe_indexing
from sklearn.utils.validation import (
    _check_sample_weight,
    check_array,
    check_is_fitted,
    validate_data,
)

from rankwalk.errors import InputError
from rankwalk.tables.frames import open_frame
from rankwalk.tables.numbers import Array
from rankwalk.tables.recipe import Labels, Output, Unseen, check_choice, directions, names
from rankwalk.tables.table import RankTable


class RankTransformer(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Replace each feature by its rank among the training values.

    The parameters are those of `RankTable.fit` and `RankTable.apply`. Columns go by name or by
    position. Those in `by` choose each row's table and are left out of the result. `table_` is
    the fitted table.

    Example:
        >>> frame = pl.DataFrame({"sector": ["oil", "oil", "art"], "debt": [1, 9, 5]})
        >>> RankTransformer(by="sector", descending=["debt"]).fit_transform(frame).tolist()
        [[0.75], [0.25], [0.5]]
    """

    def __init__(
        self,
        *,
        output: Output = "uniform",
        knots: int | None = None,
        max_error: float | None = None,
        descending: bool | Labels = False,
        by: Labels | None = None,
        unseen: Unseen = "error",
    ) -> None:
        self.output = output
        self.knots = knots
        self.max_error = max_error
        self.descending = descending
        self.by = by
        self.unseen = unseen

    def fit(self, X: Any, y: object = None, sample_weight: Any = None) -> Self:
        check_choice("output", self.output, Output)
        values, keys = self._split(X, reset=True)
        features, weight = [self._inputs[place] for place in self._features], None
        columns = dict(zip(features, values.T, strict=True)) | keys
        if sample_weight is not None:
            weight = max(columns, key=len) + " weight"  # longer than any name in use
            columns[weight] = _check_sample_weight(sample_weight, values, dtype=np.float64)
        descending = directions(self.descending)
        self.table_ = RankTable.fit(
            pl.DataFrame(columns),
            features,
            list(keys),
            self.knots,
            descending if isinstance(descending, bool) else self._named(descending),
            max_error=self.max_error,
            weight=weight,
            unseen=self.unseen,
        )
        return self

    def transform(self, X: Any) -> Array:
        check_is_fitted(self)
        values, keys = self._split(X, reset=False)
        if not keys:
            return self.table_.apply(values, self.output)
        frame = pl.DataFrame(dict(zip(self.table_.columns, values.T, strict=True)) | keys)
        return self.table_.apply(frame, self.output)[:, : values.shape[1]].to_numpy()

    def inverse_transform(self, X: Any) -> Array:
        check_is_fitted(self)
        if self.table_.recipe.keys:
            raise InputError(
                "the result has no groups to go back by; call table_.inverse with them"
            )
        return self.table_.inverse(np.asarray(X, float), self.output)

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        found: Array = super().get_feature_names_out(input_features)[self._features]
        return found

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    @property
    def _inputs(self) -> list[str]:
        return list(map(str, getattr(self, "feature_names_in_", range(self.n_features_in_))))

    @property
    def _features(self) -> list[int]:
        keys = self._named(self.by)
        return [place for place, name in enumerate(self._inputs) if name not in keys]

    def _named(self, labels: Labels | None) -> list[str]:
        by_position = {str(place): name for place, name in enumerate(self._inputs)}
        by_name = {name: name for name in self._inputs}
        return [(by_position | by_name).get(label, label) for label in names(labels)]

    def _split(self, X: Any, reset: bool) -> tuple[Array, dict[str, Any]]:
        """The features as an array, and the columns of the keys."""
        if not names(self.by):
            return validate_data(self, X, ensure_all_finite=False, reset=reset), {}
        validate_data(self, X, skip_check_array=True, reset=reset)
        frame, keys = open_frame(X, self._inputs), self._named(self.by)
        frame.require(keys)
        features = _safe_indexing(frame.data, self._features, axis=1)
        return check_array(features, ensure_all_finite=False), {k: frame.column(k) for k in keys}
