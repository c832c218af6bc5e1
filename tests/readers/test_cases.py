"""Small files that were once read wrongly, each of which stands for a kind of fault."""

import gzip
import shutil
from pathlib import Path

import polars as pl
import pytest
from readers.lists import offers, order, orders

from rankwalk import combine
from rankwalk.errors import InputError
from rankwalk.readers import read_rankings, read_truth, split_settings

READING, EVIDENCE = (Path(__file__).parent / "cases" / name for name in ("reading", "evidence"))


def consensus(source, **settings):
    tiers = combine(source, **settings).ranking.group_by("rank", maintain_order=True).agg("item")
    return ">".join("=".join(sorted(items)) for items in tiers["item"])


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("numeric_pick.csv", "Sam Ito=Tobin Vale>Lee Marsh>Una Roe"),
        ("buy_hold_sell.csv", "CCC>BBB>AAA"),
        ("labelled_scores.csv", "P3>P1>P2"),
        ("ford.txt", "Ford>BMW>Audi"),
        ("ballot_markers.csv", "Ona>Pim>Quill"),
        ("ballots_with_wards.csv", "Ona>Pim>Quill"),
        ("dash_in_name.csv", "Apple - red>Plum>Pear"),
        ("tickers_and_names", "AAA>BBB>CCC"),
        ("hidden_sheet_formula.xlsx", "A>B>C>D"),
        ("shown_with_zero.xlsx", "0700>0005>9988"),
        ("time_offset.parquet", "A>B"),
        ("pandas_index.json", "B>A>C"),
    ],
)
def test_read_without_flags(name, expected):
    assert consensus(READING / name) == expected


@pytest.mark.parametrize(
    ("name", "flags", "first_list"),
    [
        ("position_is_a_size.csv", "--score score", "A>C>B"),
        ("leaderboard.csv", "--score '*'", "worst>mid>best"),
        ("topic_is_an_attribute.csv", "--ignore topic", "A>B>C>D"),
        ("weight_is_a_holding.csv", "--ignore weight", "A>B>C>D"),
        ("long_short.csv", "--side Side", "AAA>BBB>CCC>ZZZ>YYY>XXX"),
        ("numbers_in_names.txt", "--ignore 'number given'", "Apollo 3>Rocky 2>Alien 1"),
        (
            "labelled_rows.txt",
            "--ignore A --ignore C --layout name-rows --expert B",
            "Ga>Gb>Gc>Gd>Ge",
        ),
        ("repeated_choice.csv", "--repeats first", "Ona"),
        ("two_questions.csv", "--item Clerk", "Rue>Sol"),
        ("form_sent_twice.csv", "--resent last", "Malbec>Syrah>Merlot"),
        (
            "namesakes.csv",
            "--item player --item team",
            "Lee Marsh Owls>Sam Ito Owls>Lee Marsh Foxes",
        ),
        ("no_header.csv", "--rank A", "Tobin Vale>Sam Ito>Lee Marsh>Una Roe"),
        ("first_sheet.xlsx", "--sheet Passers", "Roe>Vale"),
    ],
)
def test_asked(name, flags, first_list):
    assert min(orders(offers(READING / name)[flags]).items())[1] == first_list


def test_what_the_answers_lead_to():
    assert consensus(READING / "leaderboard.csv", score="*").startswith("best>")
    assert consensus(READING / "repeated_choice.csv", repeats="first") == "Ona>Pim>Quill"
    assert len(orders(offers(READING / "form_sent_twice.csv")["--resent last"])) == 3


@pytest.mark.parametrize(
    ("name", "items", "note"),
    [
        ("rating_question.csv", "Apple Fig Pear Plum", "left out: 'How satisfied are you?'"),
        ("conflict_column.csv", "P1 P3", "marked as a conflict"),
        ("filtered_rows.xlsx", "A B C D", "hidden rows 3"),
        ("two_in_a_cell.csv", "Ona Pim Quill", ""),
        ("write_ins.csv", "Fig Kale Lime Plum Yam", ""),
    ],
)
def test_what_counts_and_what_is_said(name, items, note):
    reading = read_rankings(READING / name)
    assert " ".join(reading.table["item"].unique().sort()) == items
    assert note in " ".join(reading.notes)


def test_near_matches_are_reported():
    notes = " ".join(read_rankings(READING / "suffixes.csv").notes)
    assert "'Tobin Vale Jr.', which may be 'Tobin Vale'" in notes and "'R.J. Okoro'" in notes


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("repeat_beside_label.csv", "row 2 and row 4: 'Vale' is twice in the list of 'm1'"),
        ("uncomputed_formulas.xlsx", "cell B3: .*no saved result"),
    ],
)
def test_refused(name, words):
    with pytest.raises(InputError, match=words):
        read_rankings(READING / name)


def test_trec_files(save):
    run = read_rankings(
        save(gzip.compress((READING / "run_with_comment.txt").read_bytes()), "r.gz")
    )
    assert orders(run) == {"1/r": "a>b>c", "2/r": "d>e"}
    assert run.table.select("score", "unlisted").row(0) == (2, "last")
    assert read_truth(READING / "qrels.txt").rows()[:2] == [("1", "aa", 2), ("1", "bb", 1)]


def test_partitioned_parquet(tmp_path):
    folder = shutil.copytree(READING / "hive", tmp_path / "hive")
    (folder / "_SUCCESS").touch()
    assert orders(read_rankings(folder)) == {"ada": "A>B>C", "bo": "A>B>C"}
    pl.DataFrame({"item": ["D"], "rank": [4]}).write_parquet(folder / "expert=bo/part-1.parquet")
    assert orders(read_rankings(folder))["bo"] == "A>B>C>D"


def test_experts_may_be_called_like_columns():
    lists = {"team": ["A", "B"], "analyst": ["B", "A"]}
    assert orders(read_rankings(lists)) == {"team": "A>B", "analyst": "B>A"}
    assert read_rankings(lists, *split_settings(unlisted="last")).table["expert"].n_unique() == 2


@pytest.mark.parametrize(
    ("name", "experts", "expert", "lists"),
    [
        ("top_threes.txt", 6, "c2", "Kite>Halo>Loom"),
        ("unequal_tops.txt", 5, "s3", "G2>G1"),
        ("kemeny.txt", 3, "c", "E>D>C>A>B"),
        ("walk_inverts.csv", 2, "one", "Birch>Cedar>Ash"),
        ("pickers/inbox/W01", 4, "picks_winners", "S03>S20>S14>S05>S07"),
        ("score_levels.csv", 5, "R3", "P1>P2"),
        ("criteria_wide.csv", 2, "R2", "P2>P3>P1"),
        ("criteria_long.csv", 2, "R1", "P2>P1"),
        ("judged_pairs.csv", 2, "ann", "Alpha>Beta; Alpha>Gamma; Beta>Gamma"),
        ("separate_pairs.csv", 2, "ann", "Alpha>Beta; Gamma>Delta"),
        ("arena.csv", 6, "u6", "mid=strong"),
        ("left_right.csv", 3, "83", "Lynx>Orca; Lynx=Mole"),
        ("ids_only.csv", 3, "2", "2>1; 3>4"),
        ("draws.csv", 4, "bob", "Beta=Gamma"),
    ],
)
def test_evidence(name, experts, expert, lists):
    found = orders(read_rankings(EVIDENCE / name))
    assert (len(found), found[expert]) == (experts, lists)


def test_a_confidence_for_each_review():
    reading = offers(EVIDENCE / "confidence_per_review.csv")["--confidence-scale 5"]
    assert reading.table["confidence"].to_list()[:3] == [0.8, 0.4, 1]


def test_a_plain_list_in_a_file_of_its_first_items_name(read):
    assert order(read("Ada\nA\nB\n", "ada.txt")) == "Ada>A>B"
