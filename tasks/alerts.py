"""Events for Prefect's automations, and messages to the addresses in `RANKWALK_ALERTS`."""

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from prefect import get_run_logger
from prefect.events import emit_event

from rankwalk.errors import InputError
from rankwalk.workspace.paths import Workspace

if TYPE_CHECKING:
    from apprise import Apprise

SUBMITTED, PUBLISHED = "rankwalk.inbox.changed", "rankwalk.consensus.published"
REJECTED, DRIFTED = "rankwalk.file.rejected", "rankwalk.features.drifted"
TOPIC_FAILED, FAILED = "rankwalk.topic.failed", "rankwalk.run.failed"
ALERTS = "RANKWALK_ALERTS"
MOST_LINES = 50  # of a message or a log, which a person reads


def resource(workspace: Workspace) -> dict[str, str]:
    return {
        "prefect.resource.id": f"rankwalk.workspace.{workspace.slug}",
        "prefect.resource.name": workspace.name,
        "rankwalk.workspace": str(workspace),
    }


def emit(workspace: Workspace, event: str, **payload: Any) -> None:
    emit_event(event, resource(workspace), payload=payload)


def recipients() -> "Apprise | None":
    """The addresses are in the environment and not in the settings, as they hold passwords."""
    if not (addresses := os.environ.get(ALERTS, "").split()):
        return None
    from apprise import Apprise

    found = Apprise()
    for number, address in enumerate(addresses, 1):
        if not found.add(address):
            cure = "write it as json://HOST/PATH or mailtos://USER:PASSWORD@HOST?to=ADDRESS"
            raise InputError(f"address {number} is not understood; {cure}", ALERTS)
    return found


def send_alert(workspace: Workspace, lines: Sequence[str]) -> None:
    """Send one message, if there is anything to say. A failure to send fails no run."""
    try:
        if lines and (addresses := recipients()):
            body, title = "\n".join(first_lines(lines)), f"rankwalk: {workspace.name}"
            if not addresses.notify(body, title, notify_type="warning", body_format="text"):
                get_run_logger().warning("An address in %s did not take the alert.", ALERTS)
    except InputError as error:
        get_run_logger().warning("%s", error)


def first_lines(lines: Sequence[str]) -> list[str]:
    more = len(lines) - MOST_LINES
    return [*lines[:MOST_LINES], *[f"and {more:,} more"] * (more > 0)]
