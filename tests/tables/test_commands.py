from datetime import date

import polars as pl
import pytest

from rankwalk import RankTable, io
from rankwalk.cli import main
from rankwalk.tables import frames

TRAIN = "code,sector,size\n0700,oil,10\n0005,oil,30\n1234,art,20\n"


@pytest.fixture
def run(tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)

    def run(command, **files):
        for name, text in files.items():
            (tmp_path / f"{name}.csv").write_text(text)
        return main(command.split()), *capfd.readouterr()

    assert run("fit train.csv -o table.parquet --by sector", train=TRAIN)[0] == 0
    return run


def test_apply_prints_ranks_keeps_text_and_counts_outliers(run):
    new = "code,sector,size\n0700,oil,20\n0001,oil,99\n0002,art,\n"
    status, out, err = run("apply new.csv --table table.parquet", new=new)
    assert (status, out) == (0, "code,sector,size\n0700,oil,1.5\n0001,oil,2.0\n0002,art,\n")
    assert "size: of 2 values, 0 below and 1 above" in err


def test_flags_and_several_training_files(run):
    flags = "--column size --descending --knots 2"
    status, _, err = run(f"fit train.csv more.csv -o t.parquet {flags}", more="size\n40.0\n")
    assert status == 0 and "size: 2 knots" in err and "Not ranked: code, sector" in err
    assert run("apply train.csv --table t.parquet --output uniform -o out.parquet")[0] == 0
    assert pl.read_parquet("out.parquet")["size"].to_list() == [0.875, 0.375, 0.625]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("sector,other\noil,1\n", "there is no column 'size'"),
        ("sector,size\noil,1\noil,large\n", "column 'size' holds text such as 'large'"),
        ("sector,size\ntoys,1\n", "the group sector = 'toys' was not in the training data"),
    ],
)
def test_a_fault_is_one_line_and_leaves_no_result(run, tmp_path, text, cause):
    status, _, err = run("apply new.csv --table table.parquet -o out.csv", new=text)
    assert status == 1 and err.startswith("rankwalk: new.csv") and cause in err
    assert err.count("\n") == 1
    assert {path.name for path in tmp_path.iterdir()} == {"train.csv", "table.parquet", "new.csv"}


def test_one_typing_error_does_not_leave_a_column_unranked(run):
    typo = "a,b\n" + "1,2\n" * 30 + "1,2O\n"
    status, _, err = run("fit typo.csv -o t.parquet", typo=typo)
    assert status == 1 and "typo.csv" in err and "'2O' (data row 31)" in err
    assert run("fit typo.csv -o t.parquet --column a")[0] == 0


def test_a_key_typed_in_two_ways_does_not_split_its_group(run):
    status, _, err = run(
        "fit train.csv more.csv -o t.parquet --by sector", more="sector,size\nOil,5\n"
    )
    assert status == 1 and "more.csv: column 'sector' has both 'oil' and 'Oil'" in err


def test_dates_that_were_saved_as_numbers_are_not_ranked(run):
    assert (
        "Not ranked: Date" in run("fit days.csv -o t.parquet", days="Date,x\n46384,1\n46385,2\n")[2]
    )


def test_inputs_are_never_replaced(run, tmp_path):
    assert run("fit train.csv -o train.csv")[0] == 1
    assert run("apply train.csv --table table.parquet -o train.csv")[0] == 1
    assert (tmp_path / "train.csv").read_text() == TRAIN


def test_headers_match_in_any_case(run):
    assert (
        run("fit train.csv more.csv -o t.parquet --by SECTOR", more="Sector,Size\noil,20\n")[0] == 0
    )
    assert run("apply new.csv --table t.parquet", new="sector,SIZE\noil,30\n")[1].endswith(",3.0\n")


def test_dates_are_ranked_when_named(run):
    days = "day,x\n2027-01-01,1\n2027-01-05,2\n"
    assert "Not ranked: day" in run("fit days.csv -o t.parquet", days=days)[2]
    assert run("fit days.csv -o t.parquet --column day")[0] == 0
    assert run("apply new.csv --table t.parquet", new="day\n2027-01-02\n")[1] == "day\n1.25\n"


PANEL = "date,asset,size\n2027-01-02,a,20\n2027-01-01,a,10\n2027-01-01,b,30\n2027-01-03,b,25\n"


@pytest.mark.parametrize(
    ("flags", "ranks"),
    [
        ("", [1.5, None, None, 2.5]),
        ("--window 1", [1.5, None, None, 1]),
        ("--by asset", [1, None, None, 1]),
        ("--within --descending", [1, 2, 1, 1]),
        ("--history past.parquet", [2.5, 1, 1, 3.5]),
    ],
)
def test_ranks_through_time(run, flags, ranks):
    pl.DataFrame({"Date": [date(2026, 12, 31)], "size": [5.0]}).write_parquet("past.parquet")
    status, out, _ = run(f"apply panel.csv --time date --suffix _r {flags}", panel=PANEL)
    result = pl.read_csv(out.encode()).fill_nan(None)
    assert status == 0 and result["size_r"].to_list() == ranks
    assert result.drop("size_r").write_csv() == PANEL


def test_a_table_takes_a_subset_but_no_flags_of_a_fit(run):
    assert run("fit two.csv -o t.parquet", two="a,b\n1,2\n3,4\n")[0] == 0
    status, out, _ = run("apply new.csv --table t.parquet --column b --suffix _r", new="b\n3\n")
    assert (status, out) == (0, "b,b_r\n3,1.5\n")
    status, _, err = run("apply two.csv --table t.parquet --descending")
    assert status == 1 and "--descending goes with --time" in err


def test_dates_in_parquet_are_keys_too(run):
    pl.read_csv(PANEL.encode(), try_parse_dates=True).write_parquet("panel.parquet")
    assert "Not ranked: date" in run("fit panel.parquet -o t.parquet --by asset")[2]
    assert "\n2027-01-02,a,2.0\n" in run("apply panel.parquet --table t.parquet")[1]


def test_a_fault_in_a_late_batch_leaves_no_result(run, tmp_path, monkeypatch):
    monkeypatch.setattr(frames, "BATCH_VALUES", 10)
    new = "sector,size\n" + "oil,1\n" * 50 + "toys,1\n"
    status, _, err = run("apply new.csv --table table.parquet -o out.parquet", new=new)
    assert status == 1 and err.startswith("rankwalk: new.csv: the group sector = 'toys'")
    assert not (tmp_path / "out.parquet").exists()


def test_files_and_tables_in_a_bucket(run, bucket):
    io.write(io.locate(f"{bucket}/train.csv"), TRAIN.encode())
    assert run(f"fit {bucket}/train.csv -o {bucket}/t.parquet --column size")[0] == 0
    RankTable.load(f"{bucket}/t.parquet").save(f"{bucket}/copy.parquet")
    assert (
        run(f"apply {bucket}/train.csv --table {bucket}/copy.parquet -o {bucket}/out.csv")[0] == 0
    )
    assert pl.read_csv(io.locate(f"{bucket}/out.csv").read_bytes())["size"].to_list() == [1, 3, 2]
    assert run(f"apply {bucket}/train.csv --time size -o {bucket}/train.csv")[0] == 1
