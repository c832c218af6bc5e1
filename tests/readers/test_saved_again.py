"""The example's files give the same table when other programs and countries save them."""

import csv
import io
from pathlib import Path

import polars as pl
import pytest
from polars.testing import assert_frame_equal
from readers.lists import order, workbook

from rankwalk.readers import read_rankings
from rankwalk.writers import write_table

WEEK = Path(__file__).parents[2] / "data/example/inbox/2026-W01"


def delimited(rows, encoding="utf-8", **dialect):
    csv.writer(text := io.StringIO(), **dialect).writerows(rows)
    return text.getvalue().encode(encoding)


def with_commas(rows):
    return [[cell.replace(".", ",") for cell in row] for row in rows]


WAYS = {
    "Windows": lambda rows: delimited(rows, "utf-8-sig"),
    "old Mac": lambda rows: delimited(rows, lineterminator="\r"),
    "German": lambda rows: delimited(with_commas(rows), "cp1252", delimiter=";"),
    "German, with commas": lambda rows: delimited(with_commas(rows)),
    "Unicode text": lambda rows: delimited(rows, "utf-16", delimiter="\t"),
    "UTF-16 without a mark": lambda rows: delimited(rows, "utf-16-le"),
    "quoted": lambda rows: delimited(rows, quoting=csv.QUOTE_ALL),
    "padded": lambda rows: delimited([[f" {cell:<20}" for cell in [*row, ""]] for row in rows]),
    "titled": lambda rows: delimited([["Week 1"], [], *rows[:3], [], *rows[3:], []]),
    "Excel": lambda rows: workbook(S=[["Week 1"], [], *([None, *row] for row in rows)]),
}


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("name", ["ada.csv", "bruno.csv", "desk.csv"])
def test_a_table(read, name, way):
    lines = (WEEK / name).read_text().splitlines()
    rows = list(csv.reader(lines, delimiter=";" if ";" in lines[0] else ","))
    assert_frame_equal(read(WAYS[way](rows), name).table, read_rankings(WEEK / name).table)


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("cp1252", ["Nestlé", "Société Générale", "Müller"]),
        ("cp1252", ["Café", "Tea"]),
        ("cp1252", ["Ørsted", "São Paulo", "España"]),
        ("cp1252", ["McDonald\u2019s", "Málaga"]),
        ("cp1252", ["Zürich", "Genève"]),
        ("cp1251", ["Газпром", "Лукойл", "Сбербанк России"]),
        ("cp932", ["トヨタ自動車", "ソニー", "任天堂"]),
    ],
)
def test_legacy_encodings(read, encoding, names):
    reading = read(delimited([["item", "rank"], *zip(names, "123", strict=False)], encoding))
    assert order(reading) == ">".join(names) and "not UTF-8" in reading.notes[0]


@pytest.mark.parametrize("suffix", ["csv", "tsv", "parquet", "json", "jsonl", "xlsx"])
def test_what_rankwalk_writes_reads_back_and_runs_no_formula(tmp_path, suffix):
    names = ["=1+1", "@SUM(A1)", "-2", "+x", "0700", 'say "no", twice']
    path = tmp_path / f"out.{suffix}"
    write_table(pl.DataFrame({"item": names, "rank": range(1, 7)}), path)
    assert order(read_rankings(path)) == ">".join(names)
    if suffix == "csv":
        assert [line[0] for line in path.read_text().splitlines()[1:5]] == ["'", "'", "-", "'"]
