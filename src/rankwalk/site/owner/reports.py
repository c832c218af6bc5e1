"""The reports of closed rounds, and of the current and past runs."""

from itertools import islice

from starlette.exceptions import HTTPException
from starlette.responses import HTMLResponse, Response

from rankwalk.errors import InputError
from rankwalk.report import render
from rankwalk.report.published import from_run
from rankwalk.site.guards import REPORT_HEADERS
from rankwalk.site.visit import Visit
from rankwalk.workspace import panel
from rankwalk.workspace.runs import REPORT

_RUNS_SHOWN = 50


def show_all(visit: Visit) -> Response:
    runs = [run for run in islice(visit.workspace.history(), _RUNS_SHOWN) if run.is_whole]
    return visit.show("owner/reports", runs=runs, closings=_closed(visit))


def show_run(visit: Visit) -> Response:
    name, workspace = visit.request.path_params["run"], visit.workspace
    run = workspace.latest() if name == "latest" else workspace.run(name)
    if run is None:
        raise InputError("there is no report yet; it comes with the first list")
    if (run.folder / REPORT).exists():
        return HTMLResponse((run.folder / REPORT).read_bytes(), headers=REPORT_HEADERS)
    if not run.is_whole:
        raise InputError("this run is too old to have kept its report; see Reports for the others")
    # The pipeline adds a report after its run, and in a burst only for the last one.
    return HTMLResponse(render(from_run(workspace, run), ".html"), headers=REPORT_HEADERS)


def show_closed(visit: Visit) -> Response:
    if not (closing := _closed(visit).get(visit.request.path_params["number"])):
        raise HTTPException(404, "There is no such report.")
    return HTMLResponse(panel.closed_file(visit.workspace, closing, REPORT), headers=REPORT_HEADERS)


def _closed(visit: Visit) -> dict[int, panel.Closing]:
    """Each closing by its line on the record."""
    record = enumerate(visit.panel.closings, 1)
    return {number: each for number, each in record if each.checksum}
