"""What a user can say about how files are read and how names are matched."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any, Literal, get_args

from rankwalk.errors import InputError
from rankwalk.readers.words import BARE_NUMBER

Layout = Literal["long", "rank-columns", "name-columns", "rank-rows", "name-rows"]
Names = str | tuple[str, ...]
DEFAULT_TOPIC = "default"


@dataclass(frozen=True)
class ReadOptions:
    """How to read one file; docs/files.md describes each. What is left out is worked out."""

    item: Names = ()
    rank: Names = ()
    score: Names = ()
    expert: str | None = None
    topic: str | None = None
    confidence: str | None = None
    ignore: Names = ()
    layout: Layout | None = None
    sheet: Names = ()
    sheets_are: Literal["experts", "topics"] | None = None
    not_ranked: Names = ()
    decimal: Literal[".", ","] | None = None
    unlisted: Literal["auto", "ignore", "last"] | None = None
    exact: bool = False  # keeps the spaces around names

    def __post_init__(self) -> None:
        for name in ("item", "rank", "score", "ignore", "sheet", "not_ranked"):
            object.__setattr__(self, name, as_tuple(getattr(self, name)))
        choices = {
            "layout": get_args(Layout),
            "sheets_are": ("experts", "topics"),
            "decimal": (".", ","),
            "unlisted": ("auto", "ignore", "last"),
        }
        for name, allowed in choices.items():
            if (given := getattr(self, name)) not in (None, *allowed):
                raise InputError(f"{name} must be {' or '.join(map(repr, allowed))}, not {given!r}")
        for name in ("expert", "topic", "confidence"):
            if not isinstance(given := getattr(self, name), str | None):
                raise InputError(f"{name} must be the name of a column, not {given!r}")
        if self.rank and self.score:
            raise InputError("name rank columns or score columns, not both")

    def columns(self, role: str) -> tuple[str, ...]:
        """The columns that the user named for a role."""
        return as_tuple(getattr(self, role, None))

    def for_plain_list(self) -> "ReadOptions":
        """Without the columns that were named for the tables read beside such a list."""
        rank, score = (tuple({BARE_NUMBER} & {*self.columns(role)}) for role in ("rank", "score"))
        return replace(
            self,
            item=(),
            rank=rank,
            score=score,
            expert=None,
            topic=None,
            confidence=None,
            layout=None,
        )

    def named_columns(self) -> list[str]:
        roles = ("item", "rank", "score", "expert", "topic", "confidence")
        return [name for role in roles for name in self.columns(role)]


@dataclass(frozen=True)
class NameRules:
    """What holds across files: which names are one item, and the owner's word on experts."""

    exact: bool = False
    aliases: Mapping[str, str] = field(default_factory=dict)
    experts: Mapping[str, str] = field(default_factory=dict)
    allowed: tuple[str, ...] = ()
    confidences: Mapping[str, float] = field(default_factory=dict)

    def __post_init__(self) -> None:
        object.__setattr__(self, "allowed", as_tuple(self.allowed))
        for expert, confidence in self.confidences.items():
            if not isinstance(confidence, int | float) or not 0 <= confidence <= 1:
                cause = f"the confidence of {expert!r} must be from 0 to 1, not {confidence!r}"
                raise InputError(cause)


def split_settings(**settings: Any) -> tuple[ReadOptions, NameRules]:
    """Share keyword arguments out between the two kinds of setting."""
    reading, naming = ({each.name for each in fields(kind)} for kind in (ReadOptions, NameRules))
    if unknown := sorted(settings.keys() - reading - naming):
        known = ", ".join(sorted(reading | naming))
        raise InputError(f"there is no setting {unknown[0]!r}; those for reading are {known}")
    return (
        ReadOptions(**{name: settings[name] for name in settings.keys() & reading}),
        NameRules(**{name: settings[name] for name in settings.keys() & naming}),
    )


def as_tuple(names: Any) -> tuple[str, ...]:
    """None, one name or several, as a tuple of text."""
    if names is None:
        return ()
    return (str(names),) if isinstance(names, str | int) else tuple(map(str, names))


AUTOMATIC = ReadOptions()
USUAL_RULES = NameRules()
