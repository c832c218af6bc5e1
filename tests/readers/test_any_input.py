"""Whatever comes in, the result is a sound table or a clean refusal; fast paths change nothing."""

import csv
import io
from pathlib import Path
from unittest.mock import patch

import polars as pl
from hypothesis import given, settings
from hypothesis import strategies as st

from rankwalk.errors import InputError
from rankwalk.readers import Source, read_file, read_files, read_rankings
from rankwalk.readers.formats import delimited, files
from rankwalk.readers.lists import SCHEMA

WORDS = ["item", "rank", "expert", "score", "confidence", "1st", "A", "B", "a", "é", "Total", "NR"]
WORDS += ["1", "2", "3", "0", "0,5", "1.234", "inf", "50%", "1. ", "Q0", "1: "]
MARKS = [*',,,;\t\n\n\n\r "{}[]>=#-']
texts = st.lists(st.sampled_from(WORDS + MARKS), max_size=30).map("".join)
tables = st.lists(st.lists(st.sampled_from([*WORDS, ""]), min_size=3, max_size=3), max_size=6).map(
    lambda rows: "\n".join(map(";".join, rows))
)


def outcome(content, name="a.csv"):
    try:
        return read_file(Path(name), content=content.encode()).table
    except InputError as error:
        return str(error)


def assert_sound(table):
    assert table.schema == SCHEMA and len(table) and not any(table.null_count().row(0))
    assert table["rank"].is_finite().all() and table["confidence"].is_between(0, 1).all()
    assert not table.select("topic", "expert", "item").is_duplicated().any()
    lists = table.drop("item", "rank").unique()
    assert not lists.select("topic", "expert").is_duplicated().any()


@settings(max_examples=400)
@given(texts | tables, st.sampled_from(["a.csv", "a.txt", "a.soi", "a.json"]))
def test_a_sound_table_or_a_refusal(text, name):
    if isinstance(table := outcome(text, name), pl.DataFrame):
        assert_sound(table)


@settings(max_examples=150)
@given(
    st.lists(st.tuples(st.text('ab," \n', max_size=4), st.sampled_from(["1", " 2", "", "x"]))),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    texts,
)
def test_polars_splits_text_as_the_csv_module_does(rows, quoting, tail):
    csv.writer(text := io.StringIO(), quoting=quoting).writerows([("item", "rank"), *rows])
    for content in text.getvalue(), text.getvalue() + tail:
        with patch.object(delimited, "LARGE", 0):
            quick = outcome(content)
        slow = outcome(content)
        assert type(quick) is type(slow)
        assert isinstance(slow, str) or quick.equals(slow)


@given(
    st.lists(
        st.tuples(*map(st.sampled_from, ["st", "xy", "ABC", [1.0, 2.0], [0.5, 0.5, 0.5, 1.0]])),
        min_size=1,
        max_size=6,
    )
)
def test_the_checks_agree_with_naive_ones(rows):
    frame = pl.DataFrame(rows, SCHEMA.names()[:5], orient="row")
    one_rank = len({row[:3] for row in rows}) == len({row[:4] for row in rows})
    one_confidence = len({row[:2] for row in rows}) == len({(*row[:2], row[4]) for row in rows})
    try:
        table = read_rankings(frame).table
    except InputError:
        assert not (one_rank and one_confidence)
    else:
        assert one_rank and one_confidence
        assert sorted(table.drop("count", "unlisted").rows()) == sorted(set(rows))


def test_a_huge_file_goes_straight_to_polars_and_reads_the_same(save):
    rows = "".join(f'e{n // 50},"item, {n % 50}",{n % 50 + 1}\r\n' for n in range(2000))
    for ending in "", ',"",\n\ne99,x ,=1\n', "e99,x,1\re99,y,2\r", "e0,x,oops\n":
        path = save(f"\ufeffexpert,item,rank\r\n{rows}{ending}")
        [slow] = read_files([Source(path)])
        with patch.multiple(files, HUGE=0, TOP_BYTES=1000):
            [quick] = read_files([Source(path)])
        assert str(quick) == str(slow) if "oops" in ending else quick.table.equals(slow.table)


@given(st.dictionaries(st.sampled_from("xyz"), st.lists(st.sampled_from("ABCD"), unique=True)))
def test_plain_lists_are_read_as_nested_ones_are(lists):
    lists |= {"w": ["A"]}
    nested = {expert: [[item] for item in items] for expert, items in lists.items()}
    assert read_rankings(lists).table.equals(read_rankings(nested).table)
