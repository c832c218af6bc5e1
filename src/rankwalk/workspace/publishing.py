"""The last step of a run: make its folder the latest in one move."""

import os
import shutil
from itertools import takewhile
from pathlib import Path

import polars as pl

from rankwalk.workspace.drafts import Draft
from rankwalk.workspace.paths import Workspace
from rankwalk.workspace.runs import Record, Run, published_run, run_folders
from rankwalk.workspace.solving import TABLES, gather
from rankwalk.writers import write_csv

# The first marks a run as whole and goes first; the last marks it as not yet thinned.
_BULK = [
    "lists.parquet", "truth.parquet", "experts.parquet", "topics.parquet",
    "report.html", "consensus.csv", "consensus.parquet",
]  # fmt: skip


def publish(draft: Draft, solved: list[Path]) -> Path:
    """Give the folder that holds the result. After a fault at any point, it can be called again."""
    workspace = draft.workspace
    if not draft.has_news:
        _commit_store(draft)
        return published_run(workspace).folder
    record = Run(draft.folder).record
    folder = (workspace.replays if draft.as_of else workspace.runs) / record.id
    if draft.output.exists():
        _write_results(draft, record, solved)
        folder.parent.mkdir(exist_ok=True)
        if folder.exists():  # an earlier replay of the same time
            folder.rename(draft.folder / "replaced")
        draft.output.rename(folder)
        _sync(folder.parent)
    if not draft.as_of:
        _commit_store(draft)
        _point_latest_at(folder, draft)
        _thin_old_runs(workspace, draft.running.keep_runs, spared=(record.id, record.previous))
    return folder


def _write_results(draft: Draft, record: Record, solved: list[Path]) -> None:
    consensus, fresh = gather(draft, solved)
    for name, part in TABLES.items():
        getattr(consensus, part).write_parquet(draft.output / f"{name}.parquet")
    changed = consensus.ranking.filter(pl.col("topic").is_in(fresh.implode()))
    _with_moves(changed, draft.base).write_parquet(draft.output / "changes.parquet")
    write_csv(consensus.ranking, draft.output / "consensus.csv")
    write_csv(record.set_aside_table(), draft.output / "rejected.csv")
    record.topics_solved = len(fresh)
    record.topics = consensus.topics.select("topic", "iterations", "residual").to_dicts()
    record.save(draft.output)
    for path in [*draft.output.iterdir(), draft.output]:
        _sync(path)


def _with_moves(ranking: pl.DataFrame, base: Run | None) -> pl.DataFrame:
    earlier = base.consensus.ranking if base else ranking.clear()
    ranks = earlier.select("topic", "item", previous_rank="rank")
    return ranking.join(ranks, ["topic", "item"], how="left", maintain_order="left").with_columns(
        move=pl.col("previous_rank").cast(pl.Int64) - pl.col("rank").cast(pl.Int64)
    )


def _commit_store(draft: Draft) -> None:
    """The ledger goes before the link, so that whatever was published can be replayed."""
    workspace = draft.workspace
    moves = {draft.ledger_file: workspace.ledger_file, draft.stamps_file: workspace.stamps_file}
    for source, target in moves.items():
        if source.exists():
            shutil.move(source, hidden := target.with_name(f".0.{target.name}"))
            _sync(hidden)  # the store may be on another disk, and then that move was a copy
            hidden.replace(target)
    _sync(workspace.originals)
    _sync(workspace.store)


def _point_latest_at(folder: Path, draft: Draft) -> None:
    latest, link = draft.workspace.latest, draft.folder / "latest"
    link.unlink(missing_ok=True)
    link.symlink_to(folder.relative_to(latest.parent))
    if latest.is_dir() and not latest.is_symlink():  # a copy of the workspace followed the link
        latest.rename(draft.folder / "copied")
    link.replace(latest)
    _sync(latest.parent)


def _thin_old_runs(workspace: Workspace, keep_runs: int, spared: tuple[str | None, ...]) -> None:
    """Leave of an old run what it changed; the ledger has its inputs, and `--as-of` the rest."""
    old = [
        folder for folder in run_folders(workspace.runs)[keep_runs:] if folder.name not in spared
    ]
    for folder in list(takewhile(lambda folder: (folder / _BULK[-1]).exists(), old))[::-1]:
        run = Run(folder)
        changed = set(run.changes["topic"])
        topics = [topic for topic in run.record.topics if topic["topic"] in changed]
        (folder / _BULK[0]).unlink(missing_ok=True)
        run.record.model_copy(update={"inputs": {}, "notes": [], "topics": topics}).save(folder)
        for name in _BULK:
            (folder / name).unlink(missing_ok=True)


def _sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
