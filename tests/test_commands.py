"""`rankwalk combine` and `rankwalk backtest`."""

import io
import subprocess
import sys
from pathlib import Path

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import rankwalk
from rankwalk.cli import main

EXAMPLE = Path(__file__).parents[1] / "data/example"
INBOX, TRUTH = EXAMPLE / "inbox", EXAMPLE / "truth"


@pytest.fixture
def run(capfd):
    def run(*words):
        status = main([str(word) for word in words])
        return status, *capfd.readouterr()

    return run


def test_piped_output_is_csv_with_the_librarys_numbers(run):
    status, out, _ = run("combine", INBOX, "--method", "walk", "--intervals", "--top", "3")
    expected = rankwalk.combine(INBOX, "walk", intervals=True, top=3).ranking
    assert status == 0
    assert_frame_equal(pl.read_csv(io.StringIO(out)), expected)


def test_notes_go_to_stderr(run, tmp_path):
    (tmp_path / "lists.csv").write_text("expert,item\nada,A\nada,B\nbruno,C\nbruno,D\n")
    _, out, err = run("combine", tmp_path / "lists.csv")
    assert "never compared" in err
    assert len(out.splitlines()) == 5


def test_bad_input_is_one_message_and_writes_nothing(run, tmp_path):
    (tmp_path / "ada.csv").write_text("item,rank\nA,1\nB,soon\n")
    status, out, err = run("combine", tmp_path / "ada.csv", "-o", tmp_path / "out.csv")
    assert (status, out, len(err.splitlines())) == (1, "", 1)
    assert all(part in err for part in ("ada.csv", "row 3", "soon"))
    assert not (tmp_path / "out.csv").exists()


def test_a_bad_option_is_named(run):
    assert "restart must be" in run("combine", INBOX, "--restart", "2")[2]


def test_backtest_prints_the_methods_and_writes_the_walk_forward_consensus(run, tmp_path):
    output = tmp_path / "consensus.parquet"
    status, out, _ = run("backtest", INBOX, "--truth", TRUTH, "--compare", "rrf", "-o", output)
    assert status == 0
    assert set(pl.read_csv(io.StringIO(out))["method"]) == {
        "luce",
        "luce, given weights",
        "mean",
        "rrf",
    }
    assert_frame_equal(pl.read_parquet(output), rankwalk.combine(INBOX, truth=TRUTH).ranking)


@pytest.mark.parametrize(
    ("words", "absent"), [(["--help"], ["numpy", "polars"]), (["combine", INBOX], ["prefect"])]
)
def test_a_command_imports_only_what_it_needs(words, absent):
    command = [sys.executable, "-X", "importtime", "-m", "rankwalk", *words]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stderr.splitlines()
    assert not {line.split("|")[-1].strip() for line in lines} & set(absent)
