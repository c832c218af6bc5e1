"""The flags that say how files are read, for every command that reads rankings."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from typing import Any

_REPEATED = {
    "item": ("COL", "the column of item names; repeat it where each column holds a list or place"),
    "rank": ("COL", "the column of ranks, smaller is better; repeat it, or use *, for several"),
    "score": ("COL", "as --rank, for numbers where higher is better"),
    "ignore": ("COL", "a column to leave out"),
    "sheet": ("NAME", "a sheet to read"),
    "not_ranked": ("CODE", "a further code for 'not ranked', such as Ret"),
}
_SINGLE = {
    "expert": ("COL", "the column that says whose list a row belongs to"),
    "topic": ("COL", "the column that says which ranking problem a row belongs to"),
    "confidence": ("COL", "the column of confidences"),
    "layout": ("LAYOUT", "long, rank-columns, name-columns, rank-rows or name-rows"),
    "sheets_are": ("WHAT", "experts or topics: what the sheets of a workbook stand for"),
    "decimal": ("MARK", "the decimal mark, . or ,"),
    "unlisted": ("RULE", "ignore or last: what a list says of the items that it leaves out"),
}


def add_reading_flags(parser: ArgumentParser) -> None:
    """Add a flag for each setting of the readers."""
    flags = parser.add_argument_group("reading files (needed only where a file is ambiguous)")
    for name, (value, text) in (_REPEATED | _SINGLE).items():
        action = "append" if name in _REPEATED else "store"
        flags.add_argument(f"--{name.replace('_', '-')}", action=action, metavar=value, help=text)
    flags.add_argument(
        "--exact-names",
        dest="exact",
        action="store_true",
        help="keep names apart that differ in case, outer spaces or Unicode form",
    )
    flags.add_argument(
        "--alias",
        dest="aliases",
        action="append",
        type=_alias,
        metavar="OLD=NEW",
        help="read the item OLD as NEW",
    )


def read_settings(arguments: Namespace) -> dict[str, Any]:
    """The flags that were given, as keyword arguments for `readers.split_settings`."""
    given = {name: getattr(arguments, name) for name in (*_REPEATED, *_SINGLE, "exact")}
    given["aliases"] = dict(arguments.aliases or ())
    return {name: value for name, value in given.items() if value}


def _alias(text: str) -> tuple[str, str]:
    old, _, new = text.partition("=")
    if not old or not new:
        raise ArgumentTypeError(f"write OLD=NEW, not {text!r}")
    return old, new
