"""A grid's layout, and the part that each column plays in it."""

from dataclasses import dataclass, field

from rankwalk.readers.grid import Column
from rankwalk.readers.layouts.columns import titles

WHICH_WAY = (
    "add --layout {0}-columns if each column is one expert's list, or {0}-rows if each row is"
)
_DESCRIPTIONS = {
    "long": "one row an item",
    "rank-columns": "one row an item, one column an expert",
    "rank-rows": "one row an expert, one column an item",
    "name-columns": "one column an expert, with names from best to worst",
    "name-rows": "one row an expert, with names from best to worst",
    "chains": "one cell a whole list",
}


@dataclass
class Plan:
    layout: str
    items: list[Column]
    marks: list[Column]  # the ranks or scores
    are_scores: bool = False
    keys: dict[str, Column] = field(default_factory=dict)  # topic, expert, confidence and so on
    unused: list[Column] = field(default_factory=list)

    @property
    def has_row_an_expert(self) -> bool:
        return self.layout in ("rank-rows", "name-rows", "chains")

    def describe(self) -> list[str]:
        marks = "score, higher is better" if self.are_scores else "rank, lower is better"
        roles = {role: [column] for role, column in self.keys.items()}
        roles |= {"item": self.items, marks: self.marks, "not used": self.unused}
        lines = [f"{role}: {titles(columns)}" for role, columns in roles.items() if columns]
        order = [] if self.marks else ["rank: the order of the names"]
        return [f"layout: {self.layout} ({_DESCRIPTIONS[self.layout]})", *lines, *order]
