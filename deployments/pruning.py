"""Keep the database of a workspace's own server from growing: Prefect prunes only by age."""

from prefect.client.orchestration import get_client
from prefect.client.schemas.filters import FlowFilter, FlowRunFilter
from prefect.client.schemas.sorting import FlowRunSort

from rankwalk.flows.tracking import OUR_FLOWS

KEPT_RUNS = 200  # of each flow: a month of 30 files a week and a run every night
_ENDED = FlowRunFilter.model_validate(
    {"state": {"type": {"any_": ["COMPLETED", "FAILED", "CRASHED", "CANCELLED"]}}}
)


def prune_runs(kept: int = KEPT_RUNS) -> None:
    """Delete old flow runs, except one that has a key's latest artifact.

    The server's vacuum of orphans then deletes their artifacts.
    """
    with get_client(sync_client=True) as client:
        spared = {artifact.flow_run_id for artifact in client.read_latest_artifacts()}
        for flow in client.read_flows(flow_filter=OUR_FLOWS):
            for run in client.read_flow_runs(
                flow_filter=FlowFilter.model_validate({"id": {"any_": [flow.id]}}),
                flow_run_filter=_ENDED,
                sort=FlowRunSort.EXPECTED_START_TIME_DESC,
                offset=kept,
            ):
                if run.id not in spared:
                    client.delete_flow_run(run.id)
