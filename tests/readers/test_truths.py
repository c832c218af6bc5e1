import pandas as pd
import polars as pl
import pytest

from rankwalk.errors import InputError
from rankwalk.readers import NameRules, read_rankings, read_truth


def best_first(truth):
    ordered = (
        truth.sort("value", descending=True).group_by("topic").agg(pl.col("item").str.join(""))
    )
    return dict(ordered.rows())


@pytest.mark.parametrize(
    "source",
    [
        {"B": 2, "A": 3, "C": 1},
        ["A", "B", "C"],
        pd.Series({"B": 2, "A": 3, "C": 1}),
        pl.DataFrame({"item": ["B", "A", "C"], "rank": [2, 1, 3]}),
        pl.DataFrame({"item": ["B", "A", "C", "D"], "value": [2, 3, 1, None]}),
    ],
)
def test_a_truth_in_memory(source):
    truth = read_truth(source)
    assert truth.schema == {"topic": pl.String, "item": pl.String, "value": pl.Float64}
    assert best_first(truth) == {"default": "ABC"}


def test_truths_by_topic_in_memory():
    for source in {"w1": ["A", "B"], "w2": ["B"]}, {"w1": {"A": 2, "B": 1}, "w2": {"B": 0}}:
        assert best_first(read_truth(source)) == {"w1": "AB", "w2": "B"}


def test_the_topic_is_the_column_or_the_subfolder_or_the_stem(save, tmp_path):
    save("Ticker;Return\nB;-1,5%\nA;2%\n", "w1.csv")
    save("1. B\n2. A\n", "w2/final.txt")
    save("q1 0 A 0\nq1 0 B 2\n", "qrels.txt")
    save("item,w3,w4\nA,1,2\nB,2,1\n", "wide.csv")
    save("A\nB\n", "truth.txt")
    expected = {"w1": "AB", "w2": "BA", "q1": "BA", "w3": "AB", "w4": "BA", "default": "AB"}
    assert best_first(read_truth(tmp_path)) == expected


def test_what_is_no_truth(save):
    with pytest.raises(InputError, match=r"a\.csv: .*several experts"):
        read_truth(save("expert,item\nx,A\nx,B\ny,A\n", "a.csv"))
    with pytest.raises(InputError, match=r"--truth-score seconds"):
        read_truth(save("item,seconds\nA,9.5\nB,11\n"))
    with pytest.raises(InputError, match=r"a\.csv and .*b\.csv: both give the truth of 'A'"):
        read_truth([save("topic,item,value\nw,A,1\n", name) for name in ("a.csv", "b.csv")])
    with pytest.raises(InputError, match="no such file"):
        read_truth(["absent.csv", "too.csv"])


def test_a_truth_takes_the_spellings_of_the_lists():
    lists = {"W1": {"ada": ["IBM", "SAP", "us", "US"]}}
    truth = {"Big Blue": 4, "sap ": 3, "US": 2, "Us": 1}
    aligned = read_rankings(lists, rules=NameRules(aliases={"big blue": "IBM"}), truth=truth).truth
    assert aligned.rows() == [("W1", "IBM", 4), ("W1", "SAP", 3), ("W1", "US", 2), ("W1", "Us", 1)]


def test_two_versions_of_a_truth_are_refused():
    truth = {"W01": ["A", "B"], "week 1 corrected": ["B", "A"]}
    with pytest.raises(InputError, match="'W01', 'week 1 corrected' are both about 'W01'"):
        read_rankings({"W01": {"ada": ["A", "B"]}}, truth=truth)
