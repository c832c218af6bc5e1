"""One expert's list, however it is typed, is the same list."""

import pytest
from readers.lists import order

TABLES = [
    "item,rank\nB,2\nA,1\nC,3\n",
    "RANK ;Company Name \r\n2;B\r\n1;A\r\n3;C",
    "Pos.\tTicker\r2\tB\r1\tA\r3\tC\r",
    "\ufeffsep=;\nPlatz;Name\n2;B\n1;A\n3;C\n",
    'item, rank, comment\n"B", 2, "good, but dear"\nA, 1,\nC, 3, "two\nlines"\n',
    "| Rank | Team |\n|---|---|\n| 2 | B |\n| 1 | A |\n| 3 | C |\n",
    "```csv\nitem,rank\nB,2\nA,1\nC,3\n```\n",
    "My picks, week 3\n\nitem,rank\nB,2\n\nA,1\n   \nC,3\n,\n,\n",
    "Analyst,Ada\nDate,2026-01-05\nRank,Stock\n2,B\n1,A\n3,C\n",
    "Name:,Ada\nWeek:,3\n\nFrucht,Reihung\nB,2\nA,1\nC,3\n",
    "# exported by a tool, version 2\nitem,rank\nB,2\nA,1\nC,3\n",
    ",,,\n,Top picks,,\n,,,\n,Rank,Item,\n,2,B,\n,1,A,\n,3,C,\n",
    "item,rank\n(text),(1 = best)\nB,2\nA,1\nC,3\n",
    "What,How good\nitem,rank\nB,2\nA,1\nC,3\n",
    "item,rank\nB,2\nitem,rank\nA,1\nC,3\n",
    "item,rank\nB,2\nA,1\nC,3\nTotal,6\n",
    "item,score\nB,2.5\nA,7\nC,1\nAverage,3.5\n",
    "Rank,Item\n2,B\n1,A\n3,C\n\nSource: my own research\n",
    "Rank,Item\n1,A\n2,B\n3,C\n4,\n5,\n",
    "item,rank\nB,2\nA,1\nC,3\nC,3\n",
    "item,rank\nB,2\nA,1\nD,\nC,3\nE,NR\nF,-\nG,n/a\nH\n",
    ",item,rank\n0,B,2\n1,A,1\n2,C,3\n",
    ",item\n0,A\n1,B\n2,C\n",
    "id,item\n7,A\n3,B\n5,C\n",
    "Rank,Team,Won,Lost\n2,B,8,4\n1,A,10,2\n3,C,2,10\n",
    "Ticker,Rating,Target price\nB,Hold,120\nA,Buy,45\nC,Sell,9\n",
    "#,Company\n2,B\n1,A\n3,C\n",
    "Rank,Last week,Team,Points\n2,1,B,90\n1,3,A,100\n3,2,C,80\n",
    "Rank,Player,Team,Position\n2,B,X,QB\n1,A,Y,RB\n3,C,X,QB\n",
    "Rank,Name,Country\n2,B,Peru\n1,A,Chad\n3,C,Iran\n",
    "Name,Company,Rank\nAda,B,2\nAda,A,1\nAda,C,3\n",
    "week,item,rank\n3,B,2\n3,A,1\n3,C,3\n",
    "date,item,rank\n2026-01-05,B,2\n2026-01-06,A,1\n2026-01-07,C,3\n",
    "item,rank,weight\nB,2,0.3\nA,1,0.5\nC,3,0.2\n",
    "item,rank\nB,1\nA,0\nC,2\n",
    "item,rank,score\nB,,5\nA,,9\nC,,1\n",
    "item;score\nB;10,5\nA;1.200,25\nC;9\n",
    'item,score\nB,"999.5"\nA,"1,200"\nC,-3\n',
    "item,Expected return\nB,-2%\nA,5%\nC,(3.5%)\n",
    "item,Score (1 = best)\nB,2\nA,1\nC,3\n",
    "item,Rank (higher is better)\nB,2\nA,3\nC,1\n",
    "item,stars\nB,2\nA,3\nC,1\n",
    "fruit,ada\nB,2\nA,1\nC,3\n",
    "Team,2026\nB,2\nA,1\nC,3\n",
    "B,2\nA,1\nC,3\n",
    "2;B\n1;A\n3;C\n",
    "2\tB\n1\tA\n3\tC\n",
    "Company,Sector\nA,oil\nB,art\nC,oil\n",
    '"item,rank"\n"B,2"\n"A,1"\n"C,3"\n',
    "Team,Rank 2026\nB,2\nA,1\nC,3\n",
    "Analyst,Ada\nWeek,3\n\nA,\nB,\nC,\n",
    "topic,item,rank,score,experts\ndefault,A,1,0.5,3\ndefault,B,2,0.1,2\ndefault,C,3,0,3\n",
    "item rank\nB 2\nA 1\nC 3\n",
    "Rank  Company name   Sector\n2     B              fine art\n1     A    oil\n3     C    oil\n",
]
LINES = [
    "A\nB\nC",
    "item\nA\nB\nC\n",
    "A\nB\n\nC\n",
    "A,\nB,\nC,\n",
    '"A"\n"B"\n"C"\n',
    "My top picks\nA\nB\nC\n",
    "Picks for week 3\n\nA\nB\nC\n",
    "Warmest first:\nA\nB\nC\n",
    "# a remark\nA\nB\nC\n",
    "1. A\n2. B\n3. C\n",
    "2) B\n1) A\n3) C\n",
    "1.A\n2.B\n3.C\n",
    "1 A\n2 B\n3 C\n",
    "1 - A\n2 - B\n3 - C\n",
    "1.\tA\n2.\tB\n3.\tC\n",
    "#1 A\n#2 B\n#3 C\n",
    "1st: A\n2nd: B\n3rd: C\n",
    "Hi Kim,\nhere is my list\n1. A\n2. B\n3. C\n\nBest wishes,\nAda\n",
    "a) A\nb) B\nc) C\n",
    "Ada's ranking\nA\nB\nC\n",
    "Cities\nA\nB\nC\n",
    "- A\n- B\n- C\n",
    "• A\n• B\n• C\n",
    "B - 2\nA - 1\nC - 3\n",
    "B: 2\nA: 1\nC: 3\n",
    "A > B > C\n",
    "A, B, C\n",
]
JSON = [
    '["A", "B", "C"]',
    '{"B": 2, "A": 1, "C": 3}',
    '{"ranking": ["A", "B", "C"]}',
    '[{"item": "B", "rank": 2}, {"item": "A", "rank": "1st"}, {"item": "C", "rank": 3}]',
    '{"item": "B", "score": 0.5}\n{"item": "A", "score": 1}\n\n{"item": "C", "score": 0}\n',
    '{"version": 1, "data": [{"name": "A"}, {"name": "B"}, {"name": "C", "tags": ["x"]}]}',
    '{"item": ["B", "A", "C"], "rank": [2, 1, 3]}',
    '{"item": {"0": "B", "1": "A", "2": "C"}, "rank": {"0": 2, "1": 1, "2": 3}}',
    '{"expert": "ada", "confidence": 0.5, "items": ["A", "B", "C"]}',
    '[["A", 1], ["C", 3], ["B", 2]]',
    '{"1": "A", "3": "C", "2": "B"}',
    '{"columns": ["item", "rank"], "index": [0, 1, 2], "data": [["B", 2], ["A", 1], ["C", 3]]}',
]


@pytest.mark.parametrize("text", TABLES)
def test_a_table(read, text):
    assert order(read(text)) == "A>B>C"


@pytest.mark.parametrize("name", ["ada.txt", "ada.csv"])
@pytest.mark.parametrize("text", LINES)
def test_one_name_a_line(read, text, name):
    assert order(read(text, name)) == "A>B>C"


@pytest.mark.parametrize("text", JSON)
def test_json(read, text):
    assert order(read(text, "ada.json")) == "A>B>C"


@pytest.mark.parametrize(
    "names",
    [
        ["Smith, J.", "Doe, A.", "Roe, B."],
        ["Mexico City", "Ford Motor Company", "Team GB"],
        ["Best Buy", "Top Glove", "First Solar"],
        ["3M", "7 Eleven", "1984", "2001: A Space Odyssey"],
        ["Item 3", "Item 1", "Item 2"],
        ["Apple", "City", "Total"],
        ["0700", "700", "NA", "null", "None"],
        ["Apollo 13", "Ocean's 11", "Heat"],
        ["1.5", "2.5", "3.5"],
        ["#MeToo", "C#", "-M-"],
    ],
)
def test_names_that_look_like_something_else(read, names):
    bare = "".join(f"{name}\n" for name in names)
    numbered = "".join(f"{rank}. {name}\n" for rank, name in enumerate(names, 1))
    rows = "".join(f'"{name}",{rank}\n' for rank, name in enumerate(names, 1))
    for text, file in (bare, "a.txt"), (numbered, "a.txt"), (f"item,rank\n{rows}", "a.csv"):
        assert order(read(text, file)) == ">".join(names)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1. A\n2. B\n2. C\n4. D\n", "A>B=C>D"),
        ("1. A\n2. B = C\n3. D\n", "A>B=C>D"),
        ("1. A\n=2 B\n=2 C\n4. D\n", "A>B=C>D"),
        ("A > B = C > D\n", "A>B=C>D"),
        ('["A", ["C", "B"], "D"]', "A>B=C>D"),
        ("item,rank\nA,1\nB,2\nTotal,3\n", "A>B>Total"),
        ("Sector,Item,Rank\noil,A,1\nart,B,1\noil,C,3\nart,D,4\n", "A=B>C>D"),
    ],
)
def test_ties_and_lookalikes(read, text, expected):
    assert order(read(text, "ada.txt")) == expected


def test_first_and_last_names_are_one(read):
    assert order(read("Rank,First name,Last name\n1,Ann,Lee\n2,Ann,Kim\n")) == "Ann Lee>Ann Kim"


def test_columns_named_for_other_files_do_not_concern_a_plain_list(read):
    assert order(read("2. B\n1. A\n", item="Firm", rank="Mine")) == "A>B"
    assert order(read("A 1\nB 9\nC 5\n", score="number given")) == "B>C>A"


def test_below_a_header_any_word_is_an_item(read):
    assert order(read("item\nStock\n\nFund\nBond\n")) == "Stock>Fund>Bond"
