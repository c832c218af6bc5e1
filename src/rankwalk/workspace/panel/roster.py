"""Who is on the panel, and under which names experts and items are known."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from rankwalk.errors import InputError
from rankwalk.readers import is_skipped, quoted, some
from rankwalk.workspace.panel.documents import EXPERTS, Row, key

_NOTHING = {"-", "n/a", "none"}
_EVERYTHING = {"*", "all", "any"}
_LONGEST = 230  # bytes: a file system allows 255, with the copy mark and the extension


@dataclass(frozen=True)
class Expert:
    """A row of experts.csv. `covers` and `conflicts` name items or groups of items."""

    name: str
    other_names: tuple[str, ...] = ()
    covers: tuple[str, ...] = ()
    conflicts: tuple[str, ...] = ()
    load: int | None = None

    @classmethod
    def from_row(cls, row: Row) -> "Expert":
        if (load := row["load"]) and not re.fullmatch(r"[0-9]{1,9}(\.0*)?", load):
            raise InputError(f"the load must be a whole number, not {quoted(load)}")
        return cls(
            require_file_name(row["expert"]),
            names_in(row["other names"]),
            () if key(row["covers"] or "") in _EVERYTHING else names_in(row["covers"]),
            names_in(row["conflicts"]),
            int(float(load)) if load else None,
        )

    def to_row(self) -> Row:
        cells = (
            "; ".join(each) or None for each in (self.other_names, self.covers, self.conflicts)
        )
        return dict(zip(EXPERTS.columns, (self.name, *cells, self.load), strict=True))


def read_roster(content: bytes | None) -> dict[str, Expert]:
    seen = set()

    def once(row: Row) -> Expert:
        if key(row["expert"]) in seen:
            raise InputError(f"{quoted(row['expert'])} is on the roster twice")
        seen.add(key(row["expert"]))
        return Expert.from_row(row)

    return {expert.name: expert for expert in EXPERTS.records(content, once)}


def names_in(cell: str | None) -> tuple[str, ...]:
    """The names that a cell lists, between semicolons or on lines."""
    names = map(str.strip, re.split(r"[;\n]", cell or ""))
    return tuple(name for name in names if name and key(name) not in _NOTHING)


def between_commas(name: str) -> list[str]:
    """`Apple, Inc.` is one name and `IBM, SAP` two, so both ways are tried."""
    return [part.strip() for part in name.split(",") if part.strip()] if "," in name else []


def spellings(
    known: Iterable[tuple[str, Iterable[str]]], file: str, titles: Iterable[tuple[str, str]] = ()
) -> dict[str, str]:
    """From names and their other names, what each spelling stands for.

    A title, like a part of another name, stands for its name only if nothing else claims it.
    """
    own, stated, implied = {}, {}, defaultdict(set)
    meanings = defaultdict(set)
    for name, others in known:
        own[name] = name
        meanings[key(name)].add(name)
        for other in others:
            stated[other] = name
            meanings[key(other)].add(name)
            for part in between_commas(other):
                implied[part].add(name)
    for name, title in titles:
        implied[title].add(name)
    for other in stated:
        if len(names := meanings[key(other)]) > 1:
            raise InputError(f"{quoted(other)} stands for each of {some(sorted(names))}", file)
    parts = {p: min(each) for p, each in implied.items() if len(each | meanings[key(p)]) == 1}
    return parts | stated | own


def require_topic_name(topic: str) -> str:
    """A topic may lie in a subfolder of a subfolder."""
    return "/".join(map(require_file_name, topic.split("/")))


def require_file_name(name: str) -> str:
    """An expert's or a topic's name becomes that of a file or a folder in the inbox."""
    fits = not is_skipped(name) and len(name.encode(errors="replace")) <= _LONGEST
    if not fits or not name.strip() or re.search(r"[/\\\x00-\x1f]", name):
        raise InputError(f"{quoted(name)} cannot name a topic or an expert's file; choose another")
    return name
