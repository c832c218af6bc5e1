"""What is broken is refused, with place, cause and cure."""

import pytest

from rankwalk.errors import InputError


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "empty"),
        ("\n \n", "empty"),
        (",,\n,,\n", "empty"),
        ("item,rank\n", "no rows"),
        ("item\n", "no rows"),
        ("expert,rank\nada,1\nada,2\n", "no item column.*--item.*'expert', 'rank'"),
        ("item,rank\nA,1\nB,2\nA,3\nC,4\n", "row 2 and row 4: 'A' is twice"),
        ("A\nB\nA\nC\n", "row 1 and row 3: 'A' is twice"),
        ("Oil:\nA\nB\nArt:\nC\nD\n", "row 4: 'Art:' seems to head another list"),
        ("item,rank\nA,1\nB;2\nC,3\n", "row 3: name and number are in one cell"),
        ("5: A > B\n3: B > A\n", "row 1: .*a count or a name"),
        ("Frucht,ada\nA,1\nB,2\n\nitem,rank\nC,1\nD,2\n", "row 5: .*a table too"),
        ("Worst first:\nA\nB\n", "worst comes first"),
        ("rank\n1\n2\n", "no item column"),
        ("ada,bo\nA,B\nB,A\nA,C\n", "row 2, column 'ada' and row 4, column 'ada': 'A' is twice"),
        ('{"ada": ["A", "B"], "bo": {"A": 2, "B": 1}}', "all in one way"),
        ("item,rank\nA,abc\nB,2\nC,3\n", "row 2: the rank 'abc' is not a number"),
        ("item,rank\nA,top\nB,2\nC,3\n", "row 2: the rank 'top' is not a number"),
        ("item,rank\nA,best\nB,2\nC,3\n", "row 2: the rank 'best' is not a number"),
        ("item,rank\nA,1\nB,two\n", "row 3: the rank 'two' is not a number"),
        ("Title\n\nitem,rank\nA,1\n\nB,2O\nC,3\n", "row 6: the rank '2O' .*--not-ranked"),
        ("item,rank\nA,1\nB,inf\n", "row 3: 'inf' is no rank"),
        ("item,rank\nA,1\nB,2-Mar\n", "row 3: .*date"),
        ("item,rank\nA,1\n1-Mar,2\nC,3\n", "row 3: .*date"),
        ("item,rank\nA,\nB,\n", "no item has a rank"),
        ("item,rank\nA,1\n,2\nC,3\n", "row 3: .*no item"),
        ("item,rank\nA,1\nB,2\n,3\n", "row 4: .*no item"),
        ("expert,item,rank\nx,A,1\nx,B,2\n,C,3\ny,A,1\ny,B,2\n", "row 4: the expert is missing"),
        ("item,ada,bo\nA,1,2\nB,2,Ret\nC,3,1\n", "row 3, column 'bo': the rank 'Ret'"),
        ("item,rank\nSmith, J.,1\nDoe,2\n", "row 2: .*more cells than the header"),
        ("item,score\nA,5,4\nB,5,9\n", "row 2: .*more cells than the header"),
        ('item,rank\nA,1\n"B,2\nC,3\n', "row 3: a quote"),
        ('item,rank\n"A,1\nB,2\n"C,3\n', "row 2: a quote"),
        ("item,rank\nA,1\nB,2\n\nitem,rank\nC,1\nD,2\n", "row 6: the ranks start again"),
        ("Oil:\n1. A\n2. B\nArt:\n1. C\n2. D\n", "row 5: the ranks start again"),
        ("1. A\n2. B\nC\n4. D\n", "row 3: 'C' has no number"),
        ("1. A\n1. B\n1. C\n", "number 1"),
        ("item,rank,count\nA,1,2.5\nB,2,2.5\n", "row 2: the count"),
        ("item,rank,unlisted\nA,1,first\nB,2,first\n", "row 2: .*ignore or last"),
        ('{"ada": ["A", "B"], "ada": ["B"]}', "twice"),
        ('{"ada": ["A", "B"\n', "not JSON"),
        ("<html><table></table></html>", "web page"),
        ("q Q0 a 1 2.0 run\nq Q0 b 2\n", "row 2: .*TREC"),
        ("q 0 a 1\nq 0 b 0\n", "truth"),
    ],
)
def test_refused(read, text, words):
    with pytest.raises(InputError, match=f"ada.csv.*{words}"):
        read(text)


@pytest.mark.parametrize("name", ["a.xlsx", "a.parquet", "a.pdf", "a.png", "a.soi", "a.json"])
@pytest.mark.parametrize("content", [b"PK\x03\x04junk", b"PAR1junk", b"\x89PNG\x00\x00\xff\x01"])
def test_damaged_and_foreign_files(read, name, content):
    with pytest.raises(InputError, match=name):
        read(content, name)


def test_a_column_that_is_not_there_is_named_with_those_that_are(read):
    with pytest.raises(InputError, match=r"no column 'Firm'.*'Company', 'Rank'"):
        read("Company,Rank\nA,1\n", item="Firm")
