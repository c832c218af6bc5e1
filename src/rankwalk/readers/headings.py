"""Name each column from the header cells above it."""

import re
from collections import Counter

import polars as pl

from rankwalk.readers.grid import Column, Row
from rankwalk.readers.words import meaning

QUALTRICS = re.compile(r'\{"ImportId":"(QID\d+)?')  # its third header row
_WITH_QUESTION = re.compile(r"(.+) (?:\[(.+)\]|- (.+))", re.DOTALL)


def headed_columns(bodies: list[pl.Series], header: list[Row], anchor: int) -> list[Column]:
    """`anchor` is the main row of the header. Columns with neither name nor cells are dropped."""
    stacks = [["".join(row[n : n + 1]) for row in header] for n in range(len(bodies))]
    uses = Counter(stack[anchor] for stack in stacks if stack)
    columns, groups = [], [""] * len(header)
    for index, (cells, stack) in enumerate(zip(bodies, stacks, strict=True)):
        column = Column(index, "", cells)
        groups = [cell or group for cell, group in zip(stack, groups, strict=True)]
        if stack:
            _name(column, stack, groups, anchor, is_shared=uses[stack[anchor]] > 1)
            spans = not stack[anchor] or any(
                not s[anchor] and s[-1] for s in stacks[index + 1 : index + 2]
            )
            if (
                spans
                and len(stack) == anchor + 2
                and stack[-1]
                and meaning(stack[-1]).role not in ("rank", "score")
            ):
                column.label, column.question = (
                    stack[-1],
                    groups[anchor],
                )  # one question, many items
        if column.label or cells.count():
            columns.append(column)
    _take_out_questions(columns)
    return columns


def _name(column: Column, stack: Row, groups: Row, anchor: int, is_shared: bool) -> None:
    """`groups` is the stack with each blank filled from the left, as a merged heading spans."""
    own, filled = stack[anchor], list(filter(None, stack))
    pairs = [f"{group} {cell}" for n, cell in enumerate(stack) for group in groups[:n] if cell]
    column.names = (*filled, *pairs) or ("",)
    column.label = own or "".join(filled[:1])
    if own and is_shared and anchor:
        column.label = f"{groups[anchor - 1]} {own}".strip()
    if len(stack) == 3 and (tag := QUALTRICS.match(stack[2])):
        column.label, column.written = stack[1] if tag[1] else stack[0], stack[0]
        column.question = stack[0].partition("_")[0] if tag[1] else ""


def _take_out_questions(columns: list[Column]) -> None:
    """Surveys head each column `Question [Item]` or `Question - Item`."""
    parts = [_WITH_QUESTION.fullmatch(column.label[-2000:]) for column in columns]
    uses = Counter(part[1] for part in parts if part)
    for column, part in zip(columns, parts, strict=True):
        if part and uses[part[1]] > 1:
            column.written = column.written or column.label
            column.label, column.question = part[2] or part[3], column.question or part[1]
