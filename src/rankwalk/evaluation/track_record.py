"""Whom to trust, from the outcomes of earlier topics.

The truths are regressed on the experts' lists, with weights that cannot be negative and that are
drawn toward the average (ridge regression). Experts who echo each other share one weight.

A *picker* is an expert whose choice of items has told more about the outcomes than their order,
for better or worse. A picker's lists are judged, and then used, as top-k lists.
"""

import numpy as np
import polars as pl

from rankwalk.chain.arrays import Floats, Ints, Mask, ratio
from rankwalk.evaluation.columns import with_defaults
from rankwalk.evaluation.outcomes import Outcomes
from rankwalk.evaluation.views import Views
from rankwalk.rankings import RECORD, Rankings

MAX_EXPERTS = 500  # with a record of their own; any others count as average
RIDGE = 2.0  # the draw toward equal weights, as so many items' worth of the plain mean's variance
PICKER_Z = 3.0  # standard errors; chance passes it for one expert in 370
_EXPERT = ["topic", "expert"]
_MEAN, _OUTCOME, _ONE = -3, -2, -1  # the columns that follow the experts' in the sums of products


def with_track_record(
    table: pl.DataFrame, outcomes: Outcomes, past: pl.DataFrame | None = None
) -> pl.DataFrame:
    """The long table with each expert's `trust` and its `certainty`, where there is a record.

    The record is earned by the lists of `past`, by default those of the table.
    """
    table = table.drop(RECORD, strict=False)
    history = _History(table if past is None else past, outcomes)
    panels = table.filter(pl.col("confidence") > 0).select(_EXPERT).unique()
    if panels.is_empty():
        return table
    panels = panels.select(
        *_EXPERT,
        turn=pl.col("topic").replace_strict(outcomes.number, return_dtype=pl.Int64),
        number=history.number_of(panels["expert"]),
    ).sort("turn", "expert")
    turn, number = panels["turn"].to_numpy(), panels["number"].to_numpy()
    picks = history.is_picker[turn, number]
    column = np.where(picks, history.picker_column[number], number)
    record, starts = np.full((len(turn), 2), np.nan), np.searchsorted(turn, range(turn[-1] + 2))
    sums = outcomes.sums_before(history.products, np.zeros((history.width, history.width)))
    for start, stop, products in zip(starts, starts[1:], sums, strict=False):
        if start < stop:
            record[start:stop] = _trust(products, column[start:stop])
    # Rounded, so that a topic is not solved again for a change in the last bit.
    found = pl.DataFrame(record.round(6), RECORD, orient="row").fill_nan(None)
    found = panels.select(_EXPERT).hstack(found).with_columns(picks=picks)
    table = table.join(found, _EXPERT, how="left", maintain_order="left")
    if picks.any():
        as_top_k = pl.col("picks").fill_null(False) & pl.col("open")
        table = with_defaults(table).with_columns(
            inferred=pl.col("inferred") | as_top_k,
            unlisted=pl.when(as_top_k).then(pl.lit("last")).otherwise("unlisted"),
        )
    return table.drop("picks")


def expert_records(table: pl.DataFrame, truth: pl.DataFrame) -> pl.DataFrame:
    """For each expert: on how many topics the outcome is known, and the mean Spearman with it.

    A top-k list ties what it leaves out below the rest. A pair is right (1) or wrong (-1).
    """
    table = with_defaults(table)
    is_picker = pl.col("open") & (pl.col("open") & pl.col("inferred")).any().over("expert")
    is_top_k = (pl.col("unlisted") == "last") | is_picker
    said, true, size = pl.col("said"), pl.col("true"), pl.col("size")
    known = table.select("topic", "item").unique().join(truth, ["topic", "item"])
    known = known.with_columns(
        true=pl.col("value").rank().over("topic"), size=pl.len().over("topic")
    )
    known = known.with_columns(true=true - (size + 1) / 2)
    known = known.with_columns(squares=(true**2).sum().over("topic"))
    # Places are counted up from the tie of the items left out, which thus adds nothing to a sum.
    height = (pl.len() + size + 1) / 2 - pl.col("rank").rank()
    spread = (said**2).sum() - said.sum() ** 2 / size.first()
    of_top_k = said.dot(true) / (spread * pl.col("squares").first()).sqrt()
    lists = (
        table.with_columns(is_top_k=is_top_k)
        .join(known, ["topic", "item"])
        .with_columns(said=height.over(*_EXPERT, "list"))
        .group_by(*_EXPERT, "list")
        .agg(
            placed=pl.when(pl.first("is_top_k")).then(size.first()).otherwise(pl.len()),
            spearman=pl.when(pl.first("is_top_k"))
            .then(of_top_k)
            .otherwise(pl.corr(said, true, method="spearman")),
        )
    )
    return (
        lists.filter(pl.col("spearman").is_finite())
        .group_by(_EXPERT)
        .agg(pl.mean("spearman"), pl.sum("placed"))
        .filter(pl.col("placed") >= 3)
        .group_by("expert")
        .agg(pl.mean("spearman").round(12), topics=pl.len().cast(pl.Int64))
        .sort("spearman", "expert", descending=[True, False])
    )


class _History:
    """The past lists of the regular experts. Number -1 stands for all other experts."""

    def __init__(self, past: pl.DataFrame, outcomes: Outcomes) -> None:
        past = past.filter(pl.col("topic").is_in(outcomes.truth["topic"].unique().implode()))
        self._rankings = rankings = Rankings.from_table(past)
        self._outcomes, self._views = outcomes, Views(rankings, outcomes)
        turns = [outcomes.number[topic] for topic in rankings.topics]
        self._topic = {turn: at for at, turn in enumerate(turns) if self._views.has_outcome[at]}
        seen = rankings.experts["expert"].value_counts(name="topics")
        seen = seen.sort("topics", "expert", descending=[True, False])
        self._regulars = seen["expert"].head(MAX_EXPERTS)
        self._number = self.number_of(rankings.experts["expert"]).to_numpy()
        self._is_open = self._open_lists(past)
        self.is_picker = self._pickers()  # by topic and number
        ever = self.is_picker.any(axis=0)
        self.picker_column = np.where(ever, len(self._regulars) + np.cumsum(ever) - 1, -1)
        self.width = len(self._regulars) + int(ever.sum()) + 3

    def number_of(self, experts: pl.Series) -> pl.Series:
        numbers = experts.cast(pl.Enum(self._regulars), strict=False).to_physical()
        return numbers.cast(pl.Int64).fill_null(-1)

    def products(self, turn: int) -> Floats | None:
        """One topic's sums of products of the views, the plain mean, the outcome and 1."""
        if (topic := self._topic.get(turn)) is None:
            return None
        roster = self._roster(topic)
        (views, outcome), number = self._views.of(topic), self._number[roster]
        columns, where = [views[:, number >= 0]], [number[number >= 0]]
        if (picks := self.picker_column[number] >= 0).any():
            as_top_k = np.where(self._is_open[roster], self._views.of(topic, True)[0], views)
            columns.append(as_top_k[:, picks])
            where.append(self.picker_column[number[picks]])
        terms = np.column_stack([*columns, views.sum(axis=1), outcome, np.ones(len(outcome))])
        cells, products = (
            np.concatenate([*where, [_MEAN, _OUTCOME, _ONE]]),
            np.zeros(2 * [self.width]),
        )
        products[cells[:, None], cells] = terms.T @ terms
        return products

    def _roster(self, topic: int) -> slice:
        return self._rankings.lists.rosters.span(slice(topic, topic + 1))

    def _open_lists(self, past: pl.DataFrame) -> Mask:
        experts = self._rankings.experts.select(_EXPERT)
        opened = with_defaults(past).filter("open").select(*_EXPERT, is_open=True).unique()
        found = experts.join(opened, _EXPERT, how="left", maintain_order="left")["is_open"]
        is_open: Mask = found.is_not_null().to_numpy() & (self._rankings.lists.experts.sizes == 1)
        return is_open

    def _pickers(self) -> Mask:
        outcomes, size = self._outcomes, len(self._regulars) + 1
        if not self._is_open.any():
            return np.zeros((len(outcomes.topics), size), dtype=bool)
        choice, order = (hits[self._rankings.lists.experts.starts] for hits in self._views.hits())
        counts = self._is_open & ~np.isnan(choice) & (self._number >= 0)
        choice = np.nan_to_num(choice)
        terms = counts * np.stack([counts, choice, choice**2, order])
        firsts = set(np.unique(outcomes.label, return_index=True)[1].tolist())

        def of_topic(turn: int) -> Floats | None:
            """An outcome that several topics share is one observation."""
            if turn not in firsts or (topic := self._topic.get(turn)) is None:
                return None
            own, roster = np.zeros((4, size)), self._roster(topic)
            own[:, self._number[roster]] = terms[:, roster]
            return own

        sums = np.stack(list(outcomes.sums_before(of_topic, np.zeros((4, size)))), axis=1)
        lists, chosen, squares, ordered = sums
        # Experts who each cover one tier choose far from evenly, but up or down by turns.
        scatter = (squares - ratio(chosen**2, lists)).sum(axis=1)
        variance = np.maximum(ratio(scatter, np.maximum(lists - 1, 0).sum(axis=1)), 1)
        is_clear = chosen**2 > PICKER_Z**2 * variance[:, None] * lists
        is_picker: Mask = is_clear & (lists >= 2) & (np.abs(chosen) > np.abs(ordered))
        return is_picker


def _trust(products: Floats, column: Ints) -> Floats:
    """A panel's weights, averaging 1, and their certainty. A newcomer is average."""
    from scipy.linalg import cholesky, solve_triangular
    from scipy.optimize import nnls

    known = (column >= 0) & (products.diagonal()[column] > 1e-12)
    mean_square, column = products[_MEAN, _MEAN], column[known]
    if mean_square <= 1e-12 or not known.any():
        return np.full((len(known), 2), np.nan)
    slope = max(products[_MEAN, _OUTCOME] / mean_square, 0)
    own = products[column[:, None], column]
    system = own + RIDGE * mean_square / products[_ONE, _ONE] * np.eye(len(column))
    unexplained = products[column, _OUTCOME] - slope * products[column, _MEAN]
    factor = cholesky(system, check_finite=False)
    target = solve_triangular(factor, unexplained, trans="T", check_finite=False)
    weight = nnls(factor, target + slope * factor.sum(axis=1))[0]
    record = np.tile([1.0, 0.0], (len(known), 1))
    record[known, 0] = weight / weight.mean() if weight.any() else 1
    record[known, 1] = own.diagonal() / system.diagonal()
    return record
