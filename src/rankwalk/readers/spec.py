"""A spec says, as plain data, all that there is to decide about reading one grid.

`infer` makes specs and `strict` follows them; the two share nothing else but `Question`.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from rankwalk.errors import InputError
from rankwalk.readers.messages import some

VERSION = 1  # of the stored form; a new field needs no new version if its default is the old way
LIST = ["topic", "expert", "list"]  # the columns of the long table that tell its lists apart
Source = list[int] | str  # the columns whose cells are joined, or one text for all rows
Part = dict[str, Source]  # by role
Answer = dict[str, Any]  # keywords of `ReadOptions`
_MARKS = {"rank": "rank, lower is better", "score": "score, higher is better"}


@dataclass(frozen=True)
class Spec:
    """Each row of the grid gives one entry for each of the `parts`.

    A part and `shared` together say where the entry's roles come from: `item`, `rank`, `score`,
    `topic`, `expert`, `list`, `confidence`, `count`, `unlisted`, `other_name`, `criterion`,
    `weight`, `side`, `conflict` and, for the two parts of a pair, `result`. With neither rank,
    score nor result, the entries are in order.
    """

    layout: str
    parts: list[Part]
    shared: Part
    titles: list[str]  # what each column of the grid is called
    sheet: str | None = None
    packed: str | None = None  # the separator, if each row lies in one cell
    start: int = 0  # the first row of data, counted from 0
    skipped: list[int] = field(default_factory=list)
    row_is_list: bool = False
    fill_down: list[str] = field(default_factory=list)  # the roles where blank means "as above"
    pattern: str | None = None  # for the item's cell; its named groups are roles
    list_mark: str | None = None  # between the lists in one cell
    order_mark: str | None = None  # between the places of a list in one cell
    tie_mark: str | None = None
    levels: dict[str, float] = field(default_factory=dict)  # the value of each word
    not_ranked: list[str] = field(default_factory=list)
    decimal: str | None = None
    confidence_scale: float | None = None
    criterion_weights: dict[str, float] = field(default_factory=dict)
    repeats: str | None = None
    resent: str | None = None
    unlisted: str = "auto"
    exact: bool = False

    def columns(self, role: str) -> list[int]:
        """The columns that hold a role."""
        sources = (part.get(role) for part in (self.shared, *self.parts))
        return list(dict.fromkeys(n for each in sources if isinstance(each, list) for n in each))

    def describe(self) -> Iterator[str]:
        """The layout and each column's role, in words."""
        yield f"layout: {self.layout}" + f", from row {self.start + 1}" * (self.start > 1)
        used: set[int] = set()
        for role in self.parts[0] | self.shared:
            if columns := self.columns(role):
                used.update(columns)
                yield f"{_MARKS.get(role, role)}: {some(self.titles[n] for n in columns)}"
        if unused := [title for n, title in enumerate(self.titles) if title and n not in used]:
            yield f"not used: {some(unused, shown=12)}"


class Question(InputError):
    """Reading cannot go on without a decision. Each answer is settings that are worth a try."""

    def __init__(
        self,
        cause: str,
        answers: Iterable[Answer],
        place: str | None = None,
        faults: tuple[InputError, ...] = (),
    ) -> None:
        super().__init__(cause, None, place)
        self.answers, self.faults = list(answers), faults
