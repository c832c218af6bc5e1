"""The files that were set aside, and how to settle one."""

from typing import Any

from starlette.responses import Response

from rankwalk.errors import InputError
from rankwalk.site.visit import Visit
from rankwalk.workspace import panel
from rankwalk.workspace.paths import FAILURE, Workspace


def troubles(workspace: Workspace, topic: str | None = None) -> dict[str, Any]:
    """What the latest run could not use, of one topic or of all."""
    run = workspace.latest()
    set_aside = run.record.rejected if run else []
    failed = run.record.failed_topics if run else {}
    failure = (workspace.store.read(FAILURE) or b"").decode()
    return {
        "run": run,
        "set_aside": [each for each in set_aside if topic in (None, each.topic)],
        "failures": [failure] * bool(failure)
        + [f"{name}: {cause}" for name, cause in failed.items() if topic in (None, name)],
    }


def show_all(visit: Visit) -> Response:
    return visit.show("owner/files", **troubles(visit.workspace))


def show(visit: Visit) -> Response:
    name = _file(visit)
    found = [each for each in troubles(visit.workspace)["set_aside"] if each.file == name]
    if not found:
        return visit.go("files", "That file is no longer set aside.")
    return visit.show(
        "owner/file", file=found[0], readings=panel.readings_of(visit.workspace, name)
    )


def settle(visit: Visit) -> Response:
    readings = panel.readings_of(visit.workspace, _file(visit))
    if not (choice := visit.chosen(readings)):
        raise InputError("choose one of the readings")
    panel.settle(visit.workspace, _file(visit), reading=choice.settings)
    return visit.go("files", "Settled. The file counts from the next run, in a moment.")


def admit(visit: Visit) -> Response:
    if not visit.typed("expert"):
        raise InputError("say whose file it is")
    panel.settle(visit.workspace, _file(visit), expert=visit.typed("expert"))
    return visit.go("files", "Admitted. The file counts from the next run, in a moment.")


def _file(visit: Visit) -> str:
    return visit.request.query_params.get("file", "")
