"""Helpers for tests that read a report."""

import json
import re

import polars as pl

import rankwalk

# Whatever sticks out of the window, and each box that scrolls sideways.
CUT_OFF = """[...document.querySelectorAll("main *, nav *")]
    .filter((node) => !node.closest(".heat th div, .subtitle"))
    .filter((node) => node.getBoundingClientRect().right > document.documentElement.clientWidth + 1
        || (getComputedStyle(node).overflowX === "auto" && node.scrollWidth > node.clientWidth))
    .map((node) => node.outerHTML.slice(0, 80))"""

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


def varied_panel():
    """Long and East Asian names, a copy, and items never compared."""
    names = ["王小明", "Maximiliana Featherstonehaugh-Cholmondeley", "김민준", *"abcdefghijklmnopq"]
    table = rankwalk.simulate_panel(items=40, experts=20, length=12, noise=2, topics=2).table
    experts = dict(zip(table["expert"].unique().sort(), names, strict=True))
    table = table.select(
        "topic",
        pl.col("expert").replace(experts),
        pl.format("https://example.org/a/long/path/{}", "item").alias("item"),
        "rank",
    )
    copy = table.filter(expert=names[0]).with_columns(expert=pl.lit("the same again"))
    apart = lists({"topic2": {"hermit": ["X", "Y"]}})
    return pl.concat([table, copy, apart], how="vertical_relaxed")


def text(page, selector):
    return " ".join(page.text_content(selector).split())


def rows(page, section):
    """The text of each cell in the bodies of a section's tables."""
    script = "lines => lines.map(line => [...line.cells].map(cell => cell.textContent))"
    return page.locator(f"{section} tbody tr").evaluate_all(script)


def data_of(path):
    return json.loads(re.search('"application/json">(.*?)</script>', path.read_bytes().decode())[1])
