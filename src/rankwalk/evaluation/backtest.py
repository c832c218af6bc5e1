"""Compare methods on the user's own history, each against a plain average."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import polars as pl
from scipy.special import stdtrit

from rankwalk.errors import ConvergenceError, InputError, TooLargeError
from rankwalk.evaluation.features import PRIOR
from rankwalk.evaluation.metrics import METRICS, measure, turnover
from rankwalk.evaluation.outcomes import Outcomes
from rankwalk.evaluation.track_record import with_track_record
from rankwalk.evaluation.trials import AgainstHeldOut, AgainstTruth
from rankwalk.methods import Consensus, solve
from rankwalk.methods.positional import has_plain_mean
from rankwalk.methods.registry import NEED_PAIRS
from rankwalk.options import METHOD_NAMES, MethodName, Options
from rankwalk.progress import counting
from rankwalk.rankings import Rankings

NO_FEATURES = ", no features"
_QUICK_PAIRS = 20_000_000  # over all topics; beyond it, the pair methods must be asked for
_BY_GROUP = pl.Schema(
    {"group": str, "method": str, "spearman": float, "spread": float, "turnover": float}
    | {"cases": pl.UInt32}
)


@dataclass(frozen=True)
class Backtest:
    """The methods' accuracy; docs/backtests.md describes the columns."""

    summary: pl.DataFrame  # a row for each method, best first
    by_topic: pl.DataFrame
    by_group: pl.DataFrame  # empty unless the items have groups
    consensus: Consensus  # by the chosen method, each topic from earlier outcomes only
    notes: list[str]


def compare_methods(
    table: pl.DataFrame,
    truth: pl.DataFrame | None,
    options: Options,
    methods: Iterable[MethodName] | None = None,
    groups: pl.DataFrame | None = None,
) -> Backtest:
    """Score each method against the truth or, without one, against lists that it did not see.

    `table` has been through `prepare`. `groups` has `item`, `group` and maybe `topic`.
    """
    trial: AgainstTruth | AgainstHeldOut
    if truth is None:
        trial = AgainstHeldOut(table, options)
    else:
        trial = AgainstTruth(
            outcomes := Outcomes(table["topic"].unique(), truth, options.truth_delay)
        )
        table = table if "trust" in table else with_track_record(table, outcomes)
    chosen, has_features = _name(options), "prior" in table
    rankings = Rankings.from_table(table)
    consensus = solve(rankings, options)
    plain = Rankings.from_table(table.drop(PRIOR)) if has_features else rankings
    candidates = _candidates(options, methods, rankings)
    averages = ["mean"] if has_plain_mean(rankings.lists).all() else ["mean", "percentile"]
    unasked = set(averages) - candidates.keys()  # shown only as the baseline
    if unasked:
        candidates["percentile"] = replace(candidates["mean"], method="percentile")
    if has_features:
        candidates[chosen + NO_FEATURES] = options

    scored, grouped, notes = [], [_BY_GROUP.to_frame()], list(trial.notes)
    for name, candidate in counting(candidates.items(), "methods"):
        try:
            found = consensus if name == chosen else solve(plain, candidate)
            scores = trial.score(candidate, found, has_features and name == chosen)
        except (TooLargeError, ConvergenceError) as error:
            notes.append(f"{name} is left out: {error}")
            continue
        if scores.is_empty():
            raise InputError(trial.nothing_to_score)
        changes = turnover(found.ranking, options.top)
        scores = scores.join(changes, "topic", how="left", maintain_order="left")
        scored.append(scores.with_columns(method=pl.lit(name)))
        if groups is not None and truth is not None:
            by_group = _by_group(found.ranking, truth, groups, options.top)
            grouped.append(by_group.with_columns(method=pl.lit(name)).select(_BY_GROUP.names()))

    cases = pl.concat(scored)
    baseline = max(
        averages,
        key=lambda name: round(cases.filter(method=name).select(_mean("spearman")).item(), 9),
    )
    is_shown = ~pl.col("method").is_in(list(unasked - {baseline}))
    cases = cases.filter(is_shown)
    figures = map(_mean, (*METRICS, "turnover"))
    return Backtest(
        _summary(cases, baseline).with_columns(
            chosen=pl.col("method") == chosen, against=pl.lit(trial.against)
        ),
        cases.group_by("method", "topic", maintain_order=True).agg(figures),
        pl.concat(grouped).filter(is_shown).sort("group", -pl.col("spearman"), "method"),
        consensus,
        notes,
    )


def _candidates(
    options: Options, methods: Iterable[MethodName] | None, rankings: Rankings
) -> dict[str, Options]:
    if methods is None:
        is_large = (rankings.lists.items.sizes**2).sum() > _QUICK_PAIRS
        slow = NEED_PAIRS if is_large else ("kemeny",)
        methods = [method for method in METHOD_NAMES if method not in slow]
    others = [replace(options, method=method, weights=None) for method in ("mean", *methods)]
    unlearned = replace(options, weights="given")
    return {_name(each): each for each in (options, unlearned, *others)} | {_name(options): options}


def _name(options: Options) -> str:
    is_usual = options.learns == Options(options.method).learns
    return options.method if is_usual else f"{options.method}, {options.weights} weights"


def _by_group(
    ranking: pl.DataFrame, truth: pl.DataFrame, groups: pl.DataFrame, top: int
) -> pl.DataFrame:
    """The figures within each group of items, as if it had been ranked alone."""
    keys = [name for name in ("topic", "item") if name in groups]
    ranking = ranking.select("topic", "item", "rank").join(
        groups.select(*keys, pl.col("group").cast(pl.String)).drop_nulls(),
        keys,
        maintain_order="left",
    )
    rows = [_BY_GROUP.to_frame().drop("method")]
    for (group,), own in ranking.partition_by("group", as_dict=True).items():
        own = own.with_columns(pl.col("rank").rank("min").over("topic"))
        # The top and the bottom of a small group are its halves.
        size = min(top, max(own.height // own["topic"].n_unique() // 2, 1))
        scores = measure(own, truth, size).join(turnover(own, size), "topic", how="left")
        means = pl.mean("spearman", "spread", "turnover")
        rows.append(scores.select(pl.lit(group).alias("group"), means, cases=pl.len()))
    return pl.concat(rows).filter(pl.col("cases") > 0)


def _summary(cases: pl.DataFrame, baseline: str) -> pl.DataFrame:
    """Means, and a 95% interval on the gain in Spearman that allows for cases of one unit."""
    plain = cases.filter(method=baseline).select("case", baseline="spearman")
    cases = cases.join(plain, "case", maintain_order="left")
    cases = cases.with_columns(gain=pl.col("spearman") - pl.col("baseline"))
    share = pl.col("people") / pl.col("people").sum()
    errors = (
        cases.with_columns(miss=(share * (pl.col("gain") - _mean("gain"))).over("method"))
        .group_by("method", "unit", maintain_order=True)
        .agg(pl.sum("miss"))
        .group_by("method")
        .agg(freedom=pl.len() - 1, variance=pl.col("miss").var() * pl.len())
    )
    quantile = stdtrit(errors["freedom"].to_numpy() * 1.0, 0.975)
    reach = quantile * errors["variance"].to_numpy() ** 0.5
    errors = errors.select("method", pl.Series("reach", reach, nan_to_null=True))
    figures = (*METRICS, "turnover", "gain")
    means = cases.group_by("method").agg(*map(_mean, figures), cases=pl.len())
    gain, margin = pl.col("gain"), pl.col("reach")
    return (
        means.join(errors, "method")
        .with_columns(gain_low=gain - margin, gain_high=gain + margin)
        .select("method", *figures, "gain_low", "gain_high", "cases")
        .with_columns(
            verdict=pl.when(pl.col("method") == baseline).then(pl.lit("baseline"))
            .when(pl.col("gain_low") > 1e-9).then(pl.lit("better"))
            .when(pl.col("gain_high") < -1e-9).then(pl.lit("worse"))
            .otherwise(pl.lit("unclear"))
        )
        .sort(pl.col("spearman").round(12), "method", descending=[True, False])
    )  # fmt: skip


def _mean(column: str) -> pl.Expr:
    people = pl.col("people").filter(pl.col(column).is_not_null()).sum()
    return ((pl.col(column) * pl.col("people")).sum() / people).fill_nan(None)
