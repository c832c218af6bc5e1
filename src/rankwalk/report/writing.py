"""Write a report in the format that its file name asks for."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from rankwalk.api import Request
from rankwalk.errors import InputError
from rankwalk.report.case import Case
from rankwalk.report.findings import Findings
from rankwalk.report.page import write_page
from rankwalk.report.plot import write_plot
from rankwalk.report.workbook import write_sheets
from rankwalk.workspace.paths import Workspace
from rankwalk.writers import check_target, replacing

FORMATS: dict[str, Callable[[Findings, Path], None]] = {
    ".html": write_page,
    ".xlsx": write_sheets,
    ".svg": write_plot,
}


def write_report(
    source: Any,
    path: str | Path,
    *,
    title: str | None = None,
    only: Iterable[str] | None = None,
    **settings: Any,
) -> None:
    """Write an .html report, an .xlsx workbook or an .svg plot, of all topics or `only` some.

    The source is a workspace, whose latest run is reported on, or whatever `combine` takes, with
    its `truth` and other settings.
    """
    check_target(path := Path(path), FORMATS)
    case = _case_of(source, settings)
    focus = None if only is None else [only] if isinstance(only, str) else list(only)
    save(replace(case, title=title or case.title, only=focus), path)


def save(case: Case, path: Path) -> Findings:
    """Write whole or not at all, and give what was found."""
    findings = Findings(case)
    with replacing(path) as draft:
        FORMATS[path.suffix.lower()](findings, draft)
    return findings


def _case_of(source: Any, settings: dict[str, Any]) -> Case:
    if not (isinstance(source, str | Path) and Workspace(Path(source).expanduser()).inbox.is_dir()):
        request = Request.of(source, **settings).with_record()
        return Case.of(request, request.solve())
    if settings:
        cause = (
            f"a workspace takes its settings from rankwalk.toml; leave out {next(iter(settings))}"
        )
        raise InputError(cause, str(source))
    from rankwalk.report.published import case_of_run
    from rankwalk.workspace.runs import published_run

    workspace = Workspace.at(source)
    return case_of_run(workspace, published_run(workspace))
