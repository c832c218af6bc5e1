"""Compare methods on the user's own history, each against the plain average."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import polars as pl
from scipy.special import stdtrit

from rankwalk.errors import ConvergenceError, InputError, TooLargeError
from rankwalk.evaluation.metrics import METRICS
from rankwalk.evaluation.track_record import with_track_record
from rankwalk.evaluation.trials import HeldOutLists, Outcomes
from rankwalk.methods import Consensus, solve
from rankwalk.methods.registry import NEED_PAIRS
from rankwalk.options import METHOD_NAMES, MethodName, Options
from rankwalk.rankings import RECORD, Rankings

BASELINE: MethodName = "mean"
_QUICK_PAIRS = 20_000_000  # over all topics; beyond it, the pair methods must be asked for


@dataclass(frozen=True)
class Backtest:
    """The methods' accuracy; docs/methods.md describes the columns."""

    summary: pl.DataFrame  # a row for each method, best first
    by_topic: pl.DataFrame
    consensus: Consensus  # by the chosen method, each topic from earlier outcomes only
    notes: list[str]


def compare_methods(
    table: pl.DataFrame,
    truth: pl.DataFrame | None,
    options: Options,
    methods: Iterable[MethodName] | None = None,
) -> Backtest:
    """Score each method against the truth or, without one, against lists that it did not see."""
    table = table.drop(RECORD, strict=False)
    if truth is not None:
        table = with_track_record(table, truth, replace(options, weights="learned"))
    rankings = Rankings.from_table(table)
    consensus = solve(rankings, options)
    trial = Outcomes(rankings, truth, options) if truth is not None else HeldOutLists(table)
    scored, notes = [], list(trial.notes)
    for name, candidate in _candidates(options, methods, rankings).items():
        try:
            scores = trial.score(candidate, consensus if name == _name(options) else None)
        except (TooLargeError, ConvergenceError) as error:
            notes.append(f"{name} is left out: {error}")
            continue
        if scores.is_empty():
            raise InputError(trial.nothing_to_score)
        scored.append(scores.with_columns(method=pl.lit(name)))
    cases = pl.concat(scored)
    by_topic = cases.group_by("method", "topic", maintain_order=True).agg(map(_mean, METRICS))
    summary = _summary(cases).with_columns(
        chosen=pl.col("method") == _name(options), against=pl.lit(trial.against)
    )
    return Backtest(summary, by_topic, consensus, notes)


def _candidates(
    options: Options, methods: Iterable[MethodName] | None, rankings: Rankings
) -> dict[str, Options]:
    if methods is None:
        is_large = (rankings.lists.items.sizes**2).sum() > _QUICK_PAIRS
        slow = NEED_PAIRS if is_large else ("kemeny",)
        methods = [method for method in METHOD_NAMES if method not in slow]
    others = [replace(options, method=method, weights=None) for method in (BASELINE, *methods)]
    unlearned = replace(options, weights="given")
    return {_name(each): each for each in (options, unlearned, *others)}


def _name(options: Options) -> str:
    is_usual = options.learns == Options(options.method).learns
    return options.method if is_usual else f"{options.method}, {options.weights} weights"


def _summary(cases: pl.DataFrame) -> pl.DataFrame:
    """Means, and a 95% interval on the gain in Spearman that allows for cases of one unit."""
    baseline = cases.filter(method=BASELINE).select("case", baseline="spearman")
    cases = cases.join(baseline, "case", maintain_order="left")
    cases = cases.with_columns(gain=pl.col("spearman") - pl.col("baseline"))
    share = pl.col("people") / pl.col("people").sum()
    errors = (
        cases.with_columns(miss=(share * (pl.col("gain") - _mean("gain"))).over("method"))
        .group_by("method", "unit", maintain_order=True)
        .agg(pl.sum("miss"))
        .group_by("method")
        .agg(freedom=pl.len() - 1, variance=pl.col("miss").var() * pl.len())
    )
    reach = (
        stdtrit(errors["freedom"].to_numpy() * 1.0, 0.975) * errors["variance"].to_numpy() ** 0.5
    )
    errors = errors.select("method", pl.Series("reach", reach, nan_to_null=True))
    means = cases.group_by("method").agg(*map(_mean, (*METRICS, "gain")), cases=pl.len())
    gain, margin = pl.col("gain"), pl.col("reach")
    return (
        means.join(errors, "method")
        .with_columns(gain_low=gain - margin, gain_high=gain + margin)
        .select("method", *METRICS, gain, "gain_low", "gain_high", "cases")
        .with_columns(
            verdict=pl.when(pl.col("method") == BASELINE).then(pl.lit("baseline"))
            .when(pl.col("gain_low") > 1e-9).then(pl.lit("better"))
            .when(pl.col("gain_high") < -1e-9).then(pl.lit("worse"))
            .otherwise(pl.lit("unclear"))
        )
        .sort(pl.col("spearman").round(12), "method", descending=[True, False])
    )  # fmt: skip


def _mean(column: str) -> pl.Expr:
    return pl.col(column).dot("people") / pl.col("people").sum()
