"""Helpers that write workbooks, and a long table in the short form `A>B=C`."""

import io
from datetime import date
from itertools import groupby

from xlsxwriter import Workbook


def orders(reading):
    """Each expert's list, by `expert` or, away from the default topic, by `topic/expert`."""
    lists = {}
    for (topic, expert), rows in reading.table.sort("rank", "item").group_by("topic", "expert"):
        tiers = groupby(rows.select("rank", "item").rows(), key=lambda row: row[0])
        name = expert if topic == "default" else f"{topic}/{expert}"
        lists[name] = ">".join("=".join(item for _, item in tier) for _, tier in tiers)
    return lists


def order(reading):
    [only] = orders(reading).values()
    return only


def workbook(finish=lambda book: None, **sheets):
    content = io.BytesIO()
    with Workbook(content) as book:
        as_date = book.add_format({"num_format": "d-mmm"})
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for row, cells in enumerate(rows):
                for column, cell in enumerate(cells):
                    sheet.write(row, column, cell, as_date if isinstance(cell, date) else None)
        finish(book)
    return content.getvalue()
