"""Write a report in the format that its file name asks for."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Unpack

from rankwalk import io
from rankwalk.api import Settings, Source, TableSource
from rankwalk.errors import InputError
from rankwalk.report.analysis import Analysis
from rankwalk.report.anonymity import without_names
from rankwalk.report.page import write_page
from rankwalk.report.plot import write_plot
from rankwalk.report.report_input import ReportInput
from rankwalk.report.workbook import write_sheets
from rankwalk.request import Request
from rankwalk.workspace.paths import Workspace
from rankwalk.writers import check_target

FORMATS: dict[str, Callable[[Analysis, Path], None]] = {
    ".html": write_page,
    ".xlsx": write_sheets,
    ".svg": write_plot,
}


def write_report(
    source: Source | Workspace,
    path: str | io.Location,
    *,
    title: str | None = None,
    only: Iterable[str] | None = None,
    anonymous: bool | None = None,
    truth: Source | None = None,
    features: TableSource | None = None,
    unranked: bool = False,
    groups: TableSource | None = None,
    **settings: Unpack[Settings],
) -> None:
    """Write a report on a consensus, for those who must defend it.

    Args:
        source: A workspace, as a folder, a URL or a `Workspace`, whose latest run is reported on.
            Or whatever `combine` takes.
        path: A file or a URL. Its extension picks the format: `.html` is a page that works
            offline, `.xlsx` a workbook and `.svg` a plot of the leading topic.
        title: The page's title. By default the workspace's name, or "Consensus ranking".
        only: The topics to report on. By default all, as far as there is room.
        anonymous: Whether to number the experts and files, and leave out the text that can name
            them. By default `report.anonymous` of a workspace's settings, and else false.
        truth: The known outcomes, as for `combine`.
        features: The items' features, as for `combine`.
        unranked: Also place the items that only `features` has.
        groups: A file or table with `item`, `group` and maybe `topic`, as for `backtest`.
        **settings: Any other arguments of `combine`. A workspace has its own, and takes none.

    Raises:
        InputError: If the source cannot be read, or the path has another extension or no folder.

    Example:
        >>> lists = {"ada": ["Oslo", "Rome", "Lima"], "bo": ["Rome", "Oslo"]}
        >>> write_report(lists, "cities.html", anonymous=True)

    See also:
        docs/defending.md, for each section, its method and its limits.
    """
    check_target(target := io.locate(path), FORMATS)
    inputs = {"truth": truth, "features": features, "groups": groups, "unranked": unranked or None}
    report = _read(source, {k: v for k, v in inputs.items() if v is not None} | dict(settings))
    report = replace(
        report,
        title=title or report.title,
        only=None if only is None else [only] if isinstance(only, str) else list(only),
        anonymous=report.anonymous if anonymous is None else anonymous,
    )
    save(report, target)


def save(report: ReportInput, path: str | io.Location) -> Analysis:
    """Write whole or not at all, and give what was worked out."""
    analysis = without_names(Analysis(report)) if report.anonymous else Analysis(report)
    with io.replacing(path) as draft:
        FORMATS[draft.suffix.lower()](analysis, draft)
    return analysis


def render(report: ReportInput, suffix: str = ".html") -> bytes:
    """What `save` would write to a file with this extension."""
    with TemporaryDirectory() as folder:
        save(report, path := Path(folder, f"report{suffix}"))
        return path.read_bytes()


def _read(source: Any, settings: dict[str, Any]) -> ReportInput:
    if isinstance(source, str | Path | io.Url) and Workspace(source).inbox.is_dir():
        source = Workspace(source)
    if not isinstance(source, Workspace):
        request = Request.of(source, **settings).prepared()
        return ReportInput.from_request(request, request.solve())
    if settings:
        cause = (
            f"a workspace takes its settings from rankwalk.toml; leave out {next(iter(settings))}"
        )
        raise InputError(cause, str(source))
    from rankwalk.report.published import from_run
    from rankwalk.workspace.runs import published_run

    return from_run(source, published_run(source))
