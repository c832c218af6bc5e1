"""The deployments of a workspace, the same for `serve` and for a work pool."""

from typing import Any

from prefect.client.orchestration import get_client
from prefect.client.schemas.responses import DeploymentResponse
from prefect.deployments.runner import RunnerDeployment
from prefect.events import DeploymentEventTrigger
from prefect.schedules import Cron, Schedule
from prefect.types.entrypoint import EntrypointType

from rankwalk.errors import InputError
from rankwalk.flows.pipeline import run_pipeline
from rankwalk.flows.tracking import OUR_FLOWS
from rankwalk.tasks.alerts import SUBMITTED, resource
from rankwalk.workspace.paths import SETTINGS, Workspace
from rankwalk.workspace.settings import load_settings
from rankwalk.workspace.versions import release


def deployments(workspace: Workspace) -> list[RunnerDeployment]:
    """Neither has a concurrency limit, whose slot a killed run would hold: the lease does that."""
    return [nightly(workspace), on_submission(workspace)]


def nightly(workspace: Workspace) -> RunnerDeployment:
    return _deployment(
        workspace,
        "nightly",
        {"backtest": True},
        schedules=_schedules(workspace),
        description="The consensus, the backtest and the rank tables, on a schedule.",
    )


def on_submission(workspace: Workspace) -> RunnerDeployment:
    identity = {"prefect.resource.id": resource(workspace)["prefect.resource.id"]}
    return _deployment(
        workspace,
        "on-submission",
        {"features": False},
        triggers=[
            DeploymentEventTrigger.model_validate({"expect": [SUBMITTED], "match": identity})
        ],
        description="The consensus, when the inbox changes.",
    )


def remove_dead_deployments(workspace: Workspace, own_server: bool = False) -> None:
    """Delete the deployments that this workspace had before it was moved.

    A copy has the same id, and on a shared server the original keeps its deployments. The
    workspace's own server came along in the move or copy, with deployments that may have no id.
    """
    with get_client(sync_client=True) as client:
        for deployment in client.read_deployments(flow_filter=OUR_FLOWS):
            if deployment.parameters.get("workspace", str(workspace)) == str(workspace):
                continue
            if _id_tag(workspace) in deployment.tags:
                is_dead = own_server or _is_gone(deployment)
            else:
                is_dead = own_server and "rankwalk" in deployment.tags and _is_gone(deployment)
            if is_dead:
                client.delete_deployment(deployment.id)


def _is_gone(deployment: DeploymentResponse) -> bool:
    try:
        Workspace.at(deployment.parameters["workspace"])
    except (InputError, OSError) as error:
        return isinstance(error, InputError)  # and not merely out of reach
    return False


def _deployment(
    workspace: Workspace, name: str, parameters: dict[str, bool], **how: Any
) -> RunnerDeployment:
    return RunnerDeployment.from_flow(
        run_pipeline,
        name=f"{name}-{workspace.slug}",
        parameters={"workspace": str(workspace), **parameters},
        version=release(),
        tags=["rankwalk", _id_tag(workspace)],
        entrypoint_type=EntrypointType.MODULE_PATH,
        **how,
    )


def _id_tag(workspace: Workspace) -> str:
    return f"workspace-{workspace.id[:12]}"


def _schedules(workspace: Workspace) -> list[Schedule]:
    schedule = load_settings(workspace).schedule
    try:
        return [Cron(schedule.cron, timezone=schedule.timezone.key)] if schedule.cron else []
    except ValueError:
        cause = f"{schedule.cron!r} is no cron expression, as '0 2 * * *' is"
        raise InputError(cause, SETTINGS, "schedule.cron") from None
