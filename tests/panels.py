"""Small panels: typed as `A>B=C; C>A`, or drawn by Hypothesis."""

import polars as pl
from hypothesis import strategies as st

import rankwalk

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


def padded(table):
    """With a row for each item that a top-k list leaves out."""
    lists = table.filter(unlisted="last").drop("item", "rank").unique()
    rest = lists.join(table.select("topic", "item").unique(), "topic")
    rest = rest.join(table, ["topic", "expert", "item"], how="anti").with_columns(rank=1e9)
    return pl.concat([table, rest.select(table.columns)]).with_columns(unlisted=pl.lit("ignore"))
