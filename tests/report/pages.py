"""Helpers for tests that read a report."""

import json
import re

import polars as pl

MARKUP = [
    "</script><script>alert(1)</script>",
    '<img src="logo.png" onerror="alert(2)">',
    "<!-- <script>",
    "{{ 7*7 }} {% raw %} ${alert(3)} $data",
    "&amp; \\u003c ' \"",
    "__proto__",
    "=1+1",
    "{=1+1}",
    "<r><t>rich</t></r>",
]


def lists(topics):
    """The long table of `{topic: {expert: items, best first}}`."""
    rows = [
        (topic, expert, item, rank)
        for topic, panel in topics.items()
        for expert, items in panel.items()
        for rank, item in enumerate(items, 1)
    ]
    return pl.DataFrame(rows, ["topic", "expert", "item", "rank"], orient="row")


def rows(page, section):
    """The text of each cell in the bodies of a section's tables."""
    script = "lines => lines.map(line => [...line.cells].map(cell => cell.textContent))"
    return page.locator(f"{section} tbody tr").evaluate_all(script)


def data_of(path):
    return json.loads(re.search('"application/json">(.*?)</script>', path.read_text("utf-8"))[1])
