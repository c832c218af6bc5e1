"""The one sequence of steps of a run, which `Workspace.update` and the Prefect flows share."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import datetime

from rankwalk import io
from rankwalk.errors import InputError
from rankwalk.readers import is_skipped
from rankwalk.workspace import ingesting, publishing, solving
from rankwalk.workspace.drafts import Draft, drafting
from rankwalk.workspace.faults import plain_disk_faults
from rankwalk.workspace.features import FeatureState, feature_state, ranking, training
from rankwalk.workspace.ingesting import Ingested
from rankwalk.workspace.ledger import LEDGER
from rankwalk.workspace.paths import Workspace
from rankwalk.workspace.replaying import as_published
from rankwalk.workspace.runs import Run
from rankwalk.workspace.settings import load_settings
from rankwalk.workspace.times import parse_past_time


@dataclass(frozen=True)
class Steps:
    """The work of a run, for an orchestrator to wrap. Each step is safe to call twice."""

    ingest: Callable[[Draft], Ingested] = ingesting.ingest
    solve: solving.Solver = solving.solve_batches
    batches: int = 1  # the most tables that the changed topics are shared out over
    publish: Callable[[Draft, Ingested, solving.Solved], Run] = publishing.publish
    fit: training.Fitter = training.fit_table
    apply: ranking.Applier = ranking.apply_tables
    after_consensus: Callable[[Run], object] = lambda _: None  # these two for `update_all`
    after_features: Callable[[FeatureState], object] = lambda _: None


PLAIN = Steps()


def update(workspace: Workspace, as_of: datetime | str | None = None, steps: Steps = PLAIN) -> Run:
    """Publish the consensus of the files now in the inbox, or reproduce that of a past time."""
    with drafting(workspace, parse_past_time(as_of) if isinstance(as_of, str) else as_of) as draft:
        ingested = steps.ingest(draft)
        if draft.base and not ingested.is_new:
            publishing.save_ledger(draft, ingested)
            publishing.make_latest(draft, ingested, draft.base)
            return draft.base
        solved = solving.solve_changed(ingested, draft.base, steps.solve, steps.batches)
        if draft.as_of:
            ingested, solved = as_published(draft, ingested, solved)
        return steps.publish(draft, ingested, solved)


def update_features(workspace: Workspace, steps: Steps = PLAIN) -> FeatureState:
    """Fit a table if the training data changed, and rank the incoming files that are due."""
    with workspace.store.lease("features") as confirm_lease, plain_disk_faults():
        settings = load_settings(workspace)
        features, settle_seconds = settings.features, settings.run.settle_seconds
        trained = training.train(workspace, features, settle_seconds, steps.fit)
        confirm_lease()
        jobs = ranking.plan(workspace, trained, features, settle_seconds)
        outcomes = steps.apply(jobs) if jobs else []
        confirm_lease()
        ranking.record(workspace, jobs, outcomes)
        state = feature_state(workspace, features)
        ranking.write_index(state)
        return replace(state, done=[job.file for job in jobs])


def update_all(
    workspace: Workspace,
    as_of: datetime | str | None = None,
    steps: Steps = PLAIN,
    features: bool = True,
) -> Run | None:
    """Both jobs; neither waits for the other's input to be mended. None without a consensus."""
    due, run, state = jobs(workspace) if features and not as_of else {"consensus"}, None, None
    try:
        if "consensus" in due:
            steps.after_consensus(run := update(workspace, as_of, steps))
    finally:
        if "features" in due:
            steps.after_features(state := update_features(workspace, steps))
    if state and state.fault:
        raise InputError(state.fault)
    return run


def jobs(workspace: Workspace) -> set[str]:
    """Which of `consensus` and `features` a workspace is used for."""
    if not (io.list_files(workspace.features, is_skipped) or workspace.ranked_features.is_dir()):
        return {"consensus"}
    has_rankings = (workspace.root / LEDGER).is_file() or io.list_files(workspace.inbox, is_skipped)
    return {"consensus", "features"} if has_rankings else {"features"}
