"""Small panels: typed as `A>B=C; C>A`, or drawn by Hypothesis."""

import polars as pl
from hypothesis import strategies as st

import rankwalk
from rankwalk.evaluation.intervals import with_intervals
from rankwalk.evaluation.metrics import measure
from rankwalk.methods import solve
from rankwalk.methods.absence import settle_unlisted
from rankwalk.options import Options
from rankwalk.rankings import Rankings

COLUMNS = ["topic", "expert", "item", "rank", "confidence", "count", "unlisted"]


def typed(text, confidence=None, last=(), topic="default"):
    """`;` separates experts, `>` ranks and `=` tied items. `last` numbers the top-k lists."""
    rows = [
        (topic, f"e{number}", item.strip(), float(rank), confidence[number] if confidence else 1.0,
         1, "last" if number in last else "ignore")
        for number, ranked in enumerate(text.split(";"))
        for rank, tie in enumerate(ranked.split(">"))
        for item in tie.split("=")
    ]  # fmt: skip
    return pl.DataFrame(rows, COLUMNS, orient="row")


def order(source, *arguments, **settings):
    """The consensus in the same notation."""
    ranking = rankwalk.combine(source, *arguments, **settings).ranking
    ties = ranking.group_by("rank", maintain_order=True).agg(pl.col("item").str.join("="))
    return ">".join(ties["item"])


def merged(table, coverage=None, intervals=False, **settings):
    """The consensus of a long table, which does not pass through the readers."""
    rankings = Rankings.from_table(settle_unlisted(table, coverage))
    consensus = solve(rankings, Options(**settings))
    return with_intervals(rankings, consensus, 10) if intervals else consensus


def spearman(ranking, truth):
    return measure(ranking, truth)["spearman"].mean()


def untold(table):
    return table.with_columns(unlisted=pl.lit("auto"))


def judged(text):
    """As `typed`, but a list may start with its expert, as in `ann: A>B; ann: B>C`."""
    lists = [part.rpartition(":") for part in text.split(";")]
    names = {f"e{n}": name.strip() or f"e{n}" for n, (name, _, _) in enumerate(lists)}
    table = typed(";".join(ranked for _, _, ranked in lists))
    number = pl.col("expert").str.slice(1).cast(pl.Int32)
    return table.with_columns(pl.col("expert").replace(names), list=number)


def scored(scores):
    """A long table from `{expert: {item: score}}`."""
    rows = [(e, item, float(s)) for e, given in scores.items() for item, s in given.items()]
    table = pl.DataFrame(rows, ["expert", "item", "score"], orient="row")
    table = table.with_columns(topic=pl.lit("default"), confidence=1.0, count=pl.lit(1, pl.Int64))
    return untold(with_ranks(table))


def with_ranks(table):
    return table.with_columns(rank=(-pl.col("score")).rank().over("topic", "expert"))


def by_item(ranking, column="score"):
    return ranking.sort("topic", "item")[column].to_numpy()


@st.composite
def panels(draw, items=7, lists=6, topic="default"):
    """One topic with partial lists, ties, confidences, counts and top-k lists."""
    rows = []
    for expert in range(draw(st.integers(1, lists))):
        named = draw(st.lists(st.integers(0, items - 1), min_size=1, unique=True))
        ranks = draw(st.lists(st.integers(1, 2 * items), min_size=len(named), max_size=len(named)))
        of_list = (
            draw(st.sampled_from([1.0, 1.0, 0.5, 0.3, 0.01])),
            draw(st.sampled_from([1, 1, 1, 2, 30])),
            draw(st.sampled_from(["ignore", "ignore", "last"])),
        )
        rows += [
            (topic, f"e{expert}", f"i{item}", float(rank), *of_list)
            for item, rank in zip(named, ranks, strict=True)
        ]
    return pl.DataFrame(rows, COLUMNS, orient="row")


@st.composite
def mixed_panels(draw, topic="default"):
    """Such a topic in which some experts give several lists, and some lists have scores."""
    table = draw(panels(items=draw(st.sampled_from([3, 7, 25])), lists=9, topic=topic))
    number = pl.col("expert").str.slice(1).cast(pl.Int32)
    is_scored = number % 3 < draw(st.integers(0, 3))
    confidence = pl.col("confidence")
    return table.with_columns(
        expert=pl.format("e{}", number // draw(st.sampled_from([1, 1, 3]))),
        list=number,
        score=pl.when(is_scored).then(number - pl.col("rank")),
        confidence=pl.when(is_scored).then(confidence / pl.col("rank")).otherwise(confidence),
        count=pl.col("count").clip(upper_bound=draw(st.sampled_from([1, 1, 30]))),
        unlisted=pl.when(is_scored).then(pl.lit("ignore")).otherwise("unlisted"),
    )


def padded(table):
    """With a row for each item that a top-k list leaves out."""
    lists = table.filter(unlisted="last").drop("item", "rank").unique()
    rest = lists.join(table.select("topic", "item").unique(), "topic")
    rest = rest.join(table, ["topic", "expert", "item"], how="anti").with_columns(rank=1e9)
    return pl.concat([table, rest.select(table.columns)]).with_columns(unlisted=pl.lit("ignore"))
