"""The steps of a workspace's update as tasks, in this process or on Dask."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import asdict
from functools import cache, partial
from typing import Any, TypeVar, cast

import polars as pl
from prefect import Task
from prefect.task_runners import TaskRunner
from prefect.utilities.annotations import quote

from rankwalk import io, tasks
from rankwalk.errors import InputError, RankwalkError
from rankwalk.flows.outcome import Outcome
from rankwalk.methods import Consensus
from rankwalk.options import Options
from rankwalk.tables import Recipe
from rankwalk.tasks import workspaces
from rankwalk.workspace.drafts import Draft
from rankwalk.workspace.features.ranking import Job
from rankwalk.workspace.ingesting import Ingested
from rankwalk.workspace.paths import SETTINGS, Workspace
from rankwalk.workspace.runs import Run
from rankwalk.workspace.settings import load_settings
from rankwalk.workspace.solving import Solved
from rankwalk.workspace.updating import Steps

T = TypeVar("T")
E = TypeVar("E", bound=Exception)
# Submits a task to the cluster, and gives a function that waits for its result.
Submit = Callable[[Task[..., Any], dict[str, Any]], Callable[[], Any]]
# A task on Dask costs about 0.1 s, so topics go in few batches.
BATCHES_PER_WORKER, BATCHES_ON_A_CLUSTER = 2, 32


@contextmanager
def steps_as_tasks(workspace: Workspace, outcome: Outcome) -> Iterator[Steps]:
    """The steps for `update_all`. A cluster is started or joined only if one of them needs it."""
    dask = None
    with suppress(InputError):  # the update meets it too, and records it for `status`
        dask = load_settings(workspace).run.dask
    if isinstance(dask, str):
        batches, reaches_files = BATCHES_ON_A_CLUSTER, not workspace.local
    else:
        batches, reaches_files = BATCHES_PER_WORKER * dask if dask else 1, bool(dask)
    with ExitStack() as stack:
        runner = cache(lambda: stack.enter_context(_dask_runner(dask)))

        def submit(task: Task[..., Any], parameters: dict[str, Any]) -> Callable[[], Any]:
            return partial(runner().submit(task, parameters).result)

        def ingest(draft: Draft) -> Ingested:
            ingested = workspaces.ingest_inbox(draft)
            outcome.is_new = ingested.is_new
            return ingested

        yield Steps(
            ingest=ingest,
            solve=partial(_solve, submit=submit if dask else None),
            batches=batches,
            publish=_publish,
            fit=_fit,
            apply=partial(_apply, submit=submit if reaches_files else None),
            after_consensus=outcome.note_consensus,
            after_features=outcome.note_features,
        )


def _solve(
    tables: list[pl.DataFrame], options: Options, submit: Submit | None
) -> list[Consensus | RankwalkError]:
    settings = asdict(options) | {"prepared": True}

    def solve_here(table: pl.DataFrame) -> Consensus:
        return tasks.solve(tasks.build_operator(table, **settings))

    if submit and len(tables) > 1:  # one submission should not wait for a cluster
        # In one task, so that the operator need not travel back and forth.
        calls = [submit(tasks.solve, {"operator": table, "settings": settings}) for table in tables]
    else:
        calls = [partial(solve_here, table) for table in tables]
    return [_result_or(RankwalkError, call) for call in calls]


def _publish(draft: Draft, ingested: Ingested, solved: Solved) -> Run:
    # Unquoted, Prefect would search the record of each of the workspace's files for futures.
    return workspaces.publish(draft, cast(Ingested, quote(ingested)), cast(Solved, quote(solved)))


def _fit(files: Mapping[str, io.Location], recipe: Recipe, target: io.Location) -> None:
    tasks.fit_table(files, target, **asdict(recipe))


def _apply(jobs: list[Job], submit: Submit | None) -> list[pl.DataFrame | Exception]:
    calls = [(submit or _here)(*_task_of(job)) for job in jobs]
    # All are waited for, so that none writes on after the lease is released.
    return [_result_or(Exception, call) for call in calls]


def _task_of(job: Job) -> tuple[Task[..., Any], dict[str, Any]]:
    if job.settings.walk:
        return workspaces.walk_forward, {"job": job}
    places = {"table": job.table, "data": job.source, "target": job.target}
    return tasks.apply_table, {**places, "output": job.settings.output, "drift": True}


def _here(task: Task[..., Any], parameters: dict[str, Any]) -> Callable[[], Any]:
    return partial(task, **parameters)


def _result_or(kind: type[E], call: Callable[[], T]) -> T | E:
    try:
        return call()
    except kind as error:
        return error


def _dask_runner(dask: int | str | None) -> TaskRunner[Any]:
    """So many local workers, or the scheduler at an address."""
    try:
        from prefect_dask.task_runners import DaskTaskRunner
    except ImportError:
        raise InputError("this needs the extra rankwalk[dask]", SETTINGS, "run.dask") from None
    if isinstance(dask, str):
        return DaskTaskRunner(address=dask)
    cluster = {"n_workers": dask, "threads_per_worker": 1, "host": "127.0.0.1"}
    # Without TLS keys of its own, the cluster would run code for any user of the machine.
    return DaskTaskRunner(cluster_kwargs=cluster | {"dashboard_address": None, "security": True})
