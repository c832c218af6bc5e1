"""What a user can say about how files are read and how names are matched."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any, Literal, get_args

from rankwalk.errors import InputError

DEFAULT_TOPIC = "default"
Layout = Literal["long", "rank-columns", "name-columns", "rank-rows", "name-rows", "pairs"]
Separator = Literal[",", ";", "|", "tab", "aligned", "spaces", "none"]
Unlisted = Literal["auto", "ignore", "last"]
Names = str | tuple[str, ...] | None
# The settings that name the columns which say something of a whole list, or of a row.
KEYS = ("topic", "expert", "list", "confidence", "criterion", "side", "result")
REPEATABLE = ("item", "rank", "score", *KEYS, "ignore", "sheet", "not_ranked")
_CHOICES = {
    "layout": get_args(Layout),
    "separator": get_args(Separator),
    "unlisted": get_args(Unlisted),
    "sheets_are": ("experts", "topics"),
    "decimal": (".", ","),
    "repeats": ("first",),
    "resent": ("last", "all"),
}


@dataclass(frozen=True)
class ReadOptions:
    """How to read one file; docs/files.md describes each. What is left out is inferred."""

    item: Names = ()
    rank: Names = ()
    score: Names = ()
    expert: Names = ()
    topic: Names = ()
    list: Names = ()
    confidence: Names = ()
    criterion: Names = ()
    side: Names = ()
    result: Names = ()
    ignore: Names = ()
    layout: Layout | None = None
    sheet: Names = ()
    sheets_are: Literal["experts", "topics"] | None = None
    separator: Separator | None = None
    header: int | None = None
    not_ranked: Names = ()
    levels: str | None = None
    decimal: Literal[".", ","] | None = None
    confidence_scale: float | None = None
    criterion_weights: Mapping[str, float] = field(default_factory=dict)
    repeats: Literal["first"] | None = None
    resent: Literal["last", "all"] | None = None
    unlisted: Unlisted | None = None
    exact: bool = False  # keeps the spaces around names

    def __post_init__(self) -> None:
        for name in REPEATABLE:
            object.__setattr__(self, name, as_tuple(getattr(self, name)))
        for name, allowed in _CHOICES.items():
            if (given := getattr(self, name)) not in (None, *allowed):
                raise InputError(f"{name} must be {' or '.join(map(repr, allowed))}, not {given!r}")
        if self.rank and self.score:
            raise InputError("name rank columns or score columns, not both")
        if not isinstance(self.header, int | None) or (self.header or 0) < 0:
            raise InputError(f"header must be a row's number, or 0 for none, not {self.header!r}")
        if not isinstance(self.levels, str | None):
            raise InputError(f"levels must be text such as 'Buy>Hold>Sell', not {self.levels!r}")
        if self.confidence_scale is not None:
            _require_between("confidence_scale", self.confidence_scale, 1, 1000)
        for name, weight in self.criterion_weights.items():
            _require_between(f"the weight of {name!r}", weight, 0, 1000)

    def names(self, setting: str) -> tuple[str, ...]:
        """The values of a setting that may be repeated."""
        return getattr(self, setting) or ()


@dataclass(frozen=True)
class NameRules:
    """What holds across files: which names are one item or one expert, and confidences."""

    exact: bool = False
    aliases: Mapping[str, str] = field(default_factory=dict)
    experts: Mapping[str, str] = field(default_factory=dict)
    allowed: tuple[str, ...] = ()
    confidences: Mapping[str, float] = field(default_factory=dict)

    def __post_init__(self) -> None:
        object.__setattr__(self, "allowed", as_tuple(self.allowed))
        for expert, confidence in self.confidences.items():
            _require_between(f"the confidence of {expert!r}", confidence, 0, 1)


def split_settings(**settings: Any) -> tuple[ReadOptions, NameRules]:
    """Share keyword arguments out between the two kinds of setting.

    >>> options, rules = split_settings(score="Points", aliases={"Big Blue": "IBM"})
    """
    if not settings:
        return AUTOMATIC, USUAL_RULES
    reading, naming = ({each.name for each in fields(kind)} for kind in (ReadOptions, NameRules))
    if unknown := sorted(settings.keys() - reading - naming):
        known = ", ".join(sorted(reading | naming))
        raise InputError(f"there is no setting {unknown[0]!r}; those for reading are {known}")
    return (
        ReadOptions(**{name: settings[name] for name in settings.keys() & reading}),
        NameRules(**{name: settings[name] for name in settings.keys() & naming}),
    )


def as_tuple(names: Any) -> tuple[str, ...]:
    """None, one name or several, as a tuple of distinct text."""
    if names is None:
        return ()
    return tuple(
        dict.fromkeys(map(str, [names] if isinstance(names, str | int | float) else names))
    )


def _require_between(what: str, number: object, low: float, high: float) -> None:
    if not isinstance(number, int | float) or not low <= number <= high:
        raise InputError(f"{what} must be from {low} to {high}, not {number!r}")


AUTOMATIC = ReadOptions()
USUAL_RULES = NameRules()
