"""Deadlines, carry-over, and outcomes that come before a list."""

from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from random import Random

import polars as pl
import pytest
from panel.chair import deadline_passes, hand_in, statuses, table, tick, views, weights
from workspace.desk import configure, new_workspace, send, set_aside, write

from rankwalk import InputError
from rankwalk.workspace import panel
from rankwalk.workspace.updating import update

TRUE, WEEKS = "ABCDEFGH", ["W1", "W2", "W3"]
HISTORY = {"ada": "ABCDEFHG", "bo": "BACDFEGH", "eve": "HGFEDCAB"}


@pytest.mark.parametrize("is_seen_in_time", [True, False])
def test_a_late_file_is_kept_and_the_one_on_time_counts(workspace, is_seen_in_time):
    write(workspace, "experts.csv", "expert\nada\nbo\ncy\ndee\n")
    hand_in(workspace, "ada", "W1", "ABC")
    send(workspace, "W1/bo.csv", "ACB")
    if is_seen_in_time:
        update(workspace)
    deadline_passes(workspace, "W1")
    assert hand_in(workspace, "ada", "W1", "CBA").is_late
    send(workspace, "W1/cy.csv", "CBA", modified=1000)  # an old date on the file does not help
    expected = {"ada": "submitted", "bo": "submitted", "cy": "late", "dee": "missing"}
    assert statuses(workspace, "W1") == expected
    run = update(workspace)
    assert views(run, "W1") == {"ada": "ABC", "bo": "ACB"}
    assert list(set_aside(run).values()) == ["late", "late"]
    assert statuses(workspace, "W1") == expected
    assert "".join(panel.last_list(workspace, "ada", "W1")["item"]) == "ABC"

    panel.open_round(workspace, "w1", "2999-01-01")
    assert views(update(workspace), "W1") == {"ada": "CBA", "bo": "ACB", "cy": "CBA"}


def test_a_file_of_many_topics_is_late_for_one_alone(workspace):
    write(workspace, "inbox/ada.csv", table(("W1", "ada", "AB"), ("W2", "ada", "AB")))
    update(workspace)
    deadline_passes(workspace, "W1")
    write(workspace, "inbox/ada.csv", table(("W1", "ada", "BA"), ("W2", "ada", "BA")))
    run = update(workspace)
    assert (views(run, "W1"), views(run, "W2")) == ({"ada": "AB"}, {"ada": "BA"})
    assert run.rejected["status", "topic", "earlier_version_counts"].rows() == [
        ("late", "W1", True)
    ]


def test_a_deadline_is_in_the_schedules_zone_and_takes_in_its_day(workspace):
    configure(workspace, '[schedule]\ntimezone = "Asia/Tokyo"')
    opened = panel.open_round(workspace, "W1", "2030-03-01")
    assert opened == panel.load_panel(workspace).round("W1")
    assert opened.deadline == datetime(2030, 3, 1, 14, 59, 59, 999999, UTC)


def test_a_list_can_be_changed_or_withdrawn_until_the_deadline(workspace):
    send(workspace, "W1/bo.csv", "AB")
    write(workspace, "inbox/W1/ada.txt", "A\nB\n")
    update(workspace)
    receipt = hand_in(workspace, "ada", "W1", "BA")
    again = panel.submission(workspace, "ada", "W1")
    assert (again.time, again.sha256) == (receipt.time, receipt.sha256)
    assert "".join(panel.last_list(workspace, "ada", "W2")["item"]) == "BA"
    panel.withdraw(workspace, "ada", "W1")
    assert panel.submission(workspace, "ada", "W1") is None
    assert views(update(workspace), "W1") == {"bo": "AB"}
    assert statuses(workspace, "W2") == {"bo": "missing"}

    deadline_passes(workspace, "W1")
    with pytest.raises(InputError, match="deadline has passed"):
        panel.withdraw(workspace, "bo", "W1")
    with pytest.raises(InputError, match="deadline has passed"):
        hand_in(workspace, "bo", "W1", "BA", late_ok=False)


def test_an_expert_sees_only_their_own_part_of_an_export(workspace):
    write(workspace, "inbox/W1/export.csv", table(("W1", "ada", "AB"), ("W1", "bo", "BA")))
    assert panel.submission(workspace, "bo", "W1").table["expert"].to_list() == ["bo", "bo"]
    with pytest.raises(InputError, match="only the owner"):
        panel.withdraw(workspace, "bo", "W1")


def test_scores_stay_on_the_scale_and_are_read_whatever_the_settings(workspace):
    configure(workspace, '[reading]\nitem = "Company"')
    panel.open_round(workspace, "W1", answer="scores", scale=(1, 5))
    with pytest.raises(InputError, match="score 50 of 'B' is outside"):
        panel.submit_list(
            workspace, pl.DataFrame({"item": ["A", "B"], "score": [1, 50]}), "W1", "bo"
        )
    panel.submit_list(workspace, pl.DataFrame({"item": ["A", "B"], "score": [1, 5]}), "W1", "bo")
    assert views(update(workspace), "W1") == {"bo": "BA"}


def test_every_receipt_counts_when_many_submit_at_once(workspace):
    experts = [f"expert {number}" for number in range(24)]
    with ThreadPoolExecutor(12) as pool:
        list(pool.map(lambda expert: hand_in(workspace, expert, "W1", "ABC"), experts))
    assert views(update(workspace), "W1").keys() == set(experts)


def test_a_standing_view_carries_over_and_fades(workspace):
    configure(workspace, "[panel]\ncarry_over = 0.3")
    for week in range(1, 7):
        send(workspace, f"W{week}/ada.csv", "ABC")
    send(workspace, "W2/bo.csv", "CBA")
    send(workspace, "W6/bo.csv", "BAC")
    carried = update(workspace).lists.filter(expert="bo", rank=1).sort("topic")
    assert carried["topic", "item"].rows() == [("W2", "C"), ("W3", "C"), ("W4", "C"), ("W6", "B")]
    assert carried["confidence"].to_list() == pytest.approx([1, 0.3, 0.09, 1])
    assert statuses(workspace, "W3") == {"ada": "submitted", "bo": "missing"}


def in_week(week, items):
    """Each week has another true order."""
    return items.translate(str.maketrans(TRUE, "".join(Random(week).sample(TRUE, len(TRUE)))))


def send_history(workspace):
    for week in [*WEEKS, "W4"]:
        for expert, items in HISTORY.items():
            send(workspace, f"{week}/{expert}.csv", in_week(week, items))


def send_outcomes(workspace):
    for week in WEEKS:
        rows = "".join(f"{item},{-n}\n" for n, item in enumerate(in_week(week, TRUE)))
        write(workspace, f"truth/{week.lower()}.csv", "item,value\n" + rows)


@pytest.fixture(scope="module")
def honest(tmp_path_factory):
    """The last week's weights when the whole history is loaded in one go."""
    workspace = new_workspace(tmp_path_factory.mktemp("honest"))
    send_history(workspace)
    send_outcomes(workspace)
    run = update(workspace)
    assert run.consensus.experts.filter(topic="W4", expert="eve")["trust"].item() < 1
    return weights(run, "W4")


@pytest.mark.parametrize("runs_between", [True, False])
def test_lists_replaced_after_the_outcome_earn_no_record(workspace, honest, runs_between):
    send_history(workspace)
    update(workspace)
    send_outcomes(workspace)
    if runs_between:
        update(workspace)
    tick()
    for week in WEEKS:
        send(workspace, f"{week}/eve.csv", in_week(week, TRUE))
        send(workspace, f"{week}/newcomer.csv", in_week(week, TRUE))
    run = update(workspace)
    assert views(run, "W1")["eve"] == in_week("W1", TRUE)
    assert weights(run, "W4") == honest
    assert any("earn no track record" in note for note in run.notes)

    for truth in workspace.truth.iterdir():  # a correction opens no second chance
        truth.write_text(truth.read_text().replace("-7", "-8"))
    assert weights(update(workspace), "W4") == honest
    configure(workspace, "[panel]\nhindsight = true")
    assert weights(update(workspace), "W4")["eve"] > honest["eve"]


def test_removing_a_bad_call_does_not_wipe_the_record(workspace, honest):
    send_history(workspace)
    send_outcomes(workspace)
    update(workspace)
    for week in WEEKS:
        (workspace.inbox / week / "eve.csv").unlink()
    assert weights(update(workspace), "W4") == honest


def test_a_history_can_be_loaded_with_the_outcomes_first(workspace, honest):
    send(workspace, "W4/ada.csv", TRUE)
    send_outcomes(workspace)
    update(workspace)
    tick()
    send_history(workspace)
    assert weights(update(workspace), "W4") == honest
