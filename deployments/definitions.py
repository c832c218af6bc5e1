"""The deployments of a workspace, the same for `serve` and for a work pool."""

from typing import Any

from prefect.client.orchestration import get_client
from prefect.deployments.runner import RunnerDeployment
from prefect.events import DeploymentEventTrigger
from prefect.exceptions import ObjectNotFound
from prefect.schedules import Cron, Schedule
from prefect.types.entrypoint import EntrypointType

from rankwalk.errors import InputError
from rankwalk.flows.pipeline import run_pipeline
from rankwalk.tasks.announcing import SUBMITTED, resource
from rankwalk.workspace.paths import Workspace
from rankwalk.workspace.settings import SETTINGS, load_settings
from rankwalk.workspace.versions import release


def deployments(workspace: Workspace) -> list[RunnerDeployment]:
    """Neither has a concurrency limit, whose slot a killed run would hold: the lock does that."""

    def deployment(name: str, parameters: dict[str, bool], **how: Any) -> RunnerDeployment:
        return RunnerDeployment.from_flow(
            run_pipeline,
            name=f"{name}-{workspace.slug}",
            parameters={"workspace": str(workspace.root), **parameters},
            version=release(),
            tags=["rankwalk"],
            entrypoint_type=EntrypointType.MODULE_PATH,
            **how,
        )

    identity = {"prefect.resource.id": resource(workspace)["prefect.resource.id"]}
    on_submission = DeploymentEventTrigger.model_validate(
        {"expect": [SUBMITTED], "match": identity}
    )
    return [
        deployment(
            "nightly",
            {"backtest": True},
            schedules=_schedules(workspace),
            description="The consensus, the backtest and the rank tables, on a schedule.",
        ),
        deployment(
            "on-submission",
            {"features": False},
            triggers=[on_submission],
            description="The consensus, when the inbox changes.",
        ),
    ]


def deploy(workspace: Workspace, pool: str) -> list[str]:
    """Put the deployments on a work pool, and give their names."""
    with get_client(sync_client=True) as client:
        try:
            client.read_work_pool(pool)
        except ObjectNotFound:
            cure = f"make it with `prefect work-pool create {pool} --type process`"
            raise InputError(f"there is no work pool {pool!r}; {cure}") from None
    defined = deployments(workspace)
    for deployment in defined:
        deployment.apply(work_pool_name=pool)
    return [deployment.full_name for deployment in defined]


def _schedules(workspace: Workspace) -> list[Schedule]:
    schedule = load_settings(workspace).schedule
    try:
        return [Cron(schedule.cron, timezone=schedule.timezone.key)] if schedule.cron else []
    except ValueError:
        cause = f"{schedule.cron!r} is no cron expression, as '0 2 * * *' is"
        raise InputError(cause, SETTINGS, "schedule.cron") from None
