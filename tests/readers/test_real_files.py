"""Other people's files, as they saved them."""

import re

import polars as pl
import pytest
from polars.testing import assert_frame_equal
from readers.lists import offers, order, orders

from rankwalk import combine
from rankwalk.errors import InputError
from rankwalk.readers import read_rankings, read_truth, scan_features, split_settings

MIT = "Massachusetts Institute of Technology (MIT)"


@pytest.fixture
def saved(shared):
    def saved(name, **settings):
        return read_rankings(shared / "files/as_saved" / name, *split_settings(**settings))

    return saved


@pytest.mark.parametrize(
    ("name", "cure"),
    [
        ("timesData.csv", "--expert year"),
        ("qs_2024.csv", "--rank"),
        ("qs_2025.xlsx", "--rank"),
        ("massey_compare_sample.csv", "--rank"),
        ("qualtrics_rank_export.csv", "--item Vegetable"),
        ("formula1_2022.txt", "--rank"),
    ],
)
def test_files_with_several_readings_ask(saved, name, cure):
    with pytest.raises(InputError, match=cure):
        saved(name)


def test_times(saved):
    reading = saved("timesData.csv", item="university_name", rank="world_rank", expert="year")
    assert reading.table.height == 2603 and len(orders(reading)) == 6
    assert ">University of Cambridge=University of Oxford>" in orders(reading)["2011"]


def test_shanghai(saved):
    reading = saved("shanghai_2011_cr_endings.csv")
    assert reading.table.height == 500 and order(reading).startswith("Harvard University>Stanford")


def test_qs_2024(saved):
    reading = saved("qs_2024.csv", rank="2024 RANK")
    assert order(reading).startswith(f"{MIT}>University of Cambridge>University of Oxford>")
    assert any("Chiang Mai" in note for note in reading.notes)
    criteria = saved("qs_2024.csv", rank=["Academic Reputation Rank", "SUS RANK"])
    assert orders(criteria)["Academic Reputation"].startswith("Harvard University>")


@pytest.mark.parametrize("rank", ["rank display", "2025", "2025 RANK", "B"])
def test_qs_2025(saved, rank):
    reading = saved("qs_2025.xlsx", item="Institution Name", rank=rank)
    assert reading.table.height == 1503
    assert order(reading).startswith(f"{MIT}>Imperial College London>")


def test_qs_2025_by_criterion(saved):
    reading = saved("qs_2025.xlsx", rank=["Academic Reputation RANK", "er rank"])
    assert reading.table.filter(item=MIT)["rank"].to_list() == [4, 2]


def test_massey(saved):
    lists = orders(saved("massey_compare_sample.csv", item="Team", rank=["AND", "AP"]))
    assert lists["AP"] == "Georgia>Michigan>Ohio St>Alabama>Tennessee"
    summaries = ["Rank", "Mean", "Trimmed", "Median", "StDev"]
    assert len(orders(saved("massey_compare_sample.csv", ignore=summaries))) == 10


@pytest.mark.parametrize(
    "settings",
    [
        {"item": "Fruits*"},
        {"item": ["Apple", "Banana", "Kiwi"]},
        {"item": ["Fruits_1", "Fruits_4", "Fruits_5"], "expert": "ResponseId"},
        {"rank": ["Fruits_1", "Fruits_4", "Fruits_5"]},
    ],
)
def test_qualtrics(saved, settings):
    lists = orders(saved("qualtrics_rank_export.csv", **settings))
    assert len(lists) == 26 and "Kiwi>Banana>" in lists["R_1ikP1jSJLdWUEKs"]


def test_formula_1(saved):
    with pytest.raises(InputError, match="DNS --not-ranked Ret --not-ranked WD"):
        saved("formula1_2022.txt", ignore="points")
    lists = orders(saved("formula1_2022.txt", ignore="points", not_ranked=["Ret", "DNS", "WD"]))
    assert len(lists) == 22 and lists["BHR"].startswith("Leclerc>Sainz>Hamilton>")


def test_untouched_files(shared):
    folder = shared / "files/untouched"
    films = combine(folder / "starwars.csv", "mean").ranking["item"].str.extract(r"Episode (\w+)")
    assert films.to_list() == ["V", "VI", "IV", "I", "II", "III"]
    pairs = read_rankings(folder / "llmfao.csv").table
    assert (len(pairs), pairs["item"].n_unique()) == (2 * 8931, 59)
    ballots = offers(folder / "portland.xlsx")["--repeats first"].table
    assert (ballots["expert"].n_unique(), ballots["item"].n_unique()) == (99, 15)
    players, *_ = offers(folder / "sporting23.csv").values()
    assert order(players).startswith("Christian McCaffrey>Derrick Henry>")
    genes, *_ = offers(folder / "maic.txt").values()
    assert genes.table["item"].str.contains("^(entity|noise)").all()
    assert orders(genes)["List4"].startswith("entity3>entity5>")


def test_preflib_has_the_totals_of_its_headers(shared):
    for path in (shared / "files/preflib").iterdir():
        stated = dict(re.findall(r"# NUMBER ([A-Z ]+): (\d+)", path.read_text()))
        lists = read_rankings(path).table.unique("expert")
        assert (lists["count"].sum(), len(lists)) == (
            int(stated["VOTERS"]),
            int(stated["UNIQUE ORDERS"]),
        )


def test_data_sets_are_read_as_they_are(shared):
    for path in shared.glob("data/*/rankings.parquet"):
        table = read_rankings(path, *split_settings(exact=True)).table
        assert_frame_equal(
            table.drop("list", "score"), pl.read_parquet(path), check_column_order=False
        )
        assert_frame_equal(read_rankings(path).table.drop("item"), table.drop("item"))
    for path in shared.glob("data/*/truth.parquet"):
        assert_frame_equal(read_truth(path), pl.read_parquet(path))


def test_diamonds(shared):
    path = shared / "files/diamonds.csv"
    assert_frame_equal(scan_features(path).collect(), pl.read_csv(path, infer_schema_length=None))
