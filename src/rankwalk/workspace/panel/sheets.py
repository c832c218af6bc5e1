"""A sheet for each expert to fill in, which reads back as it is."""

import polars as pl

from rankwalk import io
from rankwalk.parallel import at_once
from rankwalk.workspace.panel.documents import as_csv
from rankwalk.workspace.panel.roster import require_file_name
from rankwalk.workspace.panel.state import load_panel
from rankwalk.workspace.paths import Workspace
from rankwalk.writers import write_table

SHEETS = "sheets"
_NEIGHBOURS = 2  # an item meets so many on each side of it in a ring, so two pairs an item


def write_sheets(
    workspace: Workspace, topic: str, lists: pl.DataFrame, renewed: set[str], file_format: str
) -> None:
    """Write the sheets of some experts, and any that are missing. Others may be half filled in.

    A sheet holds the expert's answers in `lists`, since it will take the place of their file.
    """
    panel, folder = load_panel(workspace), workspace.root / SHEETS / topic
    items, answer, present = panel.items_of(topic), panel.round(topic).answer, io.list_files(folder)
    # In one column of text, so that no number in it can be taken for an opinion.
    facts = [pl.lit(f"{name}: ") + pl.nth(n) for n, name in enumerate(items.columns) if n]
    about = pl.concat_str(facts, separator="; ", ignore_nulls=True).replace("", None)
    items = items.select("item", about=about)
    io.make_folder(folder)
    assigned = dict(panel.assigned([topic]).group_by("expert").agg("item").rows())

    def write(expert: str) -> None:
        place = folder / f"{require_file_name(expert)}.{file_format}"
        if place.name in present and expert not in renewed:
            return
        names, given = assigned[expert], lists.filter(expert=expert)
        sheet = _pairs(names, given) if answer == "pairs" else _list(names, given, answer, items)
        if file_format == "csv":
            io.write(place, as_csv(sheet))
        else:
            write_table(sheet, place)

    at_once(write, list(assigned))


def pairs_to_judge(items: list[str]) -> list[tuple[str, str]]:
    """Pairs that link some items, with each item in equally many, and on each side as often."""
    pairs: dict[frozenset[str], tuple[str, str]] = {}
    for step in range(1, min(_NEIGHBOURS + 1, len(items))):
        for pair in zip(items, items[step:] + items[:step], strict=True):
            pairs.setdefault(frozenset(pair), pair)
    return list(pairs.values())


def _list(names: list[str], given: pl.DataFrame, answer: str, items: pl.DataFrame) -> pl.DataFrame:
    opinion = pl.col("score") if answer == "scores" else pl.col("rank").rank("min")
    sheet = pl.DataFrame({"item": [*names, *given["item"]]}).unique(maintain_order=True)
    for columns in (given.unique("item").select("item", opinion), items):
        sheet = sheet.join(columns, "item", how="left", maintain_order="left")
    return sheet if sheet["about"].count() else sheet.drop("about")


def _pairs(names: list[str], given: pl.DataFrame) -> pl.DataFrame:
    winner = pl.when(pl.col("rank").n_unique() > 1).then(pl.first("item")).otherwise(pl.lit("tie"))
    judged = given.sort("list", "rank").group_by("list", maintain_order=True)
    earlier = judged.agg(left=pl.first("item"), right=pl.last("item"), winner=winner).drop("list")
    new = pairs_to_judge([name for name in names if name not in given["item"]])
    return earlier.vstack(pl.DataFrame([(*p, None) for p in new], earlier.schema, orient="row"))
