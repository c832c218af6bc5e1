"""A ballot's fields to a table, and back.

Field `item:NAME` holds a rank or a score. Field `pair:["A", "B"]` holds one of `_CHOICES`.
An empty field is no answer.
"""

import json
import math
from collections.abc import Mapping

import polars as pl

from rankwalk.errors import InputError

ITEM, PAIR = "item:", "pair:"
_CHOICES = ("first", "second", "draw")


def table_of(fields: Mapping[str, str], answer: str) -> pl.DataFrame:
    """The rows that `panel.submit_list` takes."""
    if answer == "pairs":
        rows = [
            (*(pair[::-1] if choice == "second" else pair), choice == "draw")
            for pair, choice in chosen_pairs(fields).items()
        ]
        table = pl.DataFrame(rows, ["winner", "loser", "draw"], orient="row")
    else:
        values = {item: number(text, item) for item, text in filled(fields, ITEM).items()}
        column = "score" if answer == "scores" else "rank"
        table = pl.DataFrame({"item": list(values), column: list(values.values())})
    if table.is_empty():
        raise InputError("there is nothing to submit yet; give your view of some items first")
    return table.with_columns(confidence=number(fields.get("confidence", "1"), "confidence"))


def fields_of(table: pl.DataFrame, answer: str) -> dict[str, str]:
    """The fields that show a long table, as far as it is an answer of this kind."""
    fields = {"confidence": f"{table.select(pl.col('confidence').mean()).item():.3g}"}
    lists = table.group_by("list", maintain_order=True).agg("item", "rank")
    if answer == "pairs":
        for _, items, ranks in lists.filter(pl.col("item").list.len() == 2).rows():
            (first, rank), (second, other) = sorted(zip(items, ranks, strict=True))
            choice = "draw" if rank == other else "first" if rank < other else "second"
            fields[pair_field(first, second)] = choice
    elif answer == "scores" or lists.height == 1:
        values = pl.col("score") if answer == "scores" else pl.col("rank").rank("min")
        rows = table.select("item", values).drop_nulls().rows()
        fields |= {ITEM + item: f"{value:.10g}" for item, value in rows}
    return fields


def pair_field(first: str, second: str) -> str:
    return PAIR + json.dumps([first, second])


def chosen_pairs(fields: Mapping[str, str]) -> dict[tuple[str, str], str]:
    pairs = {}
    for name, choice in filled(fields, PAIR).items():
        try:
            pair = json.loads(name)
        except ValueError:
            continue
        match pair:
            case [str(first), str(second)] if choice in _CHOICES:
                pairs[first, second] = choice
    return pairs


def filled(fields: Mapping[str, str], prefix: str) -> dict[str, str]:
    return {
        name.removeprefix(prefix): value
        for name, value in fields.items()
        if name.startswith(prefix) and value.strip()
    }


def number(text: str, what: str) -> float:
    try:
        if math.isfinite(value := float(text)):
            return value
    except ValueError:
        pass
    raise InputError(f"{what} needs a number, not {text!r}")
