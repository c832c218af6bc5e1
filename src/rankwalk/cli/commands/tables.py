"""The commands `fit` and `apply`."""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from contextlib import nullcontext
from functools import partial
from pathlib import Path

from rankwalk.errors import InputError


def register(add_command: Callable[..., ArgumentParser]) -> None:
    fit = add_command("fit", help="fit a rank table on feature files")
    fit.add_argument("files", nargs="+", type=Path, metavar="FILE", help="the training data")
    fit.add_argument("-o", dest="target", type=Path, required=True, metavar="TABLE")
    fit.add_argument(
        "--column",
        action="append",
        metavar="COL",
        help="rank only this; default: all numbers and dates",
    )
    fit.add_argument(
        "--by", action="append", metavar="COL", help="fit a table for each group of this column"
    )
    fit.add_argument(
        "--descending", nargs="*", metavar="COL", help="largest first, in all or in these columns"
    )
    size = fit.add_mutually_exclusive_group()
    size.add_argument("--knots", type=int, metavar="N", help="keep N knots; default: exact")
    size.add_argument(
        "--max-error", type=float, metavar="SHARE", help="keep ranks within this, such as 0.001"
    )
    fit.add_argument("--weight", metavar="COL", help="the column of row weights")
    fit.add_argument(
        "--unseen",
        choices=["error", "pooled", "missing"],
        default="error",
        help="what a group gets that is not in the training data; default: error",
    )
    fit.set_defaults(run=run_fit)

    apply = add_command("apply", help="replace a file's features by their ranks in a table")
    apply.add_argument("file", type=Path, metavar="FILE")
    apply.add_argument("--table", type=Path, required=True, help="made by `rankwalk fit`")
    apply.add_argument("-o", dest="target", type=Path, metavar="FILE", help="default: print")
    apply.add_argument("--output", choices=["rank", "uniform", "normal"], default="rank")
    apply.set_defaults(run=run_apply)


def run_fit(arguments: Namespace) -> None:
    from rankwalk.cli.output import tell, working
    from rankwalk.readers import scan_features
    from rankwalk.tables.recipe import Recipe, names
    from rankwalk.tables.storage import TableFile
    from rankwalk.tables.training import fit_files

    recipe = Recipe(
        columns=names(arguments.column) or None,
        by=names(arguments.by),
        knots=arguments.knots,
        descending=names(arguments.descending) or arguments.descending is not None,
        max_error=arguments.max_error,
        weight=arguments.weight,
        unseen=arguments.unseen,
    )
    _protect(arguments.files, arguments.target)
    with working("Fitting"):
        files = {str(path): scan_features(path) for path in arguments.files}
        fit_files(files, recipe, arguments.target)
    table = TableFile(arguments.target)
    for name, knots in table.knots.items():
        error = f"error at most {table.errors[name]:.3g}" if table.errors[name] else "exact"
        tell([f"{name}: {knots:,} knots, {error}"])
    used = {*table.knots, *recipe.unranked}
    if others := [name for name in table.header.inputs if name not in used]:
        tell([f"Not ranked: {', '.join(others)}"])


def run_apply(arguments: Namespace) -> None:
    from rankwalk.cli.output import emit, tell, working
    from rankwalk.readers import scan_features
    from rankwalk.tables.drift import out_of_range
    from rankwalk.tables.storage import TableFile
    from rankwalk.tables.streaming import rank_file
    from rankwalk.tables.training import blaming

    source, target = arguments.file, arguments.target
    _protect([source, arguments.table], target)
    table, write = TableFile(arguments.table), partial(emit, output=target)
    with blaming(str(source)), working("Ranking") if target else nullcontext():
        drift = rank_file(source, scan_features(source), table, arguments.output, target, write)
    tell(out_of_range(drift.table))


def _protect(inputs: list[Path], target: Path | None) -> None:
    for path in inputs:
        if not path.exists():
            raise InputError("there is no such file", str(path))
        if target and target.exists() and target.samefile(path):
            raise InputError("the result would replace this input; give -o another name", str(path))
