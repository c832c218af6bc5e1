"""Pairs, scores, criteria and ordered words."""

import random
from collections import Counter
from itertools import permutations

import polars as pl
import pytest
from polars.testing import assert_frame_equal
from readers.lists import order, orders

from rankwalk import combine
from rankwalk.errors import AmbiguousError, InputError
from rankwalk.readers import read_rankings
from rankwalk.readers.formats import frames


@pytest.mark.parametrize(
    "text",
    [
        "loser,winner,draw\nB,A,\nB,C,no\nC,A,TRUE\n",
        "winner_id,winner_name,winner_age,loser_id,loser_name,loser_age,tie\n"
        "1,A,20,2,B,30,0\n3,C,25,2,B,30,0\n1,A,20,3,C,25,1\n",
        "left,right,winner\nA,B,left\nB,C,right\nA,C,tie\n",
        "model_a,model_b,winner\nA,B,model_a\nB,C,model_b\nA,C,tie (bothbad)\n",
        "Player 1,Player 2,Winner\nA,B,A\nB,C,C\nA,C,draw\nB,A,\n",
        "White,Black,Result\nA,B,1-0\nB,C,0-1\nA,C,1/2-1/2\n",
        "HomeTeam,AwayTeam,FTR\nA,B,H\nB,C,A\nA,C,D\n",
        "date,home_team,away_team,home_score,away_score\n"
        "2026-01-03,A,B,2,0\n2026-01-10,B,C,1,3\n2026-01-17,A,C,0,0\n",
        "model_a,model_b,winner_model_a,winner_model_b,winner_tie\nA,B,1,0,0\nB,C,0,1,0\nA,C,0,0,1\n",
        '[{"winner": "A", "loser": "B"}, {"winner": "C", "loser": "B"},'
        ' {"winner": "A", "loser": "C", "draw": true}]',
    ],
)
def test_pairs(read, text):
    reading = read(text, unlisted="last")
    assert order(reading) == "A>B; C>B; A=C"
    assert set(reading.table["unlisted"]) == {"ignore"} and not reading.table["score"].count()


def test_many_pairs_without_a_judge_are_counted(monkeypatch):
    pairs = pl.DataFrame({"winner": list("ABAAC"), "loser": list("BABCB")})
    whole = combine(pairs).ranking.select("item", "score")
    monkeypatch.setattr(frames, "MANY_PAIRS", 2)
    assert read_rankings(pairs).table["count"].to_list() == [2, 2, 1, 1, 1, 1, 1, 1]
    assert_frame_equal(combine(pairs).ranking.select("item", "score"), whole)


def test_pairs_are_counted_as_a_counter_would():
    pairs = random.Random(0).choices(list(permutations("ABCDEFG", 2)), k=150_000)
    table = read_rankings(pl.DataFrame(pairs, ["winner", "loser"], orient="row")).table
    found = zip(table["item"][::2], table["item"][1::2], table["count"][::2], strict=True)
    assert list(found) == [(*pair, count) for pair, count in Counter(pairs).items()]


def test_a_result_that_names_neither_item_is_refused(read):
    with pytest.raises(InputError, match="row 3: the result 'Z' names neither"):
        read("left,right,winner\nA,B,A\nB,C,Z\nA,C,C\n")


def test_scores_are_kept_beside_their_ranks(read):
    table = read("item,score,confidence\nA,2,0.5\nB,9,1\nC,2,\n").table
    assert table.select("rank", "score", "confidence").rows() == [(2, 2, 0.5), (1, 9, 1), (2, 2, 1)]


def test_the_long_table_reads_back_as_itself(read):
    for text in "judge,winner,loser\nx,A,B\nx,B,C\ny,C,A\n", "judge,item,score\nx,A,3\nx,B,7\n":
        table = read(text).table
        assert read_rankings(table).table.equals(table)
        assert read(table.write_csv()).table.equals(table)


def test_a_score_that_belies_the_rank_is_dropped():
    frame = pl.DataFrame({"item": ["A", "B"], "rank": [1, 2], "score": [68, 71]})
    assert read_rankings(frame).table.select("rank", "score").rows() == [(1, None), (2, None)]


@pytest.mark.parametrize(
    ("text", "settings", "scores"),
    [
        ("judge,item,Merit (1-5),Criterion 2\nx,A,5,2\nx,B,3,3\nx,C,4,\n", {}, [7, 6, 8]),
        ("judge,item,merit,b\nx,A,5,2\nx,B,3,3\n", {"criterion_weights": {"B": 3}}, [11, 12]),
        ("item,a,b\nA,5,2\nB,3,3\n", {"score": "*", "criterion_weights": {"a": 2}}, [12, 9]),
        ("item,criterion,weight,score\nA,a,3,5\nA,b,1,2\nB,a,3,3\nB,b,1,3\n", {}, [17, 12]),
        ("judge,item,novelty,impact,Overall\nx,A,5,2,4\nx,B,3,3,5\n", {}, [4, 5]),
        ("judge,item,novelty,impact,Total score\nx,A,5,2,7\nx,B,3,3,6\n", {}, [7, 6]),
    ],
)
def test_criteria_are_added_up(read, text, settings, scores):
    assert read(text, **settings).table["score"].to_list() == scores


@pytest.mark.parametrize("heading", ["Ward", "Years in post", "Impact factor"])
def test_a_column_that_is_no_known_criterion_is_asked_about(read, heading):
    text = f"judge,item,novelty,impact,{heading}\nx,A,5,2,3\nx,B,3,3,9\n"
    with pytest.raises(AmbiguousError) as asked:
        read(text)
    first, *others = (read(text, **each.settings) for each in asked.value.readings)
    assert first.table["score"].to_list() == [7, 6]
    assert [10, 15] in [each.table["score"].to_list() for each in others]


def test_a_weight_for_no_criterion_is_refused(read):
    with pytest.raises(InputError, match="no criterion 'c'"):
        read("judge,item,merit,impact\nx,A,5,2\nx,B,3,3\n", criterion_weights={"c": 2})


def test_ordered_words(read):
    assert order(read("item,rating\nA,Hold\nB,strong buy\nC,Outperform\nD,Buy\nE,\n")) == "B>C=D>A"
    text = "item,verdict\nA,meh\nB,wow\nC,ugh\nD,so-so\n"
    with pytest.raises(InputError, match="--levels"):
        read(text)
    assert order(read(text, levels="Wow>meh=so-so>ugh")) == "B>A=D>C"


def test_shorts_that_already_come_last_need_no_word(read):
    assert order(read("Ticker,Side,Rank\nA,Long,1\nC,Short,3\nB,Long,2\n")) == "A>B>C"


def test_a_confidence_scale_in_the_heading_or_a_setting(read):
    assert set(read("item,Confidence (1-5)\nA,1\nB,1\n").table["confidence"]) == {0.2}
    assert set(read("item,confidence\nA,3\nB,3\n", confidence_scale=4).table["confidence"]) == {
        0.75
    }
    with pytest.raises(InputError, match="above 100%"):
        read("item,confidence\nA,5\nB,5\n", confidence_scale=4)


def test_ragged_ballots_without_a_header(read):
    lists = orders(read("A\nB\nC, A\nB, C\nA, B\n", "poll.csv"))
    assert [lists[name] for name in sorted(lists)] == ["A", "B", "C>A", "B>C", "A>B"]


def test_rows_that_are_told_to_be_lists_of_one_expert(read):
    assert orders(read("judge,heat,1st,2nd\nx,a,A,B\nx,b,B,A\n", list="heat")) == {"x": "A>B; B>A"}


def test_an_expert_of_several_columns(read):
    text = "lab,who,item\nx,ada,A\nx,ada,B\ny,ada,B\ny,ada,A\n"
    assert orders(read(text, expert=["lab", "who"])) == {"x ada": "A>B", "y ada": "B>A"}
