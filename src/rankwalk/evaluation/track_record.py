"""Whom to trust, from the outcomes of earlier topics.

The truths are regressed on the experts' lists, with weights that cannot be negative and that are
drawn toward the average (ridge regression). Experts who echo each other share one weight.
"""

import numpy as np
import polars as pl
from scipy.special import ndtri

from rankwalk.chain.arrays import Floats, Ints, Mask, Segments, ratio
from rankwalk.errors import InputError
from rankwalk.methods.agreement import normal_scores
from rankwalk.options import Options
from rankwalk.rankings import RECORD, Rankings
from rankwalk.topics import order_is_ambiguous

MAX_EXPERTS = 500  # with a record of their own; any others count as average
MAX_CELLS = 2_000_000  # items x lists of one topic that are learned from
RIDGE = 2.0  # the draw toward equal weights, as so many items' worth of the plain mean's variance


def with_track_record(table: pl.DataFrame, truth: pl.DataFrame, options: Options) -> pl.DataFrame:
    """The long table with each list's `trust` and its `certainty`, where there is a record."""
    table = table.drop(RECORD, strict=False)
    if not options.learns:
        return table
    rankings = Rankings.from_table(table)
    if order_is_ambiguous(rankings.topics):
        raise InputError(
            "the topics' dates can be read day first or month first, so it is unclear which "
            "outcomes came earlier; write them as 2027-01-31"
        )
    record = pl.DataFrame(_walk_forward(rankings, truth, options.truth_delay), RECORD, orient="row")
    # Rounded, so that a topic is not solved again for a change in the last bit.
    record = rankings.experts.select("topic", "expert").hstack(record.fill_nan(None))
    record = record.with_columns(pl.col(RECORD).round(6))
    return table.join(record, ["topic", "expert"], how="left", maintain_order="left")


def expert_records(table: pl.DataFrame, truth: pl.DataFrame) -> pl.DataFrame:
    """For each expert: on how many topics the outcome is known, and the mean Spearman with it."""
    return (
        table.join(truth, ["topic", "item"])
        .group_by("topic", "expert")
        .agg(pl.len(), spearman=-pl.corr("rank", "value", method="spearman"))
        .filter(pl.col("len") >= 3, pl.col("spearman").is_not_nan())
        .group_by("expert")
        .agg(pl.mean("spearman").round(12), topics=pl.len().cast(pl.Int64))
        .sort("spearman", "expert", descending=[True, False])
    )


def _walk_forward(rankings: Rankings, truth: pl.DataFrame, delay: int) -> Floats:
    lists, number = rankings.lists, _regulars(rankings)
    views, history = _Views(rankings, truth), _History(number.max(initial=-1) + 1)
    record = np.full((len(number), 2), np.nan)
    for topic in range(delay + 1, len(rankings.topics)):
        earlier = topic - delay - 1
        if views.has_outcome[earlier]:
            history.add(number[lists.panels.span(slice(earlier, earlier + 1))], *views.of(earlier))
        panel = lists.panels.span(slice(topic, topic + 1))
        known = history.knows(number[panel])
        if known.any():
            record[panel] = 1, 0
            record[panel][known] = history.trust(number[panel][known])
    return record


def _regulars(rankings: Rankings) -> Ints:
    """A number for each list's expert, or -1 for one whose record would never be used."""
    experts = rankings.experts.select("expert")
    regulars = experts.group_by("expert").len().filter(pl.col("len") > 1)
    regulars = regulars.sort("len", "expert", descending=[True, False]).head(MAX_EXPERTS)
    numbered = experts.join(regulars.with_row_index(), "expert", how="left", maintain_order="left")
    return numbered["index"].cast(pl.Int64).fill_null(-1).to_numpy()


class _Views:
    """Each topic as a regression: the lists' normal scores, whose rows sum to the plain mean."""

    def __init__(self, rankings: Rankings, truth: pl.DataFrame) -> None:
        self._lists = lists = rankings.lists
        items = pl.DataFrame({"topic": rankings.topics.gather(lists.items.owner)})
        items = items.with_columns(item=rankings.items)
        items = items.join(truth, ["topic", "item"], how="left", maintain_order="left")
        value = pl.col("value")
        share = items.select(((value.rank() - 0.5) / value.count()).over("topic")).to_series()
        self._outcome: Floats = ndtri(share.to_numpy())
        is_known = share.is_not_null().to_numpy()
        varies = lists.items.max(np.abs(np.nan_to_num(self._outcome))) > 0
        self.has_outcome = varies & (lists.items.sum(is_known) >= 3)
        self._coverage = lists.support(np.ones(len(lists.rows)))
        self._height, self._rest = np.empty(len(lists.item)), np.zeros(len(lists.rows))
        for part in lists.parts:
            height, named = normal_scores(part), part.slot < lists.n_items
            height -= part.lists.spread(part.lists.mean(height, part.size))
            self._height[lists.rows.elements(part.ids)] = height[named]
            self._rest[part.ids] = part.lists.sum(height * ~named)
        self._rows = Segments(lists.panels.sum(lists.rows.sizes).astype(np.intp))

    def of(self, topic: int) -> tuple[Floats, Floats]:
        lists, run = self._lists, slice(topic, topic + 1)
        items, panel, rows = lists.items.span(run), lists.panels.span(run), self._rows.span(run)
        outcome, rest = self._outcome[items], self._rest[panel]
        known = np.argsort(outcome)[: np.count_nonzero(~np.isnan(outcome))]
        known = known[:: 1 + len(known) * len(rest) // MAX_CELLS]
        line = np.full(len(outcome), -1)  # the last line takes the items that are not learned from
        line[known] = np.arange(len(known))
        views = np.tile(rest, (len(known) + 1, 1))
        column = lists.rows.owner[rows] - panel.start
        views[line[lists.item[rows] - items.start], column] = self._height[rows]
        views = views[:-1] / self._coverage[items][known, None]
        return views - views.mean(axis=0), outcome[known] - outcome[known].mean()


class _History:
    """The sums of products of the regular experts' views, the plain mean and the outcomes."""

    def __init__(self, experts: int) -> None:
        self._products, self._items = np.zeros((experts + 2, experts + 2)), 0

    def add(self, number: Ints, views: Floats, outcome: Floats) -> None:
        columns = np.column_stack([views[:, number >= 0], views.sum(axis=1), outcome])
        where = np.append(number[number >= 0], [-2, -1])
        self._products[where[:, None], where] += columns.T @ columns
        self._items += len(outcome)

    def knows(self, number: Ints) -> Mask:
        is_seen = self._products.diagonal() > 1e-12
        known: Mask = (number >= 0) & is_seen[number] & is_seen[-2]
        return known

    def trust(self, number: Ints) -> Floats:
        """These experts' weights, averaging 1, and their certainty. Absent experts stay average."""
        from scipy.optimize import nnls

        mean_square, mean_hit = self._products[-2, -2:]
        slope = max(mean_hit / mean_square, 0)
        ridge = RIDGE * mean_square / self._items
        own = self._products[number[:, None], number]
        system = own + ridge * np.eye(len(number))
        unexplained = self._products[number, -1] - slope * self._products[number, -2]
        factor = np.linalg.cholesky(system)
        weight = nnls(factor.T, np.linalg.solve(factor, unexplained) + slope * factor.sum(axis=0))[
            0
        ]
        trust = ratio(weight, weight.mean()) if weight.any() else np.ones(len(number))
        return np.column_stack([trust, own.diagonal() / system.diagonal()])
