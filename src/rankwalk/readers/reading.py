"""Read one source: open it, let inference propose, try each proposal strictly, ask if need be."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any
from urllib.parse import unquote

import polars as pl

from rankwalk.errors import FaultsError, InputError
from rankwalk.readers.formats import open_file, split_name
from rankwalk.readers.grid import Grid
from rankwalk.readers.infer import ask_about_zeros, data_sheets, propose
from rankwalk.readers.infer.separator import find_separator
from rankwalk.readers.infer.trials import Trial, agree, settle
from rankwalk.readers.messages import as_unicode, counted, some
from rankwalk.readers.names import distinct_rows
from rankwalk.readers.offers import ambiguity
from rankwalk.readers.settings import AUTOMATIC, DEFAULT_TOPIC, ReadOptions
from rankwalk.readers.spec import LIST, VERSION, Question, Spec
from rankwalk.readers.strict import read_grid
from rankwalk.readers.words import TRUTH_WORDS, role_of

UNNAMED_EXPERT = "expert"
_SHEETS_OFFERED = 10
_MOST_TRIES, _LEAST_TRIES = 80, 6
_CELLS_TRIED = 50_000_000  # about ten seconds' work


@dataclass(frozen=True)
class Reading:
    """One source's rows, what the user should know of them, and how they were read."""

    table: pl.DataFrame
    notes: list[str]
    format: str
    separator: str | None
    specs: list[Spec]
    sheets_are: str | None = None
    items: pl.Series | None = None  # each once, if known; in a large table they are slow to find

    @property
    def spec(self) -> dict[str, Any]:
        """Plain data by which `read_file` reads the same bytes again, with no inference."""
        tables = [dict(vars(each)) for each in self.specs]
        return {
            "version": VERSION,
            "separator": self.separator,
            "sheets_are": self.sheets_are,
            "tables": tables,
        }

    @property
    def understood(self) -> list[str]:
        """The format, the layout and each column's role, in words."""
        lines = [f"format: {self.format}"]
        for spec in self.specs:
            lines += [f"sheet: {spec.sheet!r}"] * bool(spec.sheet) + list(spec.describe())
        return lines


def read_file(
    name: str,
    content: bytes,
    options: ReadOptions = AUTOMATIC,
    *,
    topic: str = DEFAULT_TOPIC,
    as_truth: bool = False,
    spec: Mapping[str, Any] | None = None,
) -> Reading:
    """Read a file's bytes as rankings, or as a truth with the columns topic, item and value.

    Args:
        name: The file's path as messages should show it. Its suffix tells the format, and its
            stem is the expert, or a truth's topic, unless the file says otherwise.
        content: Its bytes.
        options: What the user says about it.
        topic: Its subfolder, which may be a partition such as `topic=w1/expert=ada`.
        as_truth: Whether it holds outcomes.
        spec: The `spec` of an earlier reading, to follow strictly in place of `options`.

    Raises:
        AmbiguousError: It can be read in several ways, each of which has been tried.
        FaultsError: It cannot be read.

    >>> read_file("ada.csv", b"item,rank\\nB,2\\nA,1").table["expert"][0]
    'ada'
    """
    name = as_unicode(name)
    topic, expert = _owners(name, as_unicode(topic), as_truth)
    try:
        if not as_truth and "truth" in (expert.lower(), topic):
            cure = "give it with --truth, and name the rankings' own file or folder"
            raise InputError(f"by its name this is a truth and no expert's ranking; {cure}")
        if spec is None:
            separator_of = (lambda _: options.separator) if options.separator else find_separator
            grids = open_file(name, content, separator_of, options.names("sheet"), as_truth)
            return read_grids(grids, options, topic, expert, as_truth, name)
        if spec["version"] > VERSION:
            raise InputError("a newer rankwalk read this file; upgrade to read it again")
        specs = [Spec(**table) for table in spec["tables"]]
        sheets = [each.sheet for each in specs if each.sheet]
        grids = open_file(name, content, lambda _: spec["separator"], sheets, as_truth)
        return _finished(_follow(grids, specs, spec["sheets_are"], topic, expert), as_truth)
    except InputError as error:
        raise _with_file(error, name) from None


def read_grids(
    grids: list[Grid],
    options: ReadOptions,
    topic: str = DEFAULT_TOPIC,
    expert: str = UNNAMED_EXPERT,
    as_truth: bool = False,
    file: str | None = None,
) -> Reading:
    """Read a source that is open. Without a `file` it is in memory, and advice names keywords."""
    cells = sum(len(grid) * len(grid.columns) for grid in grids)
    tries = max(_LEAST_TRIES, min(_CELLS_TRIED // max(cells, 1), _MOST_TRIES))
    attempt = partial(_attempt, grids, topic=topic, expert=expert, as_truth=as_truth)
    try:
        trials = settle(attempt, options, lambda a, b: agree(a.table, b.table), tries)
        if not trials[0].questions:
            return _finished(trials[0].result, as_truth)
    except InputError as error:
        raise _with_file(error, file) from None
    raise ambiguity(
        [Trial(t.result.table, t.settings, t.questions) for t in trials], file, as_truth
    )


def _attempt(
    grids: list[Grid], options: ReadOptions, topic: str, expert: str, as_truth: bool
) -> Reading:
    wanted = {name.casefold() for name in options.names("sheet")}
    chosen = [g for g in grids if (g.sheet or "").casefold() in wanted] or (
        grids if wanted else data_sheets(grids)
    )
    try:
        specs, notes = zip(*(_proposed(grid, options, as_truth) for grid in chosen), strict=True)
        reading = _follow(chosen, list(specs), options.sheets_are, topic, expert)
    except InputError as error:
        if len(chosen) == 1 or options.sheets_are:
            raise
        answers = [{"sheets_are": each} for each in ("experts", "topics")[as_truth:]]
        cause = f"the sheets {some(grid.sheet for grid in chosen)} each hold a table"
        raise Question(
            cause, answers + [{"sheet": [grid.sheet]} for grid in chosen[:_SHEETS_OFFERED]]
        ) from error
    if skipped := [
        grid.sheet for grid in grids if not wanted and all(grid is not g for g in chosen)
    ]:
        reading.notes.append(f"taken for notes and not read: the sheet {some(skipped)}")
    reading.notes[:0] = [note for own in notes for note in own]
    if grids[0].is_typed and not (options.rank and specs[0].layout == "long"):
        ask_about_zeros(reading.table)
    if as_truth and len(lists := distinct_rows(reading.table, LIST)) > lists["topic"].n_unique():
        cause = f"this holds the lists of several experts, such as {some(lists['expert'].head(2))}"
        raise InputError(f"{cause}, and so is no truth; name the truth's own file")
    return reading


def _proposed(grid: Grid, options: ReadOptions, as_truth: bool) -> tuple[Spec, list[str]]:
    try:
        return propose(grid, options, as_truth)
    except InputError as error:
        error.place = error.place or (grid.sheet and f"sheet {grid.sheet!r}")
        raise


def _follow(
    grids: list[Grid], specs: list[Spec], sheets_are: str | None, topic: str, expert: str
) -> Reading:
    tables, notes = [], []
    for grid, spec in zip(grids, specs, strict=True):
        owners = {"topics": topic, "experts": expert}
        owners |= {sheets_are: grid.sheet} if sheets_are and grid.sheet else {}
        table, own, items = read_grid(grid, spec, owners["topics"], owners["experts"])
        tables.append(table)
        notes += own
    if len(tables) > 1:
        held = pl.concat(each.select("topic", "expert").unique() for each in tables)
        if held.is_duplicated().any():
            raise InputError("two sheets hold a list by one expert on one topic; keep one")
        table, items = pl.concat(tables, how="diagonal"), None
    return Reading(table, notes, grids[0].format, grids[0].separator, specs, sheets_are, items)


def _finished(reading: Reading, as_truth: bool) -> Reading:
    if not as_truth:
        return reading
    value = pl.col("score").fill_null(0.0 - pl.col("rank"))
    return replace(reading, table=reading.table.select("topic", "item", value=value))


def _owners(name: str, folder: str, as_truth: bool) -> tuple[str, str]:
    """The topic and the expert that a file's place gives it."""
    expert, topics = split_name(name)[0], []
    for part in folder.split("/"):
        column, _, value = part.partition("=")
        if value and role_of(column) in ("expert", "source"):
            expert = unquote(value)
        else:
            topics.append(unquote(value) or part)
    topic = "/".join(topics) or DEFAULT_TOPIC
    if as_truth:
        return (
            expert if topic == DEFAULT_TOPIC and expert.lower() not in TRUTH_WORDS else topic,
            UNNAMED_EXPERT,
        )
    return topic, expert


def _with_file(error: InputError, file: str | None) -> FaultsError:
    if isinstance(error, FaultsError):
        return error
    faults = getattr(error, "faults", ()) or (error,)
    listed = "; `rankwalk check` lists them" if file else ""
    sequel = f" (and {counted(len(faults) - 1, 'more fault')}{listed})" if len(faults) > 1 else ""
    named = FaultsError(error.cause + sequel, file, error.place)
    named.faults = tuple(InputError(each.cause, file, each.place) for each in faults)
    return named
