import polars as pl

import rankwalk
from rankwalk.evaluation.explanation import changed_lists, duels, opinions, placings
from rankwalk.request import Request

PAIRS = pl.DataFrame(
    [("ada", "A", "B"), ("ada", "A", "B"), ("ada", "B", "A"), ("ada", "A", "C"), ("bo", "B", "A")],
    ["expert", "winner", "loser"],
    orient="row",
)
SCORES = pl.DataFrame({"expert": "chen", "item": ["A", "B", "C"], "score": [9.0, 9.0, 2.0]})
MIXED = pl.concat([Request.of(part).table for part in (PAIRS, SCORES)])


def test_opinions_are_places_and_scores_or_tallies():
    found = opinions(MIXED).filter(item="A").sort("expert").drop("topic", "item")
    assert found.rows() == [
        ("ada", None, None, None, 3, 1, 0),
        ("bo", 2, 2, None, None, None, None),
        ("chen", 1, 3, 9.0, None, None, None),
    ]
    assert placings(MIXED, rankwalk.combine(MIXED), "C")["expert"].sort().to_list() == [
        "ada",
        "chen",
    ]


def test_a_judge_of_many_pairs_is_one_voice_in_a_duel():
    pair = pl.DataFrame({"topic": ["default"], "item": "A", "other": "B"})
    found = duels(MIXED, rankwalk.combine(MIXED).experts, pair)
    assert found["wins", "losses", "ties"].row(0) == (1, 1, 1)


def test_a_changed_score_is_a_change_and_a_conclusion_is_none():
    assert changed_lists(MIXED.with_columns(pl.col("score") + 1), MIXED)["expert"].to_list() == [
        "chen"
    ]
    concluded = MIXED.with_columns(unlisted=pl.lit("last"), inferred=True)
    assert changed_lists(concluded, MIXED).is_empty()


def test_influence_and_similarity_take_an_expert_as_one():
    assert rankwalk.influence(MIXED)["expert"].sort().to_list() == ["ada", "bo", "chen"]
    assert rankwalk.similarity(MIXED)["expert", "other", "shared"].rows() == [("ada", "chen", 3)]
