"""Helpers that write workbooks, and a long table in the short form `A>B=C`."""

import io
import shlex
from collections import defaultdict
from datetime import date
from itertools import groupby

import pytest
from xlsxwriter import Workbook

from rankwalk.errors import AmbiguousError
from rankwalk.readers import read_rankings, split_settings


def orders(reading):
    """Each expert's lists, by `expert` or, away from the default topic, by `topic/expert`."""
    lists = defaultdict(list)
    rows = reading.table.sort("list", "rank", "item")
    for (topic, expert, _), own in rows.group_by("topic", "expert", "list", maintain_order=True):
        tiers = groupby(own.select("rank", "item").rows(), key=lambda row: row[0])
        name = expert if topic == "default" else f"{topic}/{expert}"
        lists[name].append(">".join("=".join(item for _, item in tier) for _, tier in tiers))
    return {name: "; ".join(each) for name, each in lists.items()}


def offers(source, **settings):
    """For a source that is asked about, what each offered line of flags gives."""
    with pytest.raises(AmbiguousError) as asked:
        read_rankings(source, *split_settings(**settings))
    return {
        shlex.join(each.flags): read_rankings(source, *split_settings(**settings | each.settings))
        for each in asked.value.readings
    }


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
