"""The commands that merge files without a workspace: combine and backtest."""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from pathlib import Path
from typing import Any

from rankwalk.cli.reading import add_reading_flags, read_settings
from rankwalk.options import METHOD_NAMES, Options

_NUMBERS = {
    "top": (int, "K", "how many items make the top"),
    "truth_delay": (int, "N", "how many topics late a truth arrives"),
    "restart": (float, "P", "the chance of a jump in the walks"),
    "pull": (float, "W", "the draw toward an average item in luce and plackett_luce"),
}


def register(add_command: Callable[..., ArgumentParser]) -> None:
    parser = add_command("combine", help="merge ranking files into one consensus")
    _add_flags(parser, combine, "the consensus: .csv, .parquet, .json, an .xlsx or an .html report")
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
    from rankwalk.cli.output import emit, tell, working

    with working("Merging the rankings"):
        request = Request.of(arguments.paths, arguments.truth, **_settings(arguments)).with_record()
        consensus = request.solve(arguments.intervals)
    tell(consensus.notes)
    emit(consensus.ranking, arguments.output)


def backtest(arguments: Namespace) -> None:
    from rankwalk import api
    from rankwalk.cli.output import emit, tell, working

    with working("Comparing the methods"):
        found = api.backtest(
            arguments.paths, arguments.truth, methods=arguments.compare, **_settings(arguments)
        )
    tell(found.notes)
    if arguments.output:
        emit(found.consensus.ranking, arguments.output)
    emit(found.summary.drop("chosen", "against"), None)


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
