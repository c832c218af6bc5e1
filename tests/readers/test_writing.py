"""Workbooks and TREC runs hold what the table does, or are refused."""

from pathlib import Path

import polars as pl
import pytest
from openpyxl import load_workbook
from readers.lists import orders

from rankwalk import combine
from rankwalk.errors import InputError
from rankwalk.readers import read_rankings
from rankwalk.writers import write_table

CASES = Path(__file__).parent / "cases/writing"


@pytest.fixture
def sheet(tmp_path):
    def sheet(table):
        write_table(table, tmp_path / "out.xlsx")
        cells = list(load_workbook(tmp_path / "out.xlsx").active.iter_rows())
        assert all(cell.data_type != "f" for row in cells for cell in row)
        return [tuple(cell.value for cell in row) for row in cells]

    return sheet


def test_headings_that_differ_in_case(sheet):
    table = pl.read_parquet(CASES / "headers_differ_in_case.parquet")
    assert sheet(table) == [("Value", "value"), *table.rows()]


def test_time_zones_and_long_ids_become_text(sheet):
    table = pl.read_parquet(CASES / "time_zone.parquet").with_columns(id=1234567890123456789)
    assert sheet(table)[1][:2] == (table["t"].cast(pl.String)[0], "1234567890123456789")


def test_text_is_never_a_formula_or_markup(sheet):
    table = pl.read_csv(CASES / "brace_formula.csv")
    assert sheet(table)[1:] == table.rows()


def test_text_too_long_for_a_cell_is_refused(sheet):
    with pytest.raises(InputError, match="longer text than a cell holds"):
        sheet(pl.DataFrame({"item": ["x" * 40_000]}))


def test_a_trec_run_reads_back(tmp_path):
    write_table(combine({"q1": {"x": ["a", "b", "c"]}}).ranking, path := tmp_path / "fused.run")
    assert path.read_text().startswith("q1 Q0 a 1 3 rankwalk\n")
    assert orders(read_rankings(path)) == {"q1/fused": "a>b>c"}
    with pytest.raises(InputError, match="'a b', which has a space"):
        write_table(combine({"x": ["a b", "c"]}).ranking, path)
