"""What a backtest scores a method against: outcomes, or lists that the method did not see."""

import polars as pl

from rankwalk.evaluation.metrics import measure
from rankwalk.methods import Consensus, solve
from rankwalk.options import Options
from rankwalk.rankings import Rankings

FOLDS = 5


class Outcomes:
    """Each topic against its truth. Topics in a row that share a truth are one unit of evidence."""

    against = "truth"
    nothing_to_score = (
        "no topic has 3 ranked items with a truth that tells them apart; "
        "check that the truth spells topics and items as the lists do"
    )

    def __init__(self, rankings: Rankings, truth: pl.DataFrame, options: Options) -> None:
        self._rankings, self._truth = rankings, truth
        topics = rankings.topics.to_frame("topic").with_row_index("turn")
        known = truth.join(topics, "topic").select("turn", "item", "value")
        before = known.with_columns(pl.col("turn") + 1)
        repeats = (
            known.join(before, ["turn", "item"])
            .group_by("turn")
            .agg(repeats=(pl.col("value") == pl.col("value_right")).all() & (pl.len() > 3))
        )
        opens = ~pl.col("repeats").fill_null(False)
        topics = topics.join(repeats, "turn", how="left", maintain_order="left")
        self._units = topics.select("topic", unit=opens.cum_sum().cast(pl.String), people=1)
        self.longest_run = longest = (
            self._units.group_by("unit").len()["len"].to_numpy().max(initial=0)
        )
        self.notes = [
            f"up to {longest} topics in a row have the same truth; if it was known only after the "
            f"last of them, set `truth_delay` to {longest - 1}, or the track record sees ahead"
        ] * int(longest - 1 > options.truth_delay)

    def score(self, options: Options, solved: Consensus | None) -> pl.DataFrame:
        ranking = (solved or solve(self._rankings, options)).ranking
        scores = measure(ranking, self._truth, options.top)
        return self._units.join(scores, "topic", maintain_order="left").with_columns(case="topic")


class HeldOutLists:
    """Each list against the consensus of the other folds. An expert is one unit of evidence."""

    against = "held-out lists"
    nothing_to_score = "without a truth, lists must share 3 or more items to predict each other"
    notes = ("without a truth, methods are scored by how well they predict lists that they did "
             "not see; that rewards agreeing with the experts, who may all be wrong",)  # fmt: skip

    def __init__(self, table: pl.DataFrame) -> None:
        table = table.filter(pl.col("confidence") > 0)
        lists = table.select("topic", "expert", "count").unique().sort("topic", "expert")
        lists = lists.with_columns(
            case=pl.int_range(pl.len()).cast(pl.String),
            fold=pl.int_range(pl.len()).over("topic") % FOLDS,
        )
        self._cases = lists.select("topic", "case", unit="expert", people="count")
        table = table.join(lists.drop("count"), ["topic", "expert"])
        self._folds = [
            (Rankings.from_table(table.filter(pl.col("fold") != fold)), table.filter(fold=fold))
            for fold in range(FOLDS)
        ]

    def score(self, options: Options, solved: Consensus | None) -> pl.DataFrame:
        predicted = pl.concat(
            held.select("topic", "item", "case", value=-pl.col("rank")).join(
                solve(seen, options).ranking.select("topic", "item", "rank"), ["topic", "item"]
            )
            for seen, held in self._folds
        ).with_columns(topic="case")
        scores = measure(predicted, predicted, options.top).rename({"topic": "case"})
        return self._cases.join(scores, "case", maintain_order="left")
