"""The report on a workspace's published run."""

from dataclasses import replace

import polars as pl

from rankwalk.report.accuracy import Accuracy
from rankwalk.report.limits import of_topics
from rankwalk.report.rank_tables import describe_rank_tables
from rankwalk.report.report_input import (
    EARLIER_RANKS,
    ROUNDS,
    SUBMISSIONS,
    UPDATES,
    History,
    ReportInput,
)
from rankwalk.report.wording import local_time
from rankwalk.report.writing import render
from rankwalk.workspace.backtesting import read_backtest, without_hindsight
from rankwalk.workspace.history import Change, last_changes
from rankwalk.workspace.panel import Panel, panel_of
from rankwalk.workspace.paths import Workspace
from rankwalk.workspace.runs import Run

_RUNS_BACK = 100
_WITH_CAUSES = 10  # of the latest changes; each takes reading the lists of two runs
_OLDER = "this page has no room for the causes of an older update; `rankwalk explain` gives them"


def from_run(workspace: Workspace, run: Run) -> ReportInput:
    """All that a report says about a run."""
    panel, topics = panel_of(run), run.consensus.topics["topic"]
    of_topics_alone = set(run.consensus.notes)
    in_use = run.lists["file"].unique().implode()
    return ReportInput(
        run.lists,
        run.truth,
        run.options,
        run.consensus,
        [note for note in run.notes if note not in of_topics_alone],
        title=workspace.name,
        time=run.record.time,
        anonymous=run.record.settings.get("report", {}).get("anonymous", False),
        accuracy=_last_backtest(run),
        history=_history(run),
        set_aside=run.rejected.with_columns(
            counts=pl.col("earlier_version_counts") | pl.col("file").is_in(in_use),
        ),
        tested_lists=without_hindsight(run),
        items=panel.items_in(topics),
        rounds=_rounds(panel, topics),
        roster=list(panel.expert_names),
        rank_tables=None if run.is_replay else describe_rank_tables(workspace),
    )


def topic_report(workspace: Workspace, run: Run, topic: str, checksum: str | None = None) -> bytes:
    """The page of one topic, to be kept with its closed round."""
    report = from_run(workspace, run)
    closing = pl.DataFrame([{"topic": topic, "checksum": checksum}], ROUNDS)
    rounds = report.rounds.update(closing, "topic", how="full")
    return render(replace(report, only=[topic], rounds=rounds, rank_tables=None))


def _rounds(panel: Panel, topics: pl.Series) -> pl.DataFrame:
    rows = []
    for topic, each in zip(topics, map(panel.round, topics), strict=True):
        # A round that is still being closed has no checksum yet.
        closed = each.closed if each.is_frozen else None
        if each.deadline or closed:
            deadline = each.deadline and local_time(each.deadline)
            rows.append(
                (topic, deadline, closed and local_time(closed.time), closed and closed.checksum)
            )
    return pl.DataFrame(rows, ROUNDS, orient="row")


def _last_backtest(run: Run) -> Accuracy | None:
    """The last full backtest, unless it tested other settings or had no outcomes yet."""
    tested = run.last_backtested
    if tested is None or _tested_settings(tested) != _tested_settings(run):
        return None
    summary, notes, by_group = read_backtest(tested)
    if summary.is_empty() or (summary["against"][0] == "truth") != (run.truth is not None):
        return None
    when = f"this test is of the consensus of {local_time(tested.record.time)}"
    return Accuracy(summary, [when] * (tested.folder != run.folder) + notes, by_group)


def _tested_settings(run: Run) -> dict[str, object]:
    return {name: values for name, values in run.record.settings.items() if name != "report"}


def _history(run: Run) -> History:
    changes = list(last_changes(run, run.consensus.topics["topic"], _RUNS_BACK))
    latest = next((change for change in changes if change.run is run), Change(run, []))
    ranks, submissions = [EARLIER_RANKS.to_frame()], [SUBMISSIONS.to_frame()]
    updates, replaced = [], []
    for age, change in enumerate(changes):
        ranks.append(change.ranks_before())
        topics, time = ranks[-1]["topic"].unique(), local_time(change.run.record.time)
        causes = change.other_causes() if age < _WITH_CAUSES and len(topics) else {}
        updates += [(each, time, change is latest, causes.get(each, [_OLDER])) for each in topics]
        if causes and (earlier := change.run.previous):
            submissions.append(of_topics(change.lists, topics))
            replaced.append(earlier.lists.join(submissions[-1], ["topic", "expert"], how="semi"))
    return History(
        pl.DataFrame(updates, UPDATES, orient="row"),
        pl.concat(ranks),
        pl.concat(submissions),
        pl.concat(replaced, how="diagonal") if replaced else None,
        frozenset(latest.lists["topic"]),
        frozenset(latest.outcomes),
    )
