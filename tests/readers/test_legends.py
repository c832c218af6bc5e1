"""What a heading says of its scale is followed, or asked about."""

import pytest
from readers.lists import offers, order

from rankwalk.errors import InputError

MARKS = "item,{}\nA,1\nB,5\nC,1\nD,2\n"
LOW_FIRST, HIGH_FIRST = "A=C>D>B", "B>D>A=C"


@pytest.mark.parametrize(
    ("heading", "expected"),
    [
        ("Score (1=excellent 5=poor)", LOW_FIRST),
        ("Score (1=highest)", LOW_FIRST),
        ("Score (1=outstanding)", LOW_FIRST),
        ("Score (1 best - 5 worst)", LOW_FIRST),
        ("Score (5=worst)", LOW_FIRST),
        ("Score (best=1)", LOW_FIRST),
        ("Score (higher is worse)", LOW_FIRST),
        ("Score from 1 (best) to 5 (worst)", LOW_FIRST),
        ("Impact score (1=exceptional 9=poor)", LOW_FIRST),
        ("Rank (5 being your favourite film)", HIGH_FIRST),
        ("Rank (5=highest)", HIGH_FIRST),
        ("Score (1=poor 3=fair 5=excellent)", HIGH_FIRST),
        ("Score of judge 1 (Ann)", HIGH_FIRST),
        ("Score (n=30)", HIGH_FIRST),
        ("Score (1 to 5)", HIGH_FIRST),
        ("Score (max 5 points)", HIGH_FIRST),
        ("Return (12 months)", HIGH_FIRST),
    ],
)
def test_a_plain_legend_is_followed(read, heading, expected):
    assert order(read(MARKS.format(heading))) == expected


@pytest.mark.parametrize(
    "heading",
    [
        "Score (1=fund 5=decline)",
        "Score (1 is stellar)",
        "Score (1 stellar)",
        "Score (1=max)",
        "Score 1 stellar 5 weak",
        "Score (1=not good)",
        "Score (1=best 5=best)",
        "Rank (5=keenest)",
        "Risk (1=low 5=high)",
    ],
)
def test_any_other_legend_is_asked_about(save, heading):
    assert {LOW_FIRST, HIGH_FIRST} <= set(map(order, offers(save(MARKS.format(heading))).values()))


@pytest.mark.parametrize(
    "text",
    [
        "judge,item,Novelty (1=best),Impact (1=best)\nx,A,2,3\nx,B,7,8\ny,A,3,3\ny,B,9,6\n",
        "respondent,Rate (3=best) [A],Rate (3=best) [B],Rate (3=best) [C]\nx,3,1,2\ny,3,2,1\n",
    ],
)
def test_legends_over_several_columns(save, text):
    first, *_ = offers(save(text)).values()
    assert set(first.table.filter(rank=first.table["rank"].min())["item"]) == {"A"}


@pytest.mark.parametrize("heading", ["Score (1-10)", "Score (out of 10)", "Score 1 to 10"])
def test_a_mark_outside_the_stated_range_is_a_fault(read, heading):
    text = f"item,{heading}\nA,9\nB,44\nC,\n"
    with pytest.raises(InputError, match=r"3.*'44' is outside its heading's range"):
        read(text)
    assert order(read(text, not_ranked=["44"])) == "A"


def test_each_column_has_its_own_range(read):
    text = "item,ada (1-5),bo (1-100)\nA,4,80\nB,{},9\n"
    assert read(text.format(5), score=["*"]).table.height == 4
    with pytest.raises(InputError, match="'6' is outside"):
        read(text.format(6), score=["*"])


def test_one_may_be_the_top_of_the_scale(save):
    assert (
        order(offers(save("item,Score (1=best)\nA,0.2\nB,0.9\n"))["--score 'Score (1=best)'"])
        == "B>A"
    )
