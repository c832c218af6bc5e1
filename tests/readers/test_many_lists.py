"""Every layout of several experts' lists."""

import pytest
from readers.lists import orders

PANEL = {"ada": "A>B>C", "bo": "C>A>B"}
PANELS = [
    "expert,item,rank\nada,A,1\nbo,C,1\nada,B,2\nbo,A,2\nada,C,3\nbo,B,3\n",
    "Analyst name,Ticker\nada,A\nada,B\nada,C\nbo,C\nbo,A\nbo,B\n",
    "Judge,Wine,Place\nada,A,1\n,B,2\n,C,3\nbo,C,1\n,A,2\n,B,3\n",
    "expert,item,rank\nada,A,1\nAda ,B,2\nada,C,3\nbo,C,1\nbo,A,2\nbo,B,3\n",
    "ada,bo\nA\x00,C\nB,A\nC,B\n",
    '[{"expert": "ada", "items": ["A", "B", "C"]}, {"expert": "bo", "item": "C", "rank": 1},'
    ' {"expert": "BO ", "item": "A", "rank": 2}, {"expert": "bo", "item": "B", "rank": 3}]',
    "Name,Company,Rank\nada,A,1\nada,B,2\nada,C,3\nbo,C,1\nbo,A,2\nbo,B,3\n",
    "model,doc_id,score\nada,A,.9\nada,B,.5\nada,C,.1\nbo,C,30\nbo,A,20\nbo,B,10\n",
    "item,ada,bo\nA,1,2\nB,2,3\nC,3,1\nD,,NR\n",
    ",ada,bo\nA,1,2\nB,2,3\nC,3,1\n",
    "Name,Sector,ada,bo,cy\nA,oil,1st,2nd,\nB,art,2nd,3rd,\nC,oil,3rd,1st,\n",
    ",Experts,\nitem,ada,bo\nA,1,2\nB,2,3\nC,3,1\n",
    "Company,ada,bo\n,Rank,Rank\nA,1,2\nB,2,3\nC,3,1\n",
    ",ada,bo\nCompany,Rank,Rank\nA,1,2\nB,2,3\nC,3,1\n",
    "item,ada rank,bo rank\nA,1,2\nB,2,3\nC,3,1\n",
    "ada,bo\nA,C\nB,A\nC,B\n",
    "Rank,ada,bo\n1,A,C\n3,C,B\n2,B,A\n4,,\n",
    ",ada,bo\n1st,A,C\n2nd,B,A\n3rd,C,B\n",
    "respondent,A,B,C\nada,1,2,3\nbo,2,3,1\n",
    "Name,A,B,C\nada,1,2,3\nbo,2,3,1\n",
    "Timestamp,Email Address,Rank these [A],Rank these [B],Rank these [C]\n"
    "1/5/2026 9:00,ada,1st choice,2nd choice,3rd choice\n"
    "1/5/2026 9:30,bo,2nd choice,3rd choice,1st choice\n",
    "voter,1st choice,3rd choice,2nd choice\nada,A,C,B\nbo,C,B,A\n",
    "Name,Rank 1,Rank 2,Rank 3,Rank 4\nada,A,B,C,\nbo,C,A,B,\n",
    "expert,1,2,3\nada,A,B,C\nbo,C,A,B\n",
    "ada,A,B,C\nbo,C,A,B\n",
    "ID,Start time,Name,Order these fruits\n1,9:00,ada,A;B;C;\n2,9:30,bo,C;A;B;\n",
    'expert,ranking\nada,"A, B, C"\nbo,"C, A, B"\n',
    "ada: A > B > C\nbo: C > A > B\n",
    "ada: A, B, C\nbo: C, A, B\n",
    "\tada\tbo\nA\t1\t2\nB\t2\t3\nC\t3\t1\n",
    'ada bo\n"A" 1 2\n"B" 2 3\n"C" 3 1\n',
    '{"ada": ["A", "B", "C"], "bo": ["C", "A", "B"]}',
    '{"ada": {"A": 1, "B": 2, "C": 3}, "bo": {"A": 2, "B": 3, "C": 1}}',
    '"","item","ada","bo"\n"1","C",3,1\n"2","A",1,2\n"3","B",2,3\n',
    '[{"judge": "ada", "picks": ["A", "B", "C"]}, {"judge": "bo", "picks": ["C", "A", "B"]}]',
    ",ada,,bo,\n,Rank,Company,Rank,Company\n,1,A,1,C\n,2,B,2,A\n,3,C,3,B\n",
]


@pytest.mark.parametrize("text", PANELS)
def test_a_panel(read, text):
    assert orders(read(text)) == PANEL


@pytest.mark.parametrize(
    ("text", "settings"),
    [
        ("who,what,n\nada,A,9\nada,B,5\nada,C,1\nbo,C,7\nbo,A,6\nbo,B,2\n",
         {"expert": "who", "item": "WHAT", "score": "n"}),
        ("ada,A,1\nada,B,2\nada,C,3\nbo,C,1\nbo,A,2\nbo,B,3\n",
         {"expert": "A", "item": "B", "rank": "C"}),
        ("item,cap,ada,bo\nA,90,1,2\nB,50,2,3\nC,70,3,1\n", {"rank": ["ada", "bo"]}),
        ("item,cap,ada,bo\nA,90,1,2\nB,50,2,3\nC,70,3,1\n", {"ignore": "cap"}),
        ("item,ada,bo\nA,90,20\nB,50,10\nC,20,70\n", {"score": "*"}),
        ("item,ada,bo\nA,1,2\nB,2,3\nC,3,1\nD,Ret,0\n", {"not_ranked": ["ret", "0"]}),
        ("voter,age,A,B,C\nada,41,1,2,3\nbo,29,2,3,1\n", {"item": ["A", "B", "C"]}),
        ("voter,age,A,B,C\nada,41,1,2,3\nbo,29,2,3,1\n", {"rank": ["A", "B", "C"]}),
        ("voter,A,B,C\nada,9,8,7\nbo,5,2,8\n", {"score": "*"}),
        ("voter,gold,silver,bronze,town\nada,A,B,C,X\nbo,C,A,B,Y\n",
         {"item": ["gold", "silver", "bronze"]}),
        ("item,A,B,C\nada,1,2,3\nbo,2,3,1\n", {"layout": "rank-rows", "expert": "item"}),
    ],
)  # fmt: skip
def test_a_panel_that_needs_settings(read, text, settings):
    assert orders(read(text, **settings)) == PANEL


@pytest.mark.parametrize(
    "text",
    [
        "A,B,C\nC,A,B\nA,B,C\n",
        "A,B,C\n1,2,3\n2,3,1\n1,2,3\n",
        "First,Second,Third\nA,B,C\nC,A,B\nA,B,C\n",
        "A>B>C\nC>A>B\nA>B>C\n",
        '[["A", "B", "C"], ["C", "A", "B"], ["A", "B", "C"]]',
    ],
)
def test_ballots_without_names_are_numbered(read, text):
    lists = orders(read(text, "poll.csv"))
    assert [lists[name] for name in sorted(lists)] == ["A>B>C", "C>A>B", "A>B>C"]


@pytest.mark.parametrize(
    "text",
    [
        "topic,item,rank\nw1,A,1\nw1,B,2\nw2,B,1\nw2,A,2\n",
        "Week,item,rank\nw1,A,1\nw1,B,2\nw2,B,1\nw2,A,2\n",
        '{"w1": {"ada": ["A", "B"]}, "w2": {"ada": ["B", "A"]}}',
        "w1 Q0 B 2 1.5 run\nw1 Q0 A 1 2.5 run\nw2 Q0 A 0 -9 run\nw2 Q0 B 0 -3 run\n",
    ],
)
def test_topics(read, text):
    assert orders(read(text)) == {"w1/ada": "A>B", "w2/ada": "B>A"}


def test_a_wide_table_of_several_weeks(read):
    text = "week,item,ada,bo\n1,A,1,2\n1,B,2,1\n2,A,2,1\n2,B,1,2\n"
    assert orders(read(text)) == {"1/ada": "A>B", "1/bo": "B>A", "2/ada": "B>A", "2/bo": "A>B"}


def test_experts_and_items_may_be_numbers(read):
    assert orders(read("item,1,2\n7,1,2\n8,2,1\n9,3,3\n")) == {"1": "7>8>9", "2": "8>7>9"}
    assert orders(read("voter,1st,2nd\n1,70,80\n2,80,70\n")) == {"1": "70>80", "2": "80>70"}


def test_people_and_items_may_be_called_like_columns(read):
    text = "item,Mark,Max\nA,1,2\nB,2,1\n"
    assert orders(read(text)) == {"Mark": "A>B", "Max": "B>A"}
    text = "respondent,Brand,Value,Weight,Date\nada,1,2,3,4\nbo,2,1,4,3\n"
    assert orders(read(text))["bo"] == "Value>Brand>Date>Weight"


def test_topics_and_experts_both_by_what_repeats(read):
    rows = "".join(f"{week},{who},A,1\n{week},{who},B,2\n" for week in "12" for who in "xy")
    assert set(orders(read(f"week,system,item,rank\n{rows}"))) == {"1/x", "1/y", "2/x", "2/y"}


def test_a_question_above_its_items(read):
    text = "Respondent ID,Start Date,Rank these,,\n,,A,B,C\n7,1/1/26,1,2,3\n8,1/1/26,2,3,1\n"
    assert orders(read(text)) == {"7": "A>B>C", "8": "C>A>B"}


def test_chains_on_one_line_and_counted_ballots(read):
    assert sorted(orders(read("A>B; C>D=E\n")).values()) == ["A>B", "C>D=E"]
    table = read("voters,1st,2nd\n5,A,B\n3,B,A\n").table
    assert table.filter(rank=1).select("item", "count").rows() == [("A", 5), ("B", 3)]


def test_codes_of_two_experts_may_differ_only_in_case(read):
    text = "expert,item,rank\nxY,A,1\nxY,B,2\nXy,C,1\nXy,D,2\n"
    assert orders(read(text)) == {"xY": "A>B", "Xy": "C>D"}
