"""From a grid and its spec to the long table. Nothing here infers: what does not fit is a fault."""

import polars as pl

from rankwalk.readers.formats.text import unpacked
from rankwalk.readers.grid import Grid
from rankwalk.readers.spec import Spec
from rankwalk.readers.strict.entries import Entries
from rankwalk.readers.strict.lists import long_table
from rankwalk.readers.strict.values import read_values


def read_grid(
    grid: Grid, spec: Spec, topic: str, expert: str
) -> tuple[pl.DataFrame, list[str], pl.Series | None]:
    """The long table, notes, and the distinct items if they are known by the way.

    `topic` and `expert` stand in where the spec has none.
    Faults are raised all at once, as a `Question` whose answers are settings that may cure them.
    """
    if grid.flaw:
        raise grid.flaw
    entries = Entries(unpacked(grid, spec.packed) if spec.packed else grid, spec)
    read_values(entries, expert)
    return long_table(entries, topic, expert), grid.notes + entries.notes, entries.items
