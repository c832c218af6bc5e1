"""The commands `fit` and `apply`."""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from rankwalk.errors import InputError

if TYPE_CHECKING:
    from rankwalk.tables import Recipe


def register(add_command: Callable[..., ArgumentParser]) -> None:
    fit = add_command("fit", help="fit a rank table on feature files")
    fit.add_argument("files", nargs="+", metavar="FILE", help="the training data: paths or URLs")
    fit.add_argument("-o", dest="target", required=True, metavar="TABLE")
    _add_column_flags(fit, "all numbers")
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

    apply = add_command("apply", help="replace a file's features by their ranks")
    apply.add_argument("file", metavar="FILE", help="a path or a URL")
    basis = apply.add_mutually_exclusive_group(required=True)
    basis.add_argument("--table", help="rank by this table, made by `rankwalk fit`")
    basis.add_argument(
        "--time", metavar="COL", help="rank each period of this column by the periods before it"
    )
    apply.add_argument("-o", dest="target", metavar="FILE", help="default: print")
    apply.add_argument("--output", choices=["rank", "uniform", "normal"], default="rank")
    apply.add_argument("--suffix", default="", help="keep the features, and add NAME + SUFFIX")
    _add_column_flags(apply, "the table's columns, or all numbers")
    periods = apply.add_mutually_exclusive_group()
    periods.add_argument("--window", type=int, metavar="N", help="use N periods; default: all")
    periods.add_argument("--within", action="store_true", help="rank each period by itself")
    apply.add_argument("--history", action="append", metavar="FILE", help="more periods to rank by")
    apply.set_defaults(run=run_apply)


def _add_column_flags(command: ArgumentParser, default: str) -> None:
    add = partial(command.add_argument, metavar="COL")
    add("--column", action="append", help=f"rank only this; default: {default}")
    add("--by", action="append", help="rank within each group of this column")
    add("--descending", nargs="*", help="largest first, in all or in these columns")


def run_fit(arguments: Namespace) -> None:
    from dataclasses import replace

    from rankwalk.cli.output import tell, working
    from rankwalk.table_files import fit_files

    settings = {
        name: getattr(arguments, name) for name in ("knots", "max_error", "weight", "unseen")
    }
    recipe = replace(_recipe(arguments), **settings)
    _protect(arguments.files, arguments.target)
    with working("Fitting"):
        table = fit_files(arguments.files, arguments.target, recipe)
    for name, knots in table.knots.items():
        error = f"error at most {table.errors[name]:.3g}" if table.errors[name] else "exact"
        tell([f"{name}: {knots:,} knots, {error}"])
    used = {*table.knots, *recipe.unranked}
    if others := [name for name in table.header.inputs if name not in used]:
        tell([f"Not ranked: {', '.join(others)}"])


def run_apply(arguments: Namespace) -> None:
    from rankwalk.cli.output import emit, tell, working
    from rankwalk.table_files import Walk, apply_file, walk_file
    from rankwalk.tables.drift import out_of_range

    source, table, history = arguments.file, arguments.table, arguments.history or []
    _protect([source, *history, *filter(None, [table])], arguments.target)
    target = arguments.target or partial(emit, output=None)
    output, suffix = arguments.output, arguments.suffix
    for flag in ("by", "descending", "window", "within", "history") if table else ():
        if (given := getattr(arguments, flag)) is not None and given is not False:
            raise InputError(f"--{flag} goes with --time; a table ranks as it was fitted")
    with working("Ranking") if arguments.target else nullcontext():
        if not table:
            walk = Walk(arguments.time, arguments.window, arguments.within)
            walk_file(
                source, target, walk, _recipe(arguments), output, history=history, suffix=suffix
            )
            return
        drift = apply_file(source, table, target, output, columns=arguments.column, suffix=suffix)
    tell(out_of_range(drift))


def _recipe(arguments: Namespace) -> "Recipe":
    from rankwalk.tables.recipe import Recipe, names

    descending = names(arguments.descending) or arguments.descending is not None
    return Recipe(names(arguments.column) or None, names(arguments.by), descending=descending)


def _protect(inputs: list[str], target: str | None) -> None:
    from rankwalk import io

    result = io.locate(target) if target else None
    for place in map(io.locate, inputs):
        if not place.exists():
            raise InputError("there is no such file", str(place))
        on_disk = isinstance(place, Path) and isinstance(result, Path) and result.exists()
        if place == result or (on_disk and Path(str(place)).samefile(str(result))):
            raise InputError(
                "the result would replace this input; give -o another name", str(place)
            )
