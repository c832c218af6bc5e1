"""The report's time and size by shape, beside the consensus alone; and the time to open it.

`python -m benchmarks.report`
"""

import shutil
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

import rankwalk
from benchmarks.shapes import panel
from benchmarks.timing import best_time

EXAMPLE = Path(__file__).parents[1] / "data" / "example"


def pairs(items: int, judges: int, each: int) -> pl.DataFrame:
    lists = panel(items, judges * each, 2)
    duels = lists.sort("rank").group_by("expert", maintain_order=True)
    duels = duels.agg(winner=pl.first("item"), loser=pl.last("item"))
    return duels.with_columns(expert=pl.format("judge{}", pl.int_range(pl.len()) % judges))


SHAPES = {
    "52 weeks x 60 items x 30 experts": partial(panel, 60, 30, 30, topics=52),
    "500 items x 50 experts": partial(panel, 500, 50, 500),
    "1,000 topics x 50 items x 20 experts": partial(panel, 50, 20, 20, topics=1000),
    "100,000 items x 1,000 experts": partial(panel, 100_000, 1000, 500),
    "200 items x 100 judges x 1,000 pairs": partial(pairs, 200, 100, 1000),
    "12 items x 20,000 experts": partial(panel, 12, 20_000, 4),
}


def opening_time(page: Path) -> str:
    if not (chromium := shutil.which("chromium")):
        return "no chromium"
    from playwright.sync_api import sync_playwright

    with sync_playwright() as driver:
        tab = driver.chromium.launch(executable_path=chromium).new_page()
        return f"opens in {best_time(lambda: tab.goto(page.as_uri()), 3):.2f} s"


def measure(name: str, source: object, lists: object, page: Path) -> None:
    alone = best_time(lambda: rankwalk.combine(lists).ranking, 3)
    whole = best_time(partial(rankwalk.write_report, source, page), 3)
    size = f"{page.stat().st_size / 1e6:5.2f} MB"
    times = f"report {whole:6.2f} s   {whole / alone:5.0f}x combine"
    print(f"{name:<38} {times}   {size}   {opening_time(page)}", flush=True)


def main() -> None:
    with TemporaryDirectory() as folder:
        page, workspace = Path(folder, "report.html"), rankwalk.Workspace(Path(folder, "example"))
        shutil.copytree(EXAMPLE, workspace.root, ignore=shutil.ignore_patterns("store", "results"))
        workspace.update()
        measure("data/example", workspace, workspace.inbox, page)
        for name, shape in SHAPES.items():
            measure(name, table := shape(), table, page)

    table = panel(500, 50, 500)
    both = best_time(
        lambda: (rankwalk.combine(table, intervals=True), rankwalk.influence(table)), 3
    )
    print(f"intervals and influence, 500 items x 50 experts: {both:.2f} s")


if __name__ == "__main__":
    main()
