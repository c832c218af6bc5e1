"""Folders, several files, tables in memory and PrefLib."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from readers.lists import order, orders

from rankwalk import io
from rankwalk.errors import InputError
from rankwalk.readers import SCHEMA, find_files, read_rankings

LONG = {"expert": ["a", "a", "b", "b"], "item": ["X", "Y", "X", "Y"], "rank": [1, 2, 2, 1]}
PREFLIB = """# NUMBER VOTERS: 5
# ALTERNATIVE NAME 1: A
# ALTERNATIVE NAME 2: B: the sequel
# ALTERNATIVE NAME 3: C
3: 1,{2, 3}
2: 3,1
"""


@pytest.mark.parametrize(
    "source",
    [
        LONG,
        pl.DataFrame(LONG),
        pl.LazyFrame(LONG).cast({"item": pl.Categorical, "rank": pl.UInt8}),
        pl.DataFrame(LONG).to_arrow(),
        pl.DataFrame(LONG).to_dicts(),
        {"a": "X > Y", "b": "Y > X"},
        pl.DataFrame({"item": ["X", "Y"], "a": [1, 2], "b": [2.0, 1.0]}),
        pl.DataFrame({"expert": ["a", "b"], "items": [["X", "Y"], ["Y", "X"]]}),
        pd.DataFrame(LONG, index=[9, 3, 5, 1]),
        pd.DataFrame(LONG).set_index(["expert", "item"]),
        pd.DataFrame(LONG).pivot(index="item", columns="expert", values="rank"),
        pd.DataFrame(LONG).pivot(index="expert", columns="item", values="rank"),
        pd.DataFrame(LONG | {"rank": [1, "2nd", 2.0, "#1"]}),
        {"a": ["X", "Y"], "b": ("Y", "X"), "absent": []},
        {"a": np.array(["X", "Y"]), "b": pl.Series(["Y", "X"])},
        {"a": {"X": 1, "Y": 2}, "b": {"X": 2, "Y": 1}},
    ],
)
def test_tables_and_mappings(source):
    reading = read_rankings(source)
    assert reading.table.schema == SCHEMA
    assert orders(reading) == {"a": "X>Y", "b": "Y>X"}


def test_numbers_as_names_and_nan_as_not_ranked():
    frame = pd.DataFrame({"item": [7.0, 8.0, 9.0], "score": [0.5, np.nan, 2]})
    assert order(read_rankings(frame)) == "9>7"
    assert order(read_rankings({"a": [3, (1, 2), {5, 4}]})) == "3>1=2>4=5"


@pytest.mark.parametrize(
    ("source", "words"),
    [
        (pl.DataFrame(LONG | {"item": ["X", "X", "X", "Y"]}), "row 1 and row 2: 'X' is twice"),
        (pl.DataFrame(LONG | {"item": ["X", None, "X", "Y"]}), "row 2: .*no item"),
        (pl.DataFrame(LONG | {"expert": ["a", "a", None, "b"]}), "row 3: the expert is missing"),
        (pl.DataFrame(LONG | {"count": [1, 1, 2, 3]}), "row 3 and row 4: .*count"),
        (pl.DataFrame(LONG | {"confidence": [1.0, 1, -1, -1]}), "row 3: .*negative"),
        (pl.DataFrame(LONG).clear(), "no rows"),
        (pl.DataFrame(), "no rows"),
        ({"a": ["X", "Y", "X"]}, "'X' is twice in the list of 'a'"),
        ({"a": {"X", "Y"}}, "no ordered list"),
        ({"a": ["X"], "b": "XY"}, "'b' has no list"),
        ({"a": "XY", "b": "YX"}, "no list"),
        ({"a": {"X": 1, "Y": 2}, "b": {"X": 0.3, "Y": 0.9}}, "ranks or scores"),
        (pl.DataFrame(LONG).rows(), "no column names"),
        ({}, "no items"),
        ([], "no files"),
        (7, "no ordered list"),
        ("absent.csv", "absent.csv: there is no such file"),
    ],
)
def test_faulty_sources(source, words):
    with pytest.raises(InputError, match=words) as raised:
        read_rankings(source)
    assert str(pickle.loads(pickle.dumps(raised.value))) == str(raised.value)


def test_a_folder_gives_topics_and_experts_and_skips_clutter(save, tmp_path):
    for name in ".hidden", "~$bo.xlsx", "w1/Thumbs.db", ".git/x.csv", "ada.csv~", "README.md":
        save(b"\x00\xff", name)
    files = [save("A\nB\n", name) for name in ("ada.csv", "w1/bo.txt", "w1/am/cy.txt")]
    assert len(find_files([tmp_path])) == 3
    assert set(orders(read_rankings([tmp_path, files[0]]))) == {"ada", "w1/bo", "w1/am/cy"}


def test_two_files_with_one_experts_list_are_both_named(save, tmp_path):
    save("A\nB\n", "ada.txt")
    save("item,Ada,bo\nA,1,2\nB,2,1\n", "desk.csv")
    with pytest.raises(InputError, match=r"ada\.txt and .*desk\.csv: both hold a list by 'Ada'"):
        read_rankings(tmp_path)


def test_a_truth_among_the_rankings_is_no_expert(save, tmp_path):
    save("A\nB\n", "rankings.csv")
    save("item,value\nA,0.5\nB,3\n", "truth.csv")
    with pytest.raises(InputError, match=r"truth\.csv: .*--truth"):
        read_rankings(tmp_path)


def test_a_folder_in_a_bucket(bucket):
    for name, text in {"w1/ada.csv": b"A\nB\n", "w1/_SUCCESS": b""}.items():
        io.write(io.locate(bucket) / name, text)
    assert orders(read_rankings(bucket)) == {"w1/ada": "A>B"}
    assert orders(read_rankings(f"{bucket}/w1/ada.csv")) == {"ada": "A>B"}


def test_preflib(read):
    reading = read(PREFLIB, "poll.toi")
    assert orders(reading) == {"poll #1": "A>B: the sequel=C", "poll #2": "C>A"}
    assert reading.table["count"].to_list() == [3, 3, 3, 2, 2]


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("2: 3,1\n", "", "5 voters.*add up to 3"),
        ("2: 3,1", "2: 3,4", "row 6: alternative 4"),
        ("2: 3,1", "2: 3,3", "row 6: 'C' is twice"),
        ("2: 3,1", "2: {3,1", "row 6: .*no PrefLib order"),
        ("2: 3,1", "2: 3 1", "row 6: .*no PrefLib order"),
    ],
)
def test_faulty_preflib(read, old, new, words):
    with pytest.raises(InputError, match=words):
        read(PREFLIB.replace(old, new), "poll.toi")
