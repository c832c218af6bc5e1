"""The commands that merge files without a workspace: combine and backtest."""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rankwalk.cli.reading import add_reading_flags, read_settings
from rankwalk.options import METHOD_NAMES, Options

if TYPE_CHECKING:
    from rankwalk.api import Request
    from rankwalk.evaluation.backtest import Backtest
    from rankwalk.methods import Consensus

_REPORTS = (".xlsx", ".html", ".svg")
_NUMBERS = {
    "top": (int, "K", "how many items make the top"),
    "truth_delay": (int, "N", "how many topics late a truth arrives"),
    "restart": (float, "P", "the chance of a jump in the walks"),
    "pull": (float, "W", "the draw toward an average item in luce and plackett_luce"),
}


def register(add_command: Callable[..., ArgumentParser]) -> None:
    parser = add_command("combine", help="merge ranking files into one consensus")
    _add_flags(
        parser,
        combine,
        "a .csv, .parquet or .json table, .xlsx workbook, .html report or .svg plot",
    )
    parser.add_argument(
        "--intervals", action="store_true", help="add 90%% ranges of ranks, and the top's chance"
    )
    add_reading_flags(parser)

    parser = add_command("backtest", help="compare the methods on your own history")
    _add_flags(parser, backtest, "write the walk-forward consensus, as combine does")
    parser.add_argument(
        "--compare",
        action="append",
        choices=METHOD_NAMES,
        metavar="M",
        help="compare only this method, --method and mean; can be repeated",
    )
    add_reading_flags(parser)


def combine(arguments: Namespace) -> None:
    from rankwalk.api import Request
    from rankwalk.cli.output import tell, working

    _check_output(arguments.output)
    with working("Merging the rankings"):
        request = Request.of(arguments.paths, arguments.truth, **_settings(arguments)).with_record()
        consensus = request.solve(arguments.intervals)
    tell(consensus.notes)
    _write(request, consensus, arguments.output)


def backtest(arguments: Namespace) -> None:
    from rankwalk.api import Request
    from rankwalk.cli.output import emit, tell, working
    from rankwalk.evaluation.backtest import compare_methods

    _check_output(arguments.output)
    with working("Comparing the methods"):
        request = Request.of(arguments.paths, arguments.truth, **_settings(arguments))
        found = compare_methods(request.table, request.truth, request.options, arguments.compare)
    tell(request.notes + found.notes)
    if arguments.output:
        _write(request, found.consensus, arguments.output, found)
    emit(found.summary.drop("chosen", "against"), None)


def _check_output(output: Path | None) -> None:
    from rankwalk.writers import TABLE_FORMATS, check_target

    if output:
        check_target(output, TABLE_FORMATS + _REPORTS)


def _write(
    request: "Request",
    consensus: "Consensus",
    output: Path | None,
    tested: "Backtest | None" = None,
) -> None:
    from rankwalk.cli.output import emit, working

    if not output or output.suffix.lower() not in _REPORTS:
        return emit(consensus.ranking, output)
    from rankwalk.report import Accuracy, Case, save

    with working("Writing the report"):
        if tested:  # a backtest keeps the track record to itself
            case = Case.of(request.with_record(), consensus, Accuracy(tested.summary, tested.notes))
        else:
            case = Case.of(request, consensus)
        save(case, output)


def _add_flags(parser: ArgumentParser, run: Callable[[Namespace], None], output: str) -> None:
    parser.set_defaults(run=run)
    parser.add_argument("paths", nargs="+", type=Path, metavar="PATH", help="a file or a folder")
    parser.add_argument("-o", "--output", type=Path, metavar="FILE", help=output)
    methods = f"{', '.join(METHOD_NAMES)} (default: {Options.method})"
    parser.add_argument("--method", choices=METHOD_NAMES, metavar="M", help=methods)
    parser.add_argument(
        "--weights", choices=("learned", "given"), help="default: learned for luce, else given"
    )
    parser.add_argument("--truth", type=Path, metavar="PATH", help="outcomes: a file or a folder")
    for name, (kind, value, text) in _NUMBERS.items():
        text = f"{text} (default: {getattr(Options, name)})"
        parser.add_argument(f"--{name.replace('_', '-')}", type=kind, metavar=value, help=text)


def _settings(arguments: Namespace) -> dict[str, Any]:
    given = {name: getattr(arguments, name) for name in ("method", "weights", *_NUMBERS)}
    return {name: value for name, value in given.items() if value is not None} | read_settings(
        arguments
    )
