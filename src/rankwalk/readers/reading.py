"""Read one source: open it, let inference propose, try each proposal strictly, ask if need be."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any
from urllib.parse import unquote

import numpy as np
import polars as pl

from rankwalk.errors import AmbiguousError, Choice, FaultsError, InputError
from rankwalk.readers.formats import open_file, split_name
from rankwalk.readers.grid import Grid
from rankwalk.readers.infer import data_sheets, propose
from rankwalk.readers.infer.separator import find_separator
from rankwalk.readers.infer.trials import Trial, settle
from rankwalk.readers.messages import as_unicode, counted, quoted, some
from rankwalk.readers.names import distinct_rows
from rankwalk.readers.settings import AUTOMATIC, DEFAULT_TOPIC, ReadOptions
from rankwalk.readers.spec import VERSION, Question, Spec
from rankwalk.readers.strict import read_grid
from rankwalk.readers.words import TRUTH_WORDS, role_of

UNNAMED_EXPERT = "expert"
_LIST = ["topic", "expert", "list"]
_OFFERED = 10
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
    tries = int(np.clip(_CELLS_TRIED // max(cells, 1), _LEAST_TRIES, _MOST_TRIES))
    attempt = partial(_attempt, grids, topic=topic, expert=expert, as_truth=as_truth)
    try:
        trials = settle(attempt, options, _agree, tries)
        if not trials[0].questions:
            return _finished(trials[0].result, as_truth)
    except InputError as error:
        raise _with_file(error, file) from None
    offered: list[Trial[Reading]] = []
    for trial in trials:
        if len(offered) < _OFFERED and not any(
            trial.result.table.equals(t.result.table) for t in offered
        ):
            offered.append(trial)
    questions = list(dict.fromkeys(each for trial in offered for each in trial.questions))
    question = "; ".join(list(dict.fromkeys([questions[0].cause, *map(str, questions[1:])]))[:3])
    choices = [_choice(trial, as_truth) for trial in offered]
    asked = AmbiguousError.of(question, choices, file, questions[0].place)
    asked.faults = tuple(InputError(each.cause, file, each.place) for each in questions[0].faults)
    raise asked


def first_lists(table: pl.DataFrame, count: int, length: int) -> list[tuple[pl.DataFrame, str]]:
    """The rows of the first lists, best first, each with its top written as `A > B = C`."""
    found = []
    for topic, expert, number in distinct_rows(table, _LIST).head(count).rows():
        rows = table.filter(topic=topic, expert=expert, list=number).sort("rank", "item")
        tiers = (
            rows.head(length)
            .group_by("rank", maintain_order=True)
            .agg(pl.col("item").str.join(" = "))
        )
        found.append((rows, " > ".join(tiers["item"]) + " ..." * (len(rows) > length)))
    return found


def sizes(table: pl.DataFrame) -> str:
    """Such as `6 lists of 20 items, by 3 experts, on 2 topics`."""
    lists = distinct_rows(table, _LIST)
    experts, topics = lists["expert"].n_unique(), lists["topic"].n_unique()
    text = f"{counted(len(lists), 'list')} of {counted(table['item'].n_unique(), 'item')}"
    text += f", by {counted(experts, 'expert')}" * (len(lists) > 1)
    return text + f", on {topics:,} topics" * (topics > 1)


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
            cause, answers + [{"sheet": [grid.sheet]} for grid in chosen[:_OFFERED]]
        ) from error
    if skipped := [
        grid.sheet for grid in grids if not wanted and all(grid is not g for g in chosen)
    ]:
        reading.notes.append(f"taken for notes and not read: the sheet {some(skipped)}")
    reading.notes[:0] = [note for own in notes for note in own]
    if grids[0].is_typed and not (options.rank and specs[0].layout == "long"):
        _ask_about_zeros(reading.table)
    if as_truth and len(lists := distinct_rows(reading.table, _LIST)) > lists["topic"].n_unique():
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
        table, own = read_grid(grid, spec, owners["topics"], owners["experts"])
        tables.append(table)
        notes += own
    if len(tables) > 1:
        if (
            pl.concat(each.select("topic", "expert").unique() for each in tables)
            .is_duplicated()
            .any()
        ):
            raise InputError("two sheets hold a list by one expert on one topic; keep one")
        table = pl.concat(tables, how="diagonal")
    return Reading(table, notes, grids[0].format, grids[0].separator, specs, sheets_are)


def _ask_about_zeros(table: pl.DataFrame) -> None:
    """Forms write 0, -1 or -99 for an item that was skipped, which would else come first."""
    lowest, rank = table["rank"].min(), pl.col("rank")
    if not isinstance(lowest, float) or lowest > 0:
        return
    lists = table.group_by(_LIST).agg(
        uses=(rank == lowest).sum(),
        has_first=(rank == 1).any(),
        between=rank.is_between(lowest, 1, "none").any(),
    )
    uses = lists.filter("has_first")["uses"]
    if uses.sum() and not (lowest == 0 and (uses == 1).all()) and not lists["between"].any():
        cause = f"the rank {lowest:g} would put items above those ranked 1, and may mean no rank"
        raise Question(cause, [{"not_ranked": [f"{lowest:g}"]}])


def _agree(one: Reading, other: Reading) -> bool:
    """Whether two readings give the same lists."""
    order = [*_LIST, "item", "confidence", pl.col("rank").rank("dense").over(_LIST)]
    return len(one.table) == len(other.table) and one.table.select(order).equals(
        other.table.select(order)
    )


def _choice(trial: Trial[Reading], as_truth: bool) -> Choice:
    table = trial.result.table
    [(rows, top)] = first_lists(table, 1, 3)
    whose = f"{quoted(rows['expert'][0])} has " * (table["expert"].n_unique() > 1)
    return Choice(
        trial.settings, f"{sizes(table)}: {whose}{top}", rows["item"].head(3).to_list(), as_truth
    )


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
