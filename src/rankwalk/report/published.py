"""The report of a workspace's published run."""

from dataclasses import replace

import polars as pl

from rankwalk.evaluation.explanation import changed_lists
from rankwalk.report.accuracy import Accuracy
from rankwalk.report.limits import of_topics
from rankwalk.report.rank_tables import describe_rank_tables
from rankwalk.report.report_input import EARLIER_RANKS, SUBMISSIONS, UPDATES, History, ReportInput
from rankwalk.report.wording import local_time
from rankwalk.report.writing import render
from rankwalk.workspace.backtesting import backtest_notes
from rankwalk.workspace.history import last_changes
from rankwalk.workspace.paths import Workspace
from rankwalk.workspace.runs import Run

_RUNS_BACK = 100
_WITH_SUBMISSIONS = 10  # of the latest changes


def from_run(workspace: Workspace, run: Run) -> ReportInput:
    is_replay = run.folder.parent == workspace.replays
    return ReportInput(
        run.lists,
        run.truth,
        run.options,
        run.consensus,
        run.record.notes,
        title=workspace.root.name,
        time=run.record.time,
        accuracy=_last_backtest(run),
        history=_history(run),
        rejected=run.rejected,
        features=None if is_replay else describe_rank_tables(workspace),
    )


case_of_run = from_run


def topic_report(workspace: Workspace, run: Run, topic: str, checksum: str | None = None) -> bytes:
    """The page of one topic."""
    return render(replace(from_run(workspace, run), only=[topic]))


def _last_backtest(run: Run) -> Accuracy | None:
    """The last full backtest, unless it tested other settings or had no outcomes yet."""
    tested = run.last_backtested
    if tested is None or tested.record.settings != run.record.settings:
        return None
    summary = tested.table("backtest")
    if (summary["against"][0] == "truth") != (run.truth is not None):
        return None
    when = f"this test is of the consensus of {local_time(tested.record.time)}"
    return Accuracy(summary, [when] * (tested.folder != run.folder) + backtest_notes(tested))


def _history(run: Run) -> History:
    updates, ranks, submissions = [], [EARLIER_RANKS.to_frame()], [SUBMISSIONS.to_frame()]
    for change in last_changes(run, run.consensus.topics["topic"], _RUNS_BACK):
        ranks.append(change.ranks_before())
        known, time = set(ranks[-1]["topic"]), local_time(change.run.record.time)
        updates += [(each, time, change.run is run, each not in known) for each in change.topics]
        if known and change.run.previous and len(submissions) <= _WITH_SUBMISSIONS:
            topics = ranks[-1]["topic"].unique()
            now, before = (of_topics(each.lists, topics) for each in (run, change.run.previous))
            submissions.append(changed_lists(now, before))
    return History(
        pl.DataFrame(updates, UPDATES, orient="row"), pl.concat(ranks), pl.concat(submissions)
    )
