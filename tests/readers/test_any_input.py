"""Whatever comes in, the result is a sound table or a clean refusal; fast paths change nothing."""

import csv
import io
import json
import re
import tomllib
from argparse import ArgumentParser
from pathlib import Path
from unittest.mock import patch

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from readers.lists import orders
from readers.test_many_lists import PANELS
from readers.test_one_list import TABLES

from rankwalk.cli.reading import add_reading_flags, read_settings
from rankwalk.errors import AmbiguousError, InputError
from rankwalk.readers import SCHEMA, ReadOptions, assemble, read_file, read_rankings, stack
from rankwalk.readers.formats import text as text_format
from rankwalk.readers.words import CRITERIA, VOCABULARY

HEADINGS = ["item", "rank", "expert", "score", "confidence", "1st", "2nd", "winner", "loser"]
HEADINGS += ["week", "weight", "side", "criterion", "Name", "x", "y", "left", "right", ""]
CELLS = ["A", "B", "C", "a", "é", "Total", "NR", "Ret", "Buy", "short", "A>B", "tie", ""]
CELLS += ["1", "2", "3", "0", "0,5", "1.234", "inf", "50%", "1. ", "Q0", "1: "]
MARKS = [*',,,;\t\n\n\n\r "{}[]>=#-']
texts = st.lists(st.sampled_from(HEADINGS + CELLS + MARKS), max_size=30).map("".join)


@st.composite
def tables(draw):
    height, kinds = draw(st.integers(1, 6)), [CELLS, "ABC", "123", "ABCDEF", ["5", "7.5", "90"]]
    columns = [
        draw(
            st.tuples(
                st.sampled_from(HEADINGS), *[st.sampled_from(draw(st.sampled_from(kinds)))] * height
            )
        )
        for _ in range(draw(st.integers(2, 5)))
    ]
    return "\n".join(map(";".join, zip(*columns, strict=True)))


def outcome(content, name="a.csv", **settings):
    try:
        return read_file(name, content.encode(), ReadOptions(**settings))
    except InputError as error:
        return error


def assert_sound(table):
    table = table.drop("other_name", strict=False)
    assert (
        table.schema == SCHEMA and len(table) and not any(table.drop("score").null_count().row(0))
    )
    assert table["rank"].is_finite().all() and table["confidence"].is_between(0, 1).all()
    assert not table.select("topic", "expert", "list", "item").is_duplicated().any()
    lists = table.select("topic", "expert", "list", "count", "unlisted").unique()
    assert not lists.drop("count", "unlisted").is_duplicated().any()


def check(text, name):
    """A sound table that its spec gives again, or readings that work when pasted, or a refusal."""
    found = outcome(text, name)
    if isinstance(found, AmbiguousError):
        add_reading_flags(parser := ArgumentParser())
        for choice in found.readings:
            pasted = outcome(text, name, **read_settings(parser.parse_args(choice.flags)))
            saved = outcome(text, name, **tomllib.loads("\n".join(choice.toml)))
            assert_sound(pasted.table)
            assert pasted.table.equals(saved.table) and choice.top[0] in pasted.table["item"]
    elif not isinstance(found, InputError):
        assert_sound(found.table)
        assert found.items is None or set(found.items) == set(found.table["item"])
        again = read_file(name, text.encode(), spec=json.loads(json.dumps(found.spec)))
        assert again.table.equals(found.table)


@settings(max_examples=400)
@given(texts | tables(), st.sampled_from(["a.csv", "a.csv", "a.txt", "a.soi", "a.json"]))
def test_a_sound_table_or_readings_that_work_or_a_refusal(text, name):
    check(text, name)


def test_a_spec_is_followed_with_no_inference():
    for text in TABLES + PANELS:
        first = outcome(text)
        with (
            patch("rankwalk.readers.reading.propose"),
            patch("rankwalk.readers.reading.find_separator"),
        ):
            assert read_file("a.csv", text.encode(), spec=first.spec).table.equals(first.table)


PLAIN = [
    text
    for text in TABLES + PANELS
    if re.fullmatch(r"[A-Za-z][\w ]+(,[\w ]+)+\n(\w+(,\w+)+\n)+", text)
    and not text.startswith("ada,A")  # without a header, a further cell is a further choice
]
PLAIN += [
    "judge,item,novelty,impact\nx,A,5,2\nx,B,3,3\nx,C,4,4\ny,A,2,2\ny,B,5,4\ny,C,3,5\n",
    "item,ada,bo\nA,1,2\nB,2,3\nC,3,1\n",
]
UNRELATED = ["{n}0{n}", "{n}.25", "text {n}", "same", "2026-01-0{n}", "{odd}", "{small}", "3"]


@pytest.mark.parametrize("cell", UNRELATED)
@settings(max_examples=50)
@given(
    st.sampled_from(PLAIN),
    st.sampled_from(["Comment", "Price", "Zone", "Updated", "Shares", "Years", "Ward"]),
    st.booleans(),
)
def test_an_unrelated_column_never_silently_changes_a_reading(cell, text, heading, is_first):
    lines = text.splitlines()
    cells = [heading] + [
        cell.format(n=n, odd="uv"[n % 2], small=n * n % 5 + 2) for n in range(1, len(lines))
    ]
    wider = (
        f"{new},{old}" if is_first else f"{old},{new}"
        for old, new in zip(lines, cells, strict=True)
    )
    before, after = outcome(text), outcome("\n".join(wider))
    if not isinstance(after, InputError):
        assert sorted(orders(after).values()) == sorted(orders(before).values())


@given(st.lists(st.sampled_from(["ada", "bo_v1", "bo_v2", "cy (2)", "W1", "ranking"]), unique=True))
def test_other_experts_files_never_change_a_reading(others):
    readings = {f"{name}.csv": outcome("X\nb\nC\n", f"{name}.csv") for name in [*others, "di (3)"]}
    table = assemble(stack(readings)).table.filter(file="di (3).csv").drop("file")
    assert table.equals(readings["di (3).csv"].table)


@settings(max_examples=100)
@given(
    st.lists(st.tuples(st.text('ab," \n', max_size=4), st.sampled_from(["1", " 2", "", "x"]))),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    texts,
)
def test_polars_splits_text_as_the_csv_module_does(rows, quoting, tail):
    csv.writer(text := io.StringIO(), quoting=quoting).writerows([("item", "rank"), *rows])
    for content in text.getvalue(), text.getvalue() + tail:
        with patch.object(text_format, "LARGE", 0):
            quick = outcome(content)
        slow = outcome(content)
        assert isinstance(quick, InputError) == isinstance(slow, InputError)
        assert isinstance(slow, InputError) or quick.table.equals(slow.table)


@given(
    st.lists(
        st.tuples(*map(st.sampled_from, ["st", "xy", "ABC", [1.0, 2.0], [0.5, 0.5, 0.5, 1.0]])),
        min_size=1,
        max_size=6,
    )
)
def test_the_checks_agree_with_naive_ones(rows):
    names = ["topic", "expert", "item", "rank", "confidence"]
    one_rank = len({row[:3] for row in rows}) == len({row[:4] for row in rows})
    one_confidence = len({row[:2] for row in rows}) == len({(*row[:2], row[4]) for row in rows})
    try:
        table = read_rankings(pl.DataFrame(rows, names, orient="row")).table
    except InputError:
        assert not (one_rank and one_confidence)
    else:
        assert one_rank and one_confidence
        assert sorted(table.select(names).rows()) == sorted(set(rows))


@given(st.dictionaries(st.sampled_from("xyz"), st.lists(st.sampled_from("ABCD"), unique=True)))
def test_plain_lists_are_read_as_nested_ones_are(lists):
    lists |= {"w": ["A"]}
    nested = {expert: [[item] for item in items] for expert, items in lists.items()}
    assert read_rankings(lists).table.equals(read_rankings(nested).table)


def test_the_manual_lists_every_word_of_a_heading():
    manual = set(re.split(r"[\s,|]+", (Path(__file__).parents[2] / "docs/files.md").read_text()))
    assert {word for words in VOCABULARY.values() for word in words.split()} | CRITERIA <= manual
