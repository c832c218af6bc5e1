"""The flags that say how files are read, for every command that reads rankings."""

from argparse import SUPPRESS, ArgumentParser, ArgumentTypeError, Namespace
from typing import Any


def _pair(text: str) -> tuple[str, str]:
    name, _, value = text.partition("=")
    if not name or not value:
        raise ArgumentTypeError(f"write NAME=VALUE, not {text!r}")
    return name, value


def _weight(text: str) -> tuple[str, float]:
    name, value = _pair(text)
    return name, float(value)


_REPEATED = {
    "item": ("COL", "the column of names; repeat it for a list's places, a pair or a long name"),
    "rank": ("COL", "the column of ranks, smaller is better; repeat it, or use *, for several"),
    "score": ("COL", "as --rank, for numbers where higher is better"),
    "expert": ("COL", "the column that says whose list a row belongs to"),
    "topic": ("COL", "the column that says which ranking problem a row belongs to"),
    "list": ("COL", "the column that tells one expert's lists apart"),
    "confidence": ("COL", "the column of confidences"),
    "criterion": ("COL", "the column of criteria, whose scores are added up"),
    "side": ("COL", "the column that says long or short"),
    "result": ("COL", "the column that says which of two items won"),
    "ignore": ("COL", "a column to leave out"),
    "sheet": ("NAME", "a sheet to read"),
    "not_ranked": ("CODE", "a further code for 'not ranked', such as Ret"),
}
_SINGLE = {
    "layout": ("LAYOUT", "long, rank-columns, name-columns, rank-rows, name-rows or pairs"),
    "sheets_are": ("WHAT", "experts or topics: what the sheets of a workbook stand for"),
    "separator": ("MARK", "what parts the cells: , ; | tab, aligned, spaces or none"),
    "header": ("ROW", "the number of the header row, or 0 for none"),
    "levels": ("ORDER", "the words that stand for scores, best first: 'Buy>Hold>Sell'"),
    "decimal": ("MARK", "the decimal mark, . or ,"),
    "confidence_scale": ("TOP", "the top of the confidences' scale, such as 5"),
    "repeats": ("RULE", "first: an item that is twice in a list keeps its first place"),
    "resent": ("RULE", "last or all: which rows count of an expert who has several"),
    "unlisted": ("RULE", "auto, ignore or last: what a list says of the items that it leaves out"),
}
_TYPES = {"header": int, "confidence_scale": float}
_MAPPINGS = {
    "criterion_weights": ("--criterion-weight", "NAME=WEIGHT", _weight, "a criterion's weight"),
    "aliases": ("--alias", "OLD=NEW", _pair, "read the item OLD as NEW"),
    "experts": ("--same-expert", "OLD=NEW", _pair, "read the expert OLD as NEW"),
}


def add_reading_flags(parser: ArgumentParser) -> None:
    """Add a flag for each setting of the readers, and its twin for truths."""
    about = "Needed only where a file is ambiguous. For a truth, write --truth-score and so on."
    flags = parser.add_argument_group("reading files", about)
    for name, (value, text) in (_REPEATED | _SINGLE).items():
        how: dict[str, Any] = {"action": "append" if name in _REPEATED else "store"}
        how |= {"metavar": value, "type": _TYPES.get(name, str)}
        flags.add_argument(f"--{name.replace('_', '-')}", help=text, **how)
        flags.add_argument(f"--truth-{name.replace('_', '-')}", help=SUPPRESS, **how)
    for name, (flag, value, kind, text) in _MAPPINGS.items():
        flags.add_argument(
            flag, dest=f"named_{name}", action="append", type=kind, metavar=value, help=text
        )
    text = "keep names apart that differ in case, outer spaces or Unicode form"
    flags.add_argument("--exact-names", dest="exact", action="store_true", help=text)


def read_settings(arguments: Namespace) -> dict[str, Any]:
    """The flags that were given, as keywords of `combine`. Those for truths are `truth_reading`."""

    def given(prefix: str) -> dict[str, Any]:
        values = {name: getattr(arguments, prefix + name) for name in (*_REPEATED, *_SINGLE)}
        return {name: value for name, value in values.items() if value is not None}

    more = {name: dict(getattr(arguments, f"named_{name}") or ()) for name in _MAPPINGS}
    more |= {"exact": arguments.exact, "truth_reading": given("truth_")}
    return given("") | {name: value for name, value in more.items() if value}
