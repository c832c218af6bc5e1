"""What a backtest scores a method against: outcomes, or lists that the method did not see."""

import polars as pl

from rankwalk.evaluation.columns import with_defaults
from rankwalk.evaluation.features import PART, PRIOR, with_prior
from rankwalk.evaluation.metrics import measure
from rankwalk.evaluation.outcomes import Outcomes
from rankwalk.methods import Consensus, solve
from rankwalk.options import Options
from rankwalk.rankings import Rankings

FOLDS = 5
_LIST = ["topic", "expert", "list"]


class AgainstTruth:
    """Each topic against its truth. Topics that share an outcome are one unit of evidence."""

    against = "truth"
    nothing_to_score = (
        "no topic has 3 ranked items with a truth that tells them apart; "
        "check that the truth spells topics and items as the lists do"
    )

    def __init__(self, outcomes: Outcomes) -> None:
        self._truth = outcomes.truth
        units = pl.DataFrame({"topic": outcomes.topics, "unit": outcomes.label})
        self._units = units.with_columns(people=1)
        shared = units["unit"].is_duplicated().sum()
        self.notes = [
            f"{shared:,} topics share their outcome with others; none learns from an outcome that "
            "it shares, and each outcome counts once in the interval"
        ] * bool(shared)

    def score(self, options: Options, consensus: Consensus, with_features: bool) -> pl.DataFrame:
        scores = measure(consensus.ranking, self._truth, options.top)
        return self._units.join(scores, "topic", maintain_order="left").with_columns(case="topic")


class AgainstHeldOut:
    """Each list against the consensus of the other folds. An expert is one unit of evidence."""

    against = "held-out lists"
    nothing_to_score = "without a truth, lists must share 3 or more items to predict each other"
    notes = ("without a truth, methods are scored by how well they predict lists that they did "
             "not see; that rewards agreeing with the experts, who may all be wrong",)  # fmt: skip

    def __init__(self, table: pl.DataFrame, options: Options) -> None:
        table = with_defaults(table).filter(pl.col("confidence") > 0)
        lists = table.select(*_LIST, "count").unique(_LIST).sort(_LIST)
        lists = lists.with_columns(
            case=pl.int_range(pl.len()),
            fold=(pl.col("expert").rle_id().over("topic")) % FOLDS,
            fewest=pl.when(pl.len().over("topic", "expert") > 1).then(2).otherwise(3),
        )
        self._cases = lists.select("topic", "case", "fewest", unit="expert", people="count")
        table = table.join(lists.select(*_LIST, "case", "fold"), _LIST)
        self._held = [table.filter(fold=fold) for fold in range(FOLDS)]
        seen = [table.filter(pl.col("fold") != fold) for fold in range(FOLDS)]
        self._seen = {False: [Rankings.from_table(rows.drop(PRIOR)) for rows in seen]}
        if "prior" in table:
            # The slopes are learned again, as the table's own have seen the held-out lists.
            features = table.select("topic", "item", f"^{PART}.*$").unique(["topic", "item"])
            seen = [with_prior(rows, features, None, options) for rows in seen]
            self._seen[True] = list(map(Rankings.from_table, seen))

    def score(self, options: Options, consensus: Consensus, with_features: bool) -> pl.DataFrame:
        predicted = pl.concat(
            held.select("topic", "item", "case", value=-pl.col("rank")).join(
                solve(seen, options).ranking.select("topic", "item", "rank"), ["topic", "item"]
            )
            for seen, held in zip(self._seen[with_features], self._held, strict=True)
        ).with_columns(topic="case")
        scores = measure(predicted, predicted, options.top, fewest=2).rename({"topic": "case"})
        cases = self._cases.join(scores, "case", maintain_order="left")
        cases = cases.filter(pl.col("items") >= pl.col("fewest"))
        return cases.with_columns(spread=pl.lit(None, pl.Float64))
