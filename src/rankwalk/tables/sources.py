"""Fit on whatever holds the rows: a frame, a lazy query, batches or Dask partitions."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial, reduce
from itertools import chain
from typing import Any

import numpy as np

from rankwalk.errors import InputError
from rankwalk.parallel import on_cores
from rankwalk.progress import counting
from rankwalk.tables.compress import compress
from rankwalk.tables.curve import Curve
from rankwalk.tables.fitting import (
    TrainingRows,
    even_sample,
    fit_frame,
    ranked_columns,
    with_profile,
)
from rankwalk.tables.frames import Frame, LazyFrame, as_frame, open_frame, polars_frame
from rankwalk.tables.groups import Grouping, Header, Key, stable_order
from rankwalk.tables.numbers import NUMBER, Kind, Numbers
from rankwalk.tables.recipe import Recipe
from rankwalk.tables.sketch import Bounds, Sketch

VALUES_IN_MEMORY = 10_000_000  # a fit takes up to about 50 bytes for each
# Pruning adds up to one part in a sketch's size to its error, and happens once for each doubling
# of the rows. These sizes keep the sum below the error of the knots themselves.
_ENTRIES_PER_KNOT = 32
_ENTRIES_IN_ALL = 2**18

Batches = Callable[[], Iterable[Frame]]  # one pass over the rows


def fit_curves(data: Any, recipe: Recipe) -> tuple[Header, Iterable[Curve]]:
    """The header and the curves. A lazy frame is read as its curves are taken."""
    if (batches := _batches(data)) is not None:
        return _fit_batches(batches, recipe, can_repeat=not isinstance(data, Iterator))
    frame = open_frame(data)
    columns = ranked_columns(frame, recipe)
    if isinstance(frame, LazyFrame):
        keys = polars_frame(frame.select(recipe.keys).unique().collect(engine="streaming"))
        grouping = Grouping.found_in(recipe, keys)[0]
        curves: Iterable[Curve] = _fit_lazy(frame, columns, recipe, grouping)
    else:
        grouping, groups = Grouping.found_in(recipe, frame)
        curves = fit_frame(frame, columns, recipe, grouping, groups)
    return Header(recipe, grouping, tuple(frame.names)), curves


def _batches(data: Any) -> Batches | None:
    if hasattr(data, "npartitions"):
        return lambda: (open_frame(part.compute()) for part in data.partitions)
    if isinstance(data, list | tuple):  # of frames, and not of an array's rows
        is_batched = bool(data) and hasattr(type(data[0]), "columns")
    else:
        is_batched = isinstance(data, Iterable) and not isinstance(data, str | bytes | dict)
        is_batched = is_batched and as_frame(data) is None
    return (lambda: chain.from_iterable(map(_split, data))) if is_batched else None


def _split(batch: Any) -> Iterator[Frame]:
    frame = open_frame(batch)
    return frame.batches(frame.names)


def _fit_lazy(
    frame: LazyFrame, columns: Sequence[str], recipe: Recipe, grouping: Grouping
) -> Iterator[Curve]:
    """As many columns at a time as fit in memory; in batches if not even one does."""
    rows = len(frame)
    at_once = max(VALUES_IN_MEMORY // max(rows, 1), 1)
    for start in range(0, len(columns), at_once):
        some = tuple(columns[start : start + at_once])
        # Keys and weights are read again each time: a query's row order may differ between runs.
        needed = [*some, *recipe.unranked]
        if recipe.is_compact and rows > VALUES_IN_MEMORY:
            own = replace(recipe, columns=some, descending=recipe.descends(some[0]))
            yield from _fit_batches(partial(frame.batches, needed), own, can_repeat=True)[1]
        else:
            part = frame.collect(needed)
            yield from fit_frame(part, some, recipe, grouping, grouping.of(part))


def _fit_batches(batches: Batches, recipe: Recipe, can_repeat: bool) -> tuple[Header, list[Curve]]:
    summary = _Summary(recipe, batches(), {})
    # A tie that is large in only some batches has lost its neighbours in the others.
    if can_repeat and (ties := summary.unresolved_ties()):
        summary = _Summary(recipe, batches(), ties)
    return summary.header, on_cores(summary.curve, summary.columns)


class _Summary:
    """The sketches of one pass over the batches."""

    def __init__(self, recipe: Recipe, batches: Iterable[Frame], pinned: dict[str, Sketch]) -> None:
        self._recipe, self._pinned = recipe, pinned
        self._numbers: dict[Key | None, int] = {None: 0}  # as they are met; None is the fallback
        self._kinds: dict[str, Kind] = {}
        self._levels: dict[str, list[Sketch]] = {}
        inputs, row = None, 0
        for count, batch in enumerate(counting(filter(len, batches), "batches"), 1):
            if inputs is None:
                inputs, self.columns = tuple(batch.names), ranked_columns(batch, recipe)
            try:
                self._add(batch, count)
            except InputError as error:
                place = f"the batch from row {row + 1:,}" + (f", {error.place}" * bool(error.place))
                raise InputError(error.cause, place=place) from None
            row += len(batch)
        if inputs is None:
            raise InputError("there are no rows to fit on")
        grouping = Grouping.sorting(recipe, (key for key in self._numbers if key is not None))
        self.header = Header(recipe, grouping, inputs)
        merged = {n: reduce(Sketch.merged, self._levels.pop(n)[::-1]) for n in self.columns}
        self._sketches = {n: each.at(stable_order(each.groups)) for n, each in merged.items()}

    @property
    def _size(self) -> float:
        """The entries that a sketch keeps for each group."""
        recipe = self._recipe
        knots = recipe.knots or (1 / recipe.max_error if recipe.max_error else np.inf)
        sketches = len(self.columns) * (len(self._numbers) - 1)
        return max(_ENTRIES_PER_KNOT * knots, _ENTRIES_IN_ALL / sketches)

    def _add(self, batch: Frame, count: int) -> None:
        batch.require((*self.columns, *self._recipe.unranked))
        grouping, groups = Grouping.found_in(self._recipe, batch)
        keys = [*grouping.numbers, None][: grouping.count]
        numbers = np.array([self._numbers.setdefault(key, len(self._numbers)) for key in keys])
        rows = TrainingRows(batch, self._recipe, grouping, groups)

        @np.errstate(all="ignore")
        def add_column(name: str) -> None:
            column, pinned = rows.sorted(name), self._pinned.get(name)
            if len(column.values) and self._kinds.setdefault(name, column.kind) != column.kind:
                raise InputError(f"column {name!r} has another type than in earlier batches")
            sketch = Sketch.of(column, numbers).pruned(self._size, pinned)
            # As in binary counting, sketches of equally many batches merge.
            levels = self._levels.setdefault(name, [])
            for _ in range((count & -count).bit_length() - 1):
                sketch = levels.pop().merged(sketch).pruned(self._size, pinned)
            levels.append(sketch)

        on_cores(add_column, self.columns)

    @np.errstate(all="ignore")
    def unresolved_ties(self) -> dict[str, Sketch]:
        """The large ties of the columns in which such ties are the main source of error."""
        ties = {}
        for name, sketch in self._sketches.items():
            bounds = Bounds(sketch, len(self._numbers))
            if bounds.errors(bounds.positions).max(initial=0) > _ENTRIES_PER_KNOT / 2 / self._size:
                ties[name] = sketch.at(sketch.weight > bounds.totals[sketch.groups] / self._size)
        return ties

    @np.errstate(all="ignore")
    def curve(self, name: str) -> Curve:
        recipe, grouping, sketch = self._recipe, self.header.grouping, self._sketches[name]
        final = [-1 if key is None else grouping.numbers[key] for key in self._numbers]
        sketch = sketch._replace(groups=np.mod(final, grouping.count)[sketch.groups])
        sketch = sketch.at(stable_order(sketch.groups))
        bounds = Bounds(sketch, grouping.count)
        allowed = recipe.max_error
        if allowed and (allowed := allowed - bounds.errors(bounds.positions).max(initial=0)) < 0:
            cause = f"column {name!r} has a large tie that one pass cannot keep within max_error"
            raise InputError(f"{cause}; give the batches as a list or a lazy frame, or set knots")
        knots = compress(bounds.knots, bounds.totals, recipe.knots, allowed)[0]
        error = bounds.errors(knots.positions_of(Numbers(sketch.values), sketch.groups))
        kind, descends = self._kinds.get(name, NUMBER), recipe.descends(name)
        curve = Curve(name, kind, descends, knots, bounds.totals, float(error.max(initial=0)))
        ends = np.cumsum(np.append(0, sketch.rows[sketch.groups < len(grouping.numbers)]))
        sample = ends.searchsorted(even_sample(ends[-1]), "right") - 1
        return with_profile(curve, sketch.values[sample], sketch.groups[sample])
