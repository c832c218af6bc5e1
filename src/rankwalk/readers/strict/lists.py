"""Gather entries into lists, check them, and make the long table that the methods trust."""

from functools import lru_cache
from typing import Any

import numpy as np
import polars as pl

from rankwalk.readers.messages import counted, quoted, some
from rankwalk.readers.names import Hashes, distinct, folded, hashes
from rankwalk.readers.strict.entries import FAULTS_KEPT, Entries
from rankwalk.readers.words import key

SCHEMA = pl.Schema(
    {
        "topic": pl.String,
        "expert": pl.String,
        "list": pl.Int32,
        "item": pl.String,
        "rank": pl.Float64,
        "score": pl.Float64,
        "confidence": pl.Float64,
        "count": pl.Int64,
        "unlisted": pl.String,
    }
)
_DEFAULTS = {"list": 0, "score": None, "confidence": 1.0, "count": 1}
_SHORT = 1000
_OWNERS = ("topic", "expert")
_ENTRY = (*_OWNERS, "list", "item")


def long_table(entries: Entries, topic: str, expert: str) -> pl.DataFrame:
    spec = entries.spec
    for role in _OWNERS:
        if role in entries.cells and entries.grid.is_typed and not spec.exact:
            _one_spelling(entries, role)
    if spec.row_is_list:
        _number_rows(entries, expert)
    elif "list" in entries.cells:
        _number_lists(entries)
    defaults = _DEFAULTS | {"topic": topic, "expert": expert, "unlisted": spec.unlisted}
    for role in ("confidence", "count", "unlisted"):
        if role in entries.cells:
            _one_value_a_list(entries, role, defaults[role])
    _drop_unranked(entries)
    if "criterion" in entries.cells:
        _add_up_criteria(entries)
    _settle_repeats(entries)
    if not len(entries):
        entries.fault("no item has a rank")
    entries.raise_faults()
    _derive_ranks(entries)
    return as_long_table(entries.cells, defaults)


def as_long_table(cells: dict[str, pl.Series], defaults: dict[str, Any]) -> pl.DataFrame:
    """The columns of the long table, with a default for each that `cells` lack."""
    height, defaults = len(cells["item"]), _DEFAULTS | defaults
    columns = [
        cells[role].alias(role) if role in cells else _constant(role, defaults[role], height)
        for role in (*SCHEMA, *cells.keys() & {"other_name"})
    ]
    return pl.DataFrame(columns) if height < _SHORT else pl.select(columns)


@lru_cache(maxsize=1024)
def _constant(role: str, value: Any, height: int) -> pl.Series | pl.Expr:
    """A literal takes no memory, but a query takes longer to start than a short column to fill."""
    if height < _SHORT:
        return pl.Series(role, [value], SCHEMA[role]).new_from_index(0, height)
    return pl.lit(value, SCHEMA[role]).alias(role)


def _keys(entries: Entries, roles: tuple[str, ...] = (*_OWNERS, "list")) -> Hashes:
    """A number for each entry that is the same within a list."""
    columns = [entries.cells[role] for role in roles if role in entries.cells]
    return hashes(*columns) if columns else np.zeros(len(entries), np.uint64)


def _within(keys: Hashes, expression: pl.Expr, **columns: pl.Series) -> pl.Series:
    return pl.DataFrame({"key": keys, **columns}).select(expression.over("key")).to_series()


def _fault_in_two(
    entries: Entries, pair: tuple[int, int], role: str, cause: str, cures: list[dict[str, Any]]
) -> None:
    """`cause` has a place for the name of the list."""
    named = {
        role: quoted(entries.cells[role][pair[0]]) for role in _OWNERS if role in entries.cells
    }
    whose = f"the list of {named['expert']}" if "expert" in named else "the list"
    whose += f" on {named['topic']}" if "topic" in named else ""
    first, second = (entries.place(entry, role) for entry in pair)
    second = second.removeprefix(f"sheet {entries.grid.sheet!r}, ")
    place = first if first.endswith(second) else f"{first} and {second}"
    entries.fault(cause.replace("\0", whose), place, cures)


def _first_two(keys: Hashes, entries: np.ndarray[Any, Any]) -> list[tuple[int, int]]:
    """For the keys that several of these entries have, the first two of them."""
    rows = pl.DataFrame({"key": keys[entries], "entry": entries}).filter(
        pl.col("key").is_duplicated()
    )
    groups = rows.group_by("key", maintain_order=True).head(2)["entry"].head(2 * FAULTS_KEPT)
    return list(zip(groups[::2], groups[1::2], strict=True))


def _one_spelling(entries: Entries, role: str) -> None:
    """`Ada` and `ada` are one, unless both have the same item or rank, as two people would."""
    cells, names = entries.cells, distinct(entries.cells[role])
    if folded(names).str.strip_chars_end(".").n_unique() == len(names):
        return
    own = {each: cells[each] for each in ("item", "rank") if each in cells}
    other = cells.get("topic" if role == "expert" else "expert", "")
    rows = pl.DataFrame(
        {"name": cells[role], "key": folded(cells[role]).str.strip_chars_end("."), "other": other}
        | own
    )
    spellings = pl.col("name").n_unique()
    is_shared = pl.any_horizontal(
        (spellings.over("key", "other", each) > 1) & pl.col(each).is_not_null() for each in own
    )
    uses = (
        rows.drop_nulls("name").filter(~is_shared.any().over("key")).group_by("key", "name").len()
    )
    uses = uses.sort("len", "name", descending=[True, False])
    merges = uses.select("name", usual=pl.col("name").first().over("key"))
    for name, usual in merges.filter(pl.col("name") != pl.col("usual")).head(20).rows():
        entries.notes.append(f"the {role} {quoted(name)} was read as {quoted(usual)}")
    cells[role] = cells[role].replace(merges["name"], merges["usual"])


def _number_rows(entries: Entries, stem: str) -> None:
    """Where a row is a list, a row without an expert gets a number, and so do an expert's rows."""
    marks = [entries.cells[role] for role in ("item", "rank", "score") if role in entries.cells]
    if any(cells.null_count() for cells in marks):
        entries.keep(np.all([cells.is_not_null().to_numpy() for cells in marks], axis=0))
    cells, is_pair = entries.cells, entries.spec.layout == "pairs"
    row = cells.pop("row").to_numpy()
    opens = np.diff(row, prepend=-1) != 0
    number = pl.Series(opens.cumsum())
    if not is_pair and ("expert" in cells or opens.sum() > 1):
        numbered = f"{stem} #" + number.cast(pl.String)
        cells["expert"] = cells.get("expert", numbered).fill_null(numbered)
    owners = _keys(entries, _OWNERS)
    lists = _within(owners[opens], pl.int_range(pl.len(), dtype=pl.Int32)).gather(number - 1)
    if is_pair or entries.spec.resent == "all" or "list" in cells:
        cells["list"] = lists
    elif entries.spec.resent == "last" and lists.max():
        is_last = _within(owners, pl.col("list") == pl.col("list").max(), list=lists)
        again = distinct(cells["expert"].filter(~is_last))
        entries.notes.append(f"only the last row counts for {some(again, len(again))}")
        entries.keep(is_last.to_numpy())
    elif lists.max():
        cells["list"] = lists
        for pair in _first_two(owners, np.flatnonzero(opens)):
            cures = [{"resent": "last"}, {"resent": "all"}]
            _fault_in_two(entries, pair, "expert", "\0 is given twice", cures)


def _number_lists(entries: Entries) -> None:
    """Count each expert's lists from 0, in the order in which they appear."""
    first = _within(_keys(entries), pl.col("n").first(), n=pl.Series(np.arange(len(entries))))
    number = _within(_keys(entries, _OWNERS), pl.col("first").rank("dense") - 1, first=first)
    entries.cells["list"] = number.cast(pl.Int32)


def _one_value_a_list(entries: Entries, role: str, default: Any) -> None:
    """A value in one row of a list holds for all its rows. Scores may each have a confidence."""
    cells = entries.cells[role]
    if not cells.null_count() and cells.min() == cells.max():
        return
    keys = _keys(entries)
    is_new = cells.ne_missing(cells.shift()).to_numpy() | (keys != np.roll(keys, 1))
    stated = np.flatnonzero(is_new & cells.is_not_null().to_numpy())
    stated = np.sort(stated[pl.Series(keys[stated] + hashes(cells.gather(stated))).arg_unique()])
    if role != "confidence" or "score" not in entries.cells or "rank" in entries.cells:
        title = entries.title(role)
        roles = ("ignore",) if entries.cells.keys() & {"rank", "score"} else ("ignore", "score")
        cures = [{each: [title]} for each in roles if title]
        for first, second in _first_two(keys, stated):
            cause = f"\0 has two values of {role}, {cells[first]} and {cells[second]}; give one"
            _fault_in_two(entries, (first, second), role, cause, cures)
    if cells.null_count():
        only = pl.when(pl.col("value").drop_nulls().n_unique() == 1).then(pl.col("value").max())
        entries.cells[role] = cells.fill_null(_within(keys, only, value=cells)).fill_null(default)


def _drop_unranked(entries: Entries) -> None:
    cells = entries.cells
    if "conflict" in cells and (conflict := cells.pop("conflict")).any():
        items = distinct(cells["item"].filter(conflict))
        entries.notes.append(
            f"marked as a conflict, so left out: a row on {some(items, len(items))}"
        )
        entries.keep(~conflict.to_numpy())
        return _drop_unranked(entries)
    if not any(column.null_count() for column in cells.values()):
        return None
    has_item = cells["item"].is_not_null()
    mark = next((cells[role] for role in ("rank", "score") if role in cells), cells["item"])
    has_mark = mark.is_not_null()
    if len(entries.spec.columns("item")) == 1 and entries.spec.layout.startswith(("long", "rank")):
        is_gap = has_mark & ~has_item
        if entries.grid.is_typed and "rank" in cells and (last := mark.filter(has_item).max()):
            is_spare = (mark > last).fill_null(False)  # a numbered form, not filled in to its end
            is_gap &= ~is_spare if is_spare.sum() > 1 else True
        entries.refuse(
            "item",
            is_gap & (not entries.spec.tie_mark),
            lambda _: "this row has a rank but no item",
        )
    if entries.spec.layout == "long" and len(left := cells["item"].filter(has_item & ~has_mark)):
        cause = "name and number are in one cell; use the separator of the other rows"
        entries.refuse(
            "item", ~has_mark & cells["item"].str.contains(r"[;,|]\d+$"), lambda _: cause
        )
        entries.notes.append(f"not ranked, so left out: {some(left, len(left))}")
    for role in (*_OWNERS, "criterion", "side"):
        if role in cells:
            is_missing = has_item & has_mark & cells[role].is_null()
            entries.refuse(role, is_missing, lambda _, role=role: f"the {role} is missing")  # type: ignore[misc]
    return entries.keep((has_item & has_mark).to_numpy())


def _add_up_criteria(entries: Entries) -> None:
    """An item's score is the weighted sum. A blank criterion counts as the mean of the others."""
    cells, given = entries.cells, {key(n): w for n, w in entries.spec.criterion_weights.items()}
    names = distinct(cells["criterion"]).to_list()
    if strange := sorted(given.keys() - set(map(key, names))):
        entries.fault(
            f"there is no criterion {quoted(strange[0])}; there are {some(names, shown=12)}"
        )
    items = _keys(entries, _ENTRY)
    for pair in _first_two(items + hashes(cells["criterion"]), np.arange(len(entries))):
        item, criterion = (quoted(cells[role][pair[0]]) for role in ("item", "criterion"))
        _fault_in_two(entries, pair, "score", f"{item} has two scores for {criterion} in \0", [])
    weights = {name: float(given[key(name)]) for name in names if key(name) in given}
    stated = cells.pop("weight").fill_null(1.0) if "weight" in cells else 1.0
    weight = cells["criterion"].replace_strict(weights, default=stated, return_dtype=pl.Float64)
    total = (
        pl.DataFrame({"c": cells.pop("criterion"), "w": weight})
        .unique("c", keep="first")["w"]
        .sum()
    )
    score = (pl.col("score") * pl.col("w")).sum() / pl.col("w").sum() * total
    # Rounded, so that equal sums stay tied whatever the order of their terms.
    cells["score"] = _within(items, score.round_sig_figs(12), score=cells["score"], w=weight)
    entries.notes.append(f"the criteria {some(names, shown=12)} were added up")
    entries.keep(
        pl.Series(items).is_first_distinct().to_numpy() & cells["score"].is_finite().to_numpy()
    )


def _settle_repeats(entries: Entries) -> None:
    """A row that only repeats another is dropped. An item at two places is a fault."""
    (ordered := _keys(entries, _ENTRY)).sort()
    if not (ordered[1:] == ordered[:-1]).any():
        return
    items = _keys(entries, _ENTRY)
    cells, spec = entries.cells, entries.spec
    mark = cells.get(
        "rank", -cells["score"] if "score" in cells else pl.Series(np.arange(len(items)))
    )
    if spec.repeats == "first":
        is_kept = _within(items, pl.col("mark").rank("ordinal") == 1, mark=mark)
    else:
        is_kept = pl.Series(items + hashes(mark)).is_first_distinct()
    if len(again := cells["item"].filter(~is_kept)):
        what = f"{counted(len(again), 'repeat')} of an item counted once"
        entries.notes.append(f"{what}: {some(again.unique().sort().head(5))}")
    for pair in _first_two(items, is_kept.arg_true().to_numpy()):
        cause = f"{quoted(cells['item'][pair[0]])} is twice in \0; keep one"
        _fault_in_two(entries, pair, "item", cause, [{"repeats": "first"}] * spec.row_is_list)
    entries.keep(is_kept.to_numpy())


def _derive_ranks(entries: Entries) -> None:
    cells = entries.cells
    if "rank" in cells and not cells.keys() & {"score", "side"}:
        return
    keys = _keys(entries)
    if "rank" in cells and "score" in cells:
        # A score is kept beside a rank only in the lists where the two agree.
        falls = pl.col("score").sort_by("rank", -pl.col("score")).diff() <= 0
        agree = _within(
            keys,
            falls.all() & ~pl.col("score").has_nulls(),
            rank=cells["rank"],
            score=cells["score"],
        )
        cells["score"] = cells["score"].set(~agree, None)
    elif "score" in cells:
        cells["rank"] = _within(
            keys, pl.col("score").rank("min", descending=True), score=cells["score"]
        )
    elif "rank" not in cells:
        rows = pl.Series(entries.origin())  # the names of one cell are tied
        cells["rank"] = _within(keys, pl.col("row").rank("min"), row=rows)
    if "side" in cells:  # the surest short comes last
        order = pl.struct(-pl.col("side"), pl.col("rank") * pl.col("side")).rank("min")
        cells["rank"] = _within(keys, order, side=cells["side"], rank=cells["rank"])
    if "side" in cells or entries.spec.layout == "pairs":
        cells.pop("score", None)
    cells["rank"] = cells["rank"].cast(pl.Float64)
