from datetime import date

import polars as pl
import pytest
from polars.testing import assert_frame_equal
from readers.lists import workbook

from rankwalk.errors import InputError
from rankwalk.readers import features, scan_features

CLEAN = pl.DataFrame(
    {"code": ["0700", "12"], "land": ["NA", "DE"], "size": [1234.5, None], "n": [7, -3]}
)


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.write_csv(),
        CLEAN.write_ndjson(),
        "Prices\r\n\r\ncode;land;size;n\r\n0700;NA;1.234,5;7\r\n;;;\r\n12;DE ;n/a;-3\r\n",
        'code,land,size,n\n(id),(text),(EUR),(units)\n0700,NA,"1,234.50",7\n12,DE,-,-3\n',
        CLEAN.write_csv(separator="\t").encode("utf-16"),
        workbook(Notes=[["by Kim"]], Data=[CLEAN.columns, *CLEAN.rows()]),
    ],
    ids=range(6),
)
def test_every_form_gives_the_clean_table(save, content):
    assert_frame_equal(scan_features(save(content)).collect(), CLEAN)


def test_headings_big_integers_days_and_lone_columns(save):
    def rows(content):
        return scan_features(save(content)).collect().to_dict(as_series=False)

    assert rows("x - a,x - b\n1,9007199254740993\n") == {"x - a": [1], "x - b": [2**53 + 1]}
    assert rows("0,1\n0.5,2\n") == {"0": [0.5], "1": [2]}
    assert rows("x\n1\n\n3\n\n") == {"x": [1, None, 3]}
    assert rows(workbook(S=[["day", "x"], [date(2026, 1, 5), 1]]))["day"] == ["2026-01-05"]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("1.5,2\n3,4\n", "no header"),
        ("a,a\n1,2\n", "two columns"),
        ("a;b\n1.234;1\n900;2\n", "row 2: '1.234' in 'a'"),
    ],
)
def test_refused(save, text, words):
    with pytest.raises(InputError, match=f"ada.csv.*{words}"):
        scan_features(save(text))


@pytest.mark.parametrize(
    ("last", "streams"),
    [
        ("x,1,2.5", True),
        ("x,1.5,NA", True),
        ('"",,1\n,,\n\ny,2,3', True),
        ("x,007,1", False),
        ("x,1,oops", False),
        (" x,1,5%", False),
        ("Total,300,750", False),
    ],
)
def test_a_scan_gives_what_reading_whole_does(save, monkeypatch, last, streams):
    path = save("name,n,size\n" + "a,1,2.5\n" * 300 + last + "\n")
    whole = scan_features(path).collect()
    monkeypatch.setattr(features, "HUGE", 0)
    monkeypatch.setattr(features, "TOP_BYTES", 100)
    scan = scan_features(path)
    assert ("Csv SCAN" in scan.explain()) == streams
    assert_frame_equal(scan.collect(), whole)
