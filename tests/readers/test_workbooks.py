import io
import zipfile
from datetime import date

import pytest
from readers.lists import order, orders, workbook

from rankwalk.errors import InputError
from rankwalk.readers import limits

AB = [["item", "rank"], ["A", 1], ["B", 2]]
BA = [["item", "rank"], ["B", 1], ["A", 2]]


def test_an_item_turned_into_a_date_is_refused_with_sheet_and_cell(read):
    rows = [[], [None, "gene", "rank"], [None, "TP53", 1], [None, date(2026, 3, 1), 2]]
    with pytest.raises(InputError, match=r"a\.xlsx, sheet 'Genes', cell B4: .*date"):
        read(workbook(Genes=rows), "a.xlsx")


def test_numbers_keep_their_digits_and_text_stays_text(read):
    rows = [["item", "score"], ["0700", 1e-12], [700, 2e-12], ["NA", 0.1], ["null", 0.1 + 1e-13]]
    assert order(read(workbook(S=rows), "a.xlsx")) == "null>NA>700>0700"


def test_merged_cells_hold_for_all_their_rows(read):
    def merge(book):
        book.worksheets()[0].merge_range("B3:B4", 2)

    rows = [["item", "rank"], ["A", 1], ["B"], ["C"], ["D", 4]]
    assert order(read(workbook(merge, **{"R&D": rows}), "a.xlsx")) == "A>B=C>D"


def test_a_formulas_error_is_no_blank(read):
    def break_cell(book):
        book.worksheets()[0].write_formula("B3", "=1/0", None, "#DIV/0!")

    with pytest.raises(InputError, match="cell B3: the rank"):
        read(workbook(break_cell, S=AB), "a.xlsx")


def test_a_formula_that_was_never_computed_is_no_blank(read):
    book = pytest.importorskip("openpyxl").Workbook()
    for row in [*AB, ["C", "=B3+1"]]:
        book.active.append(row)
    book.save(content := io.BytesIO())
    with pytest.raises(InputError, match=r"cell B4: .*no saved result"):
        read(content.getvalue(), "a.xlsx")


def test_notes_and_hidden_and_empty_sheets_are_passed_over(read):
    notes = [["Fill in the next sheet."], ["Ask Kim if in doubt."]]
    sheets = {"How to": notes, "Data": AB, "Old": BA, "Sheet3": []}
    reading = read(workbook(lambda book: book.worksheets()[2].hide(), **sheets), "a.xlsx")
    assert order(reading) == "A>B" and "'How to'" in reading.notes[0]


def test_several_tables_need_a_word(read):
    content = workbook(ada=AB, bo=[["B"], ["A"]])
    with pytest.raises(InputError, match=r"(?s)'ada', 'bo'.*--sheets-are experts.*--sheet bo"):
        read(content, "a.xlsx")
    assert order(read(content, "a.xlsx", sheet="BO")) == "B>A"
    assert orders(read(content, "a.xlsx", sheets_are="experts")) == {"ada": "A>B", "bo": "B>A"}
    assert orders(read(content, "a.xlsx", sheets_are="topics")) == {"ada/a": "A>B", "bo/a": "B>A"}
    with pytest.raises(InputError, match="no sheet 'cy'"):
        read(content, "a.xlsx", sheet="cy")


def test_a_broken_table_is_not_passed_over_for_a_sound_one(read):
    with pytest.raises(InputError, match="sheet 'bo', cell B3"):
        read(workbook(ada=AB, bo=[*BA[:2], ["A", "x"]]), "a.xlsx", sheets_are="experts")


def test_a_day_as_a_topic(read):
    rows = [["topic", "item"], [date(2026, 1, 5), "A"], [date(2026, 1, 5), "B"]]
    assert orders(read(workbook(S=rows), "a.xlsx")) == {"2026-01-05/a": "A>B"}


def ods(rows_xml):
    names = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text")
    )
    body = f'<office:spreadsheet><table:table table:name="S">{rows_xml}</table:table>'
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr(
            "content.xml",
            f"<office:document-content {names}><office:body>{body}</office:spreadsheet>"
            "</office:body></office:document-content>",
        )
    return content.getvalue()


def ods_row(cells, repeated=1):
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    inner = "".join(map(cell.format, cells))
    return f'<table:table-row table:number-rows-repeated="{repeated}">{inner}</table:table-row>'


def test_ods(read):
    assert order(read(ods("".join(map(ods_row, BA))), "a.ods")) == "B>A"
    day = '<table:table-cell office:value-type="date" office:date-value="2026-03-01"/>'
    rows = f"{ods_row(['A'])}{ods_row(['2026-02-01'])}<table:table-row>{day}</table:table-row>"
    with pytest.raises(InputError, match=r"cell A3: .*date; [^(]*$"):
        read(ods(rows), "a.ods")


def test_text_under_a_workbooks_name(read):
    assert order(read("item\trank\nA\t1\nB\t2\n", "a.xls")) == "A>B"


def test_limits(read, monkeypatch):
    with pytest.raises(InputError, match=r"sheet 'S'.*limit"):
        read(workbook(lambda book: book.worksheets()[0].write("XFD1048576", "x"), S=AB), "a.xlsx")
    with pytest.raises(InputError):
        read(ods(ods_row("x" * 1000, repeated=1_000_000)), "a.ods")
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 1000)
    with pytest.raises(InputError, match="limit of 1,000 bytes when unpacked"):
        read(workbook(S=AB), "a.xlsx")
    for name in "ROWS", "FILE_BYTES":
        monkeypatch.setattr(limits, name, 2)
        with pytest.raises(InputError, match="over the limit of 2"):
            read("item\nA\nB\nC\n")
