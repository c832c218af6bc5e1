"""The commands that merge files without a workspace: combine and backtest."""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, Any, get_args

from rankwalk.cli.reading import add_reading_flags, read_settings
from rankwalk.options import METHOD_NAMES, Norm, Options, Weights

if TYPE_CHECKING:
    from rankwalk.evaluation.backtest import Backtest
    from rankwalk.methods import Consensus
    from rankwalk.request import Request

_REPORTS = (".xlsx", ".html", ".svg")
_CHOICES = {
    "method": (METHOD_NAMES, f"default: {Options.method}"),
    "weights": (get_args(Weights), "default: learned for luce, else given"),
    "norm": (get_args(Norm), f"for combsum and combmnz; default: {Options.norm}"),
}
_NUMBERS = {
    "top": (int, "K", "how many items make the top"),
    "truth_delay": (int, "N", "how many topics late a truth arrives"),
    "restart": (float, "P", "the chance of a jump in the walks"),
    "pull": (float, "W", "the draw toward an average item in luce and plackett_luce"),
    "rrf_k": (float, "K", "the k of rrf, which gives an item 1 / (k + rank)"),
    "universe": (int, "N", "for rra, the number of items that the lists were chosen from"),
}


def register(add_command: Callable[..., ArgumentParser]) -> None:
    parser = add_command("combine", help="merge ranking files into one consensus")
    _add_flags(
        parser,
        combine,
        "a .csv, .parquet or .json table, TREC .run, .xlsx workbook, .html report or .svg plot",
    )
    parser.add_argument(
        "--intervals", action="store_true", help="add 90%% ranges of ranks, and the top's chance"
    )
    parser.add_argument(
        "--unranked", action="store_true", help="also place the items that only --features has"
    )
    add_reading_flags(parser)

    parser = add_command("backtest", help="compare the methods on your own history")
    _add_flags(parser, backtest, "write the walk-forward consensus, as combine does")
    parser.add_argument(
        "--compare",
        action="append",
        choices=METHOD_NAMES,
        metavar="M",
        help="compare only this method, --method and a plain average; can be repeated",
    )
    parser.add_argument("--groups", metavar="FILE", help="item and group: also score each group")
    add_reading_flags(parser)


def combine(arguments: Namespace) -> None:
    from rankwalk.cli.output import emit, tell, working

    with working("Merging the rankings"):
        request = _request(arguments, unranked=arguments.unranked)
        request = request.prepared() if _wants_report(arguments) else request
        consensus = request.solve(arguments.intervals)
    tell(consensus.notes)
    if _wants_report(arguments):
        _write_report(arguments, request, consensus)
    else:
        emit(consensus.ranking, arguments.output)


def backtest(arguments: Namespace) -> None:
    from rankwalk.cli.output import emit, tell, working

    with working("Comparing the methods"):
        request = _request(arguments, groups=arguments.groups).prepared()
        found = request.backtest(arguments.compare)
    tell(found.notes)
    if _wants_report(arguments):
        _write_report(arguments, request, found.consensus, found)
    elif arguments.output:
        emit(found.consensus.ranking, arguments.output)
    summary = found.summary.drop("chosen", "against")
    if arguments.groups:
        import polars as pl

        overall = summary.select(pl.lit(None, pl.String).alias("group"), pl.all())
        summary = pl.concat([overall, found.by_group], how="diagonal")
    emit(summary, None)


def _request(arguments: Namespace, **own: Any) -> "Request":
    from rankwalk.request import Request
    from rankwalk.writers import RUN_FORMATS, TABLE_FORMATS, check_target

    if arguments.output:
        check_target(arguments.output, TABLE_FORMATS + RUN_FORMATS + _REPORTS)
    given = {name: getattr(arguments, name) for name in (*_CHOICES, *_NUMBERS, "features")}
    settings = {name: value for name, value in given.items() if value is not None}
    return Request.of(
        arguments.paths, arguments.truth, **settings, **own, **read_settings(arguments)
    )


def _wants_report(arguments: Namespace) -> bool:
    return str(arguments.output).lower().endswith(_REPORTS)


def _write_report(
    arguments: Namespace,
    request: "Request",
    consensus: "Consensus",
    tested: "Backtest | None" = None,
) -> None:
    from rankwalk.cli.output import working
    from rankwalk.report import Accuracy, ReportInput, save

    with working("Writing the report"):
        accuracy = None
        if tested:
            own_notes = tested.notes[len(request.notes) :]
            accuracy = Accuracy(tested.summary, own_notes, tested.by_group)
        report = ReportInput.from_request(request, consensus, accuracy)
        save(replace(report, anonymous=arguments.anonymous), arguments.output)


def _add_flags(parser: ArgumentParser, run: Callable[[Namespace], None], output: str) -> None:
    parser.set_defaults(run=run)
    parser.add_argument("paths", nargs="+", metavar="PATH", help="a file, a folder or a URL")
    parser.add_argument("-o", "--output", metavar="FILE", help=output)
    parser.add_argument("--anonymous", action="store_true", help="a report without experts' names")
    parser.add_argument("--truth", metavar="PATH", help="outcomes: a file or a folder")
    parser.add_argument("--features", metavar="FILE", help="numbers that describe the items")
    for name, (choices, text) in _CHOICES.items():
        text = f"{', '.join(choices)} ({text})"
        parser.add_argument(f"--{name}", choices=choices, metavar=name.upper(), help=text)
    for name, (kind, value, text) in _NUMBERS.items():
        text += (
            f" (default: {default:g})" if (default := getattr(Options, name)) is not None else ""
        )
        parser.add_argument(f"--{name.replace('_', '-')}", type=kind, metavar=value, help=text)
