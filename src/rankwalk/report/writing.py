"""Write a report in the format that its file name asks for."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from rankwalk.api import Request
from rankwalk.errors import InputError
from rankwalk.report.analysis import Analysis
from rankwalk.report.page import write_page
from rankwalk.report.plot import write_plot
from rankwalk.report.report_input import ReportInput
from rankwalk.report.workbook import write_sheets
from rankwalk.workspace.paths import Workspace
from rankwalk.writers import check_target, replacing

FORMATS: dict[str, Callable[[Analysis, Path], None]] = {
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
    report = _input_of(source, settings)
    focus = None if only is None else [only] if isinstance(only, str) else list(only)
    save(replace(report, title=title or report.title, only=focus), path)


def save(report: ReportInput, path: Path) -> Analysis:
    """Write whole or not at all, and give what was found."""
    analysis = Analysis(report)
    with replacing(path) as draft:
        FORMATS[path.suffix.lower()](analysis, draft)
    return analysis


def render(report: ReportInput, suffix: str = ".html") -> bytes:
    with TemporaryDirectory() as folder:
        save(report, path := Path(folder, "report" + suffix))
        return path.read_bytes()


def _input_of(source: Any, settings: dict[str, Any]) -> ReportInput:
    if not (isinstance(source, str | Path) and Workspace(Path(source).expanduser()).inbox.is_dir()):
        request = Request.of(source, **settings).with_record()
        return ReportInput.from_request(request, request.solve())
    if settings:
        cause = (
            f"a workspace takes its settings from rankwalk.toml; leave out {next(iter(settings))}"
        )
        raise InputError(cause, str(source))
    from rankwalk.report.published import from_run
    from rankwalk.workspace.runs import published_run

    workspace = Workspace.at(source)
    return from_run(workspace, published_run(workspace))
