"""The library's front door: sources in, results out, without Prefect.

A source is a path, a folder, a list of paths, a polars, pandas or Arrow table, or
`{expert: [items, best first]}`. Settings are the fields of `Options` (docs/methods.md) and those
for reading files (docs/files.md).
"""

from collections.abc import Iterable
from dataclasses import dataclass, fields, replace
from typing import TYPE_CHECKING, Any

import polars as pl

from rankwalk.errors import InputError
from rankwalk.methods import Consensus, solve
from rankwalk.options import MethodName, Options, Weights
from rankwalk.rankings import Rankings
from rankwalk.readers import align_truth, read_rankings, read_truth, split_settings, truth_notes

if TYPE_CHECKING:
    from scipy.sparse import csr_array

    from rankwalk.evaluation.backtest import Backtest


@dataclass(frozen=True)
class Request:
    """What was read for a call, and how it is to be merged."""

    table: pl.DataFrame
    truth: pl.DataFrame | None
    options: Options
    notes: list[str]

    @classmethod
    def of(cls, source: Any, truth: Any = None, **settings: Any) -> "Request":
        own = {
            each.name: settings.pop(each.name) for each in fields(Options) if each.name in settings
        }
        options, (how, rules) = Options(**own), split_settings(**settings)
        reading = read_rankings(source, how, rules)
        if not reading.table["confidence"].max():
            raise InputError("every list has a confidence of 0, so there is nothing to merge")
        notes = list(reading.notes)
        if truth is not None:
            truth = align_truth(read_truth(truth), reading.table, rules)
            notes += truth_notes(truth, reading.table)
        return cls(reading.table, truth, options, notes)

    def with_record(self) -> "Request":
        """With each list's trust in the table, where there are outcomes to learn it from."""
        if self.truth is None:
            return self
        from rankwalk.evaluation.track_record import with_track_record

        return replace(self, table=with_track_record(self.table, self.truth, self.options))

    def solve(self, intervals: bool = False) -> Consensus:
        rankings = Rankings.from_table(self.table)
        consensus = replace(solve(rankings, self.options), remarks=tuple(self.notes))
        if not intervals:
            return consensus
        from rankwalk.evaluation.intervals import with_intervals

        return with_intervals(rankings, consensus, self.options.top)


def combine(
    source: Any,
    method: MethodName = "luce",
    weights: Weights | None = None,
    *,
    intervals: bool = False,
    truth: Any = None,
    **settings: Any,
) -> Consensus:
    """Merge rankings into one consensus for each topic.

    `intervals` adds a 90% range of ranks and the chance of being in the `top`. With a `truth`,
    learned weights also draw on the outcomes of earlier topics.
    """
    request = Request.of(source, truth, method=method, weights=weights, **settings)
    return request.with_record().solve(intervals)


def backtest(
    source: Any,
    truth: Any = None,
    *,
    methods: Iterable[MethodName] | None = None,
    **settings: Any,
) -> "Backtest":
    """Compare methods walk-forward against the truth or, without one, on held-out lists."""
    from rankwalk.evaluation.backtest import compare_methods

    request = Request.of(source, truth, **settings)
    found = compare_methods(request.table, request.truth, request.options, methods)
    return replace(found, notes=request.notes + found.notes)


def influence(source: Any, *, truth: Any = None, **settings: Any) -> pl.DataFrame:
    """For each topic and expert, how the `top` would change without that expert's list."""
    from rankwalk.evaluation.influence import influence

    request = Request.of(source, truth, **settings).with_record()
    return influence(request.table, request.solve(), request.options)


def similarity(source: Any, **settings: Any) -> pl.DataFrame:
    """How closely each pair of experts agrees, with near-identical lists flagged."""
    from rankwalk.evaluation.similarity import similarity

    return similarity(Request.of(source, **settings).table)


def transition_matrix(source: Any, **settings: Any) -> "tuple[csr_array[Any], list[str]]":
    """The steps of `walk` on one topic, and the items in the order of its rows and columns.

    A row sums to 1, or to 0 for an item that no list puts above another. The jumps are left out,
    as they would fill every cell.
    """
    from rankwalk.chain.pairs import transitions
    from rankwalk.methods.weights import weigh

    request = Request.of(source, method="walk", **settings).with_record()
    rankings = Rankings.from_table(request.table)
    if len(rankings.topics) > 1:
        raise InputError(f"a matrix is of one topic, and these lists have {len(rankings.topics):,}")
    return transitions(
        rankings.lists, weigh(rankings, request.options)[0]
    ), rankings.items.to_list()
