"""Ranks, scores and confidences as people type them."""

import pytest
from readers.lists import order, orders

from rankwalk.errors import InputError
from rankwalk.readers.numbers import DecimalMarkError, parse_number, parse_rank

RANKS = {"1st": 1, "#3": 3, "=12": 12, "33=": 33, "T3": 3, "T-3": 3, "3T": 3, "2.": 2, "2.5": 2.5}
RANKS |= {"201-250": 201, "201\u2013250": 201, "601+": 601, ">100": 101, "No. 4": 4, "Second": 2}
RANKS |= {"3 (tie)": 3, "1 - best": 1, "\uff17": 7, "2º": 2, " 4 ": 4, "1e1": 10}
NUMBERS = {"1,234.5": 1234.5, "1.234,5": 1234.5, "1\u00a0234,5": 1234.5, "1'234.5": 1234.5}
NUMBERS |= {"0,125": 0.125, "1,23,456": 123456, "$1,200.00": 1200, "12 €": 12, "5%": 0.05}
NUMBERS |= {"(3.5)": -3.5, "3.5-": -3.5, "\u22123": -3, "1,5E+03": 1500, "1.000.000": 1e6}


@pytest.mark.parametrize(("text", "rank"), RANKS.items())
def test_a_rank(text, rank):
    assert parse_rank(text) == rank


@pytest.mark.parametrize(("text", "number"), NUMBERS.items())
def test_a_number(text, number):
    assert parse_number(text) == number


@pytest.mark.parametrize(
    "text", ["15-0", "1/2", "2026-01-05", "1 2", "1,2,3", "2O", "5%", ".", "1?"]
)
def test_no_rank(text):
    with pytest.raises(ValueError):
        parse_rank(text)


def test_only_a_doubtful_number_needs_the_decimal_mark(read):
    with pytest.raises(DecimalMarkError):
        parse_number("1,234")
    text = 'item,score\nA,"1,234"\nB,900\n'
    assert [order(read(text, decimal=mark)) for mark in ".,"] == ["A>B", "B>A"]
    assert order(read("item;score;size\nB;900;0,5\nA;1.234;2\n")) == "A>B"
    assert order(read('item,rank\nB,"1,001"\nA,999\n')) == "A>B"


def test_a_doubtful_mark_that_cannot_change_the_order_is_let_pass(read):
    assert order(read('item,score\nB,"1,234"\nA,"10,500"\n')) == "A>B"


def test_bands_tie(read):
    assert order(read("item,rank\nD,601+\nB,201-250\nC,201-250\nA,=200\nE,601+\n")) == "A>B=C>D=E"


@pytest.mark.parametrize("typed", ["50%", "0.5", "0,5", "50", "50 %", ".5"])
def test_a_confidence_of_one_half(read, typed):
    for text in (
        f"item;rank;confidence\nA;1;{typed}\nB;2;0.5\n",
        f"item;rank;Confidence level\nA;1;\nB;2;{typed}\nC;3;\n",
        f"Confidence:;{typed}\n\nitem;rank\nA;1\nB;2\n",
        f"item;rank\nA;1\nB;2\n\nConfidence;{typed}\n",
        f"item;rank;;;\nA;1;;Confidence:;{typed}\nB;2\nC;3\n",
        f"Confidence: {typed}\n1. A\n2. B\n",
        f"A\nB\n\nconfidence = {typed}\n",
    ):
        reading = read(text)
        assert set(reading.table["confidence"]) == {0.5}
        assert order(reading) in ("A>B", "A>B>C")


@pytest.mark.parametrize(
    "text",
    [
        "item,ada,bo\nA,1,2\nB,2,1\nC,3,3\nConfidence,0.2,90%\n",
        "item,ada,bo\nConfidence,20,90\nA,1,2\nB,2,1\nC,3,3\n",
        "Confidence,0.2,0.9\nitem,ada,bo\nA,1,2\nB,2,1\nC,3,3\n",
        "Rank,ada,bo\n1,A,B\n2,B,A\n3,C,C\nConfidence,20%,90%\n",
        "ada,bo\nA,B\nB,A\nC,C\n20%,90%\n",
        "voter,confidence,A,B,C\nada,0.2,1,2,3\nbo,0.9,2,1,3\n",
        "expert,item,weight\nada,A,.2\nada,B,.2\nada,C,.2\nbo,B,.9\nbo,A,.9\nbo,C,.9\n",
    ],
)
def test_a_confidence_for_each_expert(read, text):
    reading = read(text)
    assert orders(reading) == {"ada": "A>B>C", "bo": "B>A>C"}
    assert dict(reading.table.select("expert", "confidence").rows()) == {"ada": 0.2, "bo": 0.9}


@pytest.mark.parametrize(
    ("first", "second", "cause"),
    [
        ("3", "3", "row 2: .*ambiguous"),
        ("10", "10", "ambiguous"),
        ("-1", "-1", "row 2: .*negative"),
        ("250", "250", "above 100%"),
        ("120%", "120%", "above 100%"),
        ("high", "high", "no number"),
        ("0.5", "0.7", "row 2 and row 3: .*two values of confidence"),
    ],
)
def test_a_faulty_confidence(read, first, second, cause):
    with pytest.raises(InputError, match=cause) as raised:
        read(f"item,rank,confidence\nA,1,{first}\nB,2,{second}\n")
    assert len(raised.value.faults) == 1


def test_a_small_percentage_is_not_ambiguous(read):
    for text in "item,confidence\nA,3%\nB,3%\n", "item,Confidence (%)\nA,3\nB,3\n":
        assert set(read(text).table["confidence"]) == {0.03}


def test_a_lists_own_word_on_unlisted_items_beats_the_setting(read):
    text = "expert,item,unlisted\nada,A,Ignore\nada,B,\nbo,A,\nbo,B,\n"
    table = read(text, unlisted="last").table
    assert table["unlisted"].to_list() == ["ignore", "ignore", "last", "last"]
