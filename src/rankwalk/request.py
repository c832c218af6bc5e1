"""The way from a call's arguments to a consensus, which the functions and commands share."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields, replace
from typing import TYPE_CHECKING, Any

import polars as pl

from rankwalk.errors import InputError
from rankwalk.methods import Consensus, solve
from rankwalk.methods.absence import settled
from rankwalk.options import MethodName, Options
from rankwalk.rankings import Rankings
from rankwalk.readers import read_rankings, split_settings

if TYPE_CHECKING:
    from rankwalk.evaluation.backtest import Backtest

_OPTIONS = {each.name for each in fields(Options)}


@dataclass(frozen=True)
class Request:
    """What was read for a call, and how it is to be merged."""

    table: pl.DataFrame
    truth: pl.DataFrame | None
    options: Options
    notes: list[str]
    features: pl.DataFrame | None = None
    groups: pl.DataFrame | None = None
    is_prepared: bool = False

    @classmethod
    def of(
        cls,
        source: Any,
        truth: Any = None,
        *,
        features: Any = None,
        groups: Any = None,
        truth_reading: Mapping[str, Any] | None = None,
        **settings: Any,
    ) -> "Request":
        """Read the inputs. `settings` are the fields of `Options` and the settings for reading."""
        options = Options(**{name: settings.pop(name) for name in _OPTIONS & settings.keys()})
        how, rules = split_settings(**settings)
        found = read_rankings(source, how, rules, truth, split_settings(**truth_reading or {})[0])
        if not found.table["confidence"].max():
            raise InputError("every list has a confidence of 0, so there is nothing to merge")
        if options.unranked and features is None:
            raise InputError("unranked items are placed by their features; give `features`")
        if features is not None or groups is not None:
            from rankwalk.item_tables import read_features, read_groups

            features = None if features is None else read_features(features, found.table, rules)
            groups = None if groups is None else read_groups(groups, found.table, rules)
        return cls(found.table, found.truth, options, list(found.notes), features, groups)

    def prepared(self) -> "Request":
        """With `unlisted` settled, and with what the truth and the features teach, in the table."""
        if self.is_prepared:
            return self
        from rankwalk.evaluation.preparation import prepare
        from rankwalk.topics import order_is_ambiguous

        if self.truth is not None and order_is_ambiguous(self.table["topic"].unique()):
            raise InputError(
                "the topics' dates can be read day first or month first, so it is unclear which "
                "outcomes came earlier; write them as 2027-01-31"
            )
        table = prepare(self.table, self.truth, self.options, features=self.features)
        return replace(self, table=table, is_prepared=True)

    def rankings(self) -> Rankings:
        if self.is_prepared or self.truth is not None or self.features is not None:
            return Rankings.from_table(self.prepared().table)
        return settled(Rankings.from_table(self.table))  # the same, with the table coded once

    def solve(self, intervals: bool = False) -> Consensus:
        request = self.prepared() if self.options.unranked else self
        rankings = request.rankings()
        consensus = solve(rankings, self.options).with_remarks(self.notes)
        if intervals:
            from rankwalk.evaluation.intervals import with_intervals

            consensus = with_intervals(rankings, consensus, self.options.top)
        if self.options.unranked:
            from rankwalk.evaluation.unranked import with_unranked

            consensus = with_unranked(consensus, request.table, self.features, self.options)
        return consensus

    def backtest(self, methods: Iterable[MethodName] | None = None) -> "Backtest":
        from rankwalk.evaluation.backtest import compare_methods

        table = self.prepared().table
        found = compare_methods(table, self.truth, self.options, methods, self.groups)
        return replace(found, notes=self.notes + found.notes)
