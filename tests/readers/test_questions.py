"""What can be read in several ways is asked about, and the right reading is among those offered."""

import polars as pl
import pytest
from readers.lists import offers, orders

from rankwalk.errors import AmbiguousError
from rankwalk.readers import read_rankings

TWO = "A>B | B>A"
CLIMBS = "".join(
    f"{event},{year},{name},{rank}\n"
    for event in ("lead", "speed")
    for year, names in ((2025, "AB"), (2026, "BA"))
    for rank, name in enumerate(names, 1)
)


@pytest.mark.parametrize(
    ("text", "flags", "lists"),
    [
        ("item,price\nA,30\nB,10.5\n", "--rank price", "B>A"),
        ("A,30\nB,10.5\nC,7\n", "--score B", "A>B>C"),
        ("item,rating\nA,1\nB,2\nC,3\n", "--score rating", "C>B>A"),
        ("item,x\nA,9\nB,1\nC,50\n", "--score x", "C>A>B"),
        ("expert,item,value\nx,A,1\nx,B,2\n", "--rank value", "A>B"),
        ("Apple 90\nPear 95\nPlum 70\n", "--score 'number given'", "Pear>Apple>Plum"),
        ("Fruit\n\nA\nB\nC\n", "--header 1", "A>B>C"),
        ("foo,bar\nx,y\nz,w\n", "--item bar", "y>w"),
        ("AAPL,oil\nMSFT,art\nIBM,art\n", "--header 0", "AAPL>MSFT>IBM"),
        ("voter,worst,best\nada,B,A\nbo,A,B\n", "--item best --item worst --layout name-rows", TWO),
        ("item,ada,Stars\nA,1,1\nB,2,2\n", "--rank ada", "A>B"),
        ("item,ada,bo\nA,5,4\nB,4,5\nC,4,4\n", "--score '*'", "A>B=C | B>A=C"),
        ("item,ada,bo,cap\nA,1,2,900\nB,2,1,300\n", "--rank ada --rank bo", TWO),
        ("item,ada,bo,Average\nA,1,2,1.5\nB,2,1,1.5\n", "--rank ada --rank bo", TWO),
        ("item,2025 rank,2026 rank\nA,1,2\nB,2,1\n", "--rank '2026 rank'", "B>A"),
        ("item,rank,rank\nA,1,2\nB,2,1\n", "--rank C", "B>A"),
        ("item,Rank,bo\nA,1,2\nB,2,1\n", "--rank bo", "B>A"),
        ("item,ada,bo\nA,1.0,2.0\nB,2.0,1.0\nC,3.0,3.0\n", "--score '*'", "C>B>A | C>A>B"),
        ("item,growth_rank\nA,1.0\nB,2.0\n", "--score growth_rank", "B>A"),
        ("item,a_rank,b_rank\nA,1.0,2.0\nB,2.0,1.0\n", "--score '*'", "B>A | A>B"),
        ("name,A,B\nP,1,2\nQ,2,1\n", "--layout rank-rows", TWO),
        ("A,1,2\nB,2,1\n", "--rank '*'", TWO),
        (",A,B\nset 1,.9,.8\nset 2,.6,.7\n", "--score '*' --layout rank-rows", TWO),
        ("year,item,rank\n2025,A,1\n2025,B,2\n2026,A,2\n2026,B,1\n", "--expert year", TWO),
        (f"event,year,item,rank\n{CLIMBS}", "--expert event --topic year", "A>B | A>B | B>A | B>A"),
        ("sector,item,rank\noil,A,1\noil,B,2\nart,C,1\nart,D,2\n", "--topic sector", "C>D | A>B"),
        ("judge,heat,item\nx,a,A\nx,a,B\nx,b,B\nx,b,A\n", "--list heat", "A>B; B>A"),
        ("judge,item,a,b,Total\nx,A,5,2,12\nx,B,3,5,11\n", "--score Total", "A>B"),
        (
            "Year,Champion,Finalist\n2020,A,B\n2021,A,B\n2022,B,A\n",
            "--item Champion --item Finalist --layout name-rows",
            "A>B | A>B | B>A",
        ),
        (
            "from_country,to_country,points\nX,A,9\nX,B,8\nA,B,9\nA,X,8\nB,A,9\nB,X,8\n",
            "--item to_country --expert from_country",
            "B>X | A>X | A>B",
        ),
        ("item,rank\nA,1\nB,2\nC,0\nD,0\n", "--not-ranked 0", "A>B"),
        ("item,rank\nA,1\nB,2\nC,-99\n", "--not-ranked=-99", "A>B"),
        ("item,rank\nA,1\nB,2\nC,DNF\n", "--not-ranked DNF", "A>B"),
        ('item,score\nA,"1,234"\nB,900\n', "--decimal ,", "B>A"),
        ("item;score\nA;1.234\nB;900\n", "--decimal ,", "A>B"),
        ("Ticker,Risk\nA,Low\nB,High\n", "--ignore Risk", "A>B"),
        ("Ticker,Side,Score\nA,Short,9\nB,Long,2\nC,Short,3\n", "--side Side", "B>C>A"),
        ("n,winner,loser\n1,A,B,0\n2,B,A,0\n", "--ignore D", "A>B; B>A"),
        ("left,right,label\nA,B,1\nB,C,0\nA,C,0.5\n", "--levels '1>0.5>0'", "A>B; C>B; A=C"),
    ],
)
def test_the_right_reading_is_offered(save, text, flags, lists):
    found = orders(offers(save(text))[flags])
    assert " | ".join(found[name] for name in sorted(found)) == lists


def test_readings_that_agree_need_no_question(read):
    assert orders(read("Ticker,Company,Analyst\nA,,x\nB,,x\n")) == {"x": "A>B"}
    assert orders(read('item,score\nB,"1,234"\nA,"10,500"\n')) == {"ada": "A>B"}


def test_in_python_the_advice_is_keywords():
    with pytest.raises(AmbiguousError, match=r"score=\['price'\]\n +1 list of 2 items: A > B"):
        read_rankings(pl.DataFrame({"item": ["A", "B"], "price": [30.0, 10.5]}))


def test_runs_of_search_engines_are_never_read_with_queries_as_experts():
    runs = {
        run: {query: {"a": 0.9, "b": 0.2} for query in ("q1", "q2")} for run in ("bm25", "dense")
    }
    first, *_ = offers(runs).values()
    assert orders(first) == {f"{query}/{run}": "a>b" for run in runs for query in ("q1", "q2")}


def test_the_first_offer_keeps_an_expert_with_a_conflict(save):
    text = "Proposal,Ann,Bob,Cy\nA,9,5,\nB,8,COI,7\nC,4,1,3\nD,,3,5\n"
    assert next(iter(offers(save(text)))) == "--score '*' --not-ranked COI"


@pytest.mark.parametrize(("ask", "years"), [("Rate ", 12), ("Rate ", 4), ("", 12)])
def test_the_first_offer_for_a_form_has_just_its_ratings(save, ask, years):
    text = f"Timestamp,Name,{ask}P,{ask}Q,{ask}R,Years of experience\n"
    text += f"2026/03/01,a,5,3,2,{years}\n2026/03/02,b,4,4,1,5\n"
    first, *_ = offers(save(text)).values()
    assert orders(first)["a"] == f"{ask}P>{ask}Q>{ask}R"
