"""The last step of a run: write its folder, and make that the latest in one move."""

from contextlib import suppress
from io import BytesIO
from itertools import takewhile
from pathlib import Path

import polars as pl

from rankwalk import io
from rankwalk.errors import InputError
from rankwalk.parallel import on_cores
from rankwalk.readers import some
from rankwalk.topics import in_natural_order, order_is_ambiguous
from rankwalk.workspace.drafts import Draft
from rankwalk.workspace.ingesting import Ingested
from rankwalk.workspace.ledger import LEDGER
from rankwalk.workspace.listing import SEEN
from rankwalk.workspace.paths import Workspace
from rankwalk.workspace.runs import LATEST, RECORD, Record, Run, run_folders
from rankwalk.workspace.solving import Solved
from rankwalk.workspace.versions import as_parquet, digest, seal
from rankwalk.writers import write_csv

# What an old run loses. The first marks a run as whole, and the last as not yet thinned.
_BULK = [
    "lists.parquet", "stood.parquet", "truth.parquet", "experts.parquet", "topics.parquet",
    "report.html", "consensus.csv", "consensus.parquet",
]  # fmt: skip


def publish(draft: Draft, ingested: Ingested, solved: Solved) -> Run:
    """Write a new run. After a fault at any point, it can be called again."""
    workspace = draft.workspace
    run = Run((workspace.replays if draft.as_of else workspace.runs) / ingested.record.id)
    if draft.as_of:  # an earlier replay of the same time
        io.remove_folder(run.folder)
    if not (run.folder / RECORD).is_file():
        record, files = _results(draft, ingested, solved)
        io.write_new(run.folder, files)
        save_ledger(draft, ingested)  # first, so that whatever is published can be replayed
        record.save(run.folder)
    if not draft.as_of:
        make_latest(draft, ingested, run)
        keep_runs = ingested.inputs.settings.run.keep_runs
        _thin_old_runs(workspace, keep_runs, spared=(run.folder.name, ingested.record.previous))
    return run


def save_ledger(draft: Draft, ingested: Ingested) -> None:
    if ingested.inputs.ledger is not draft.ledger:
        content = seal(ingested.inputs.ledger.rows)
        draft.confirm_lease()
        draft.workspace.store.write(LEDGER, content)


def make_latest(draft: Draft, ingested: Ingested, run: Run) -> None:
    """Point `results/latest` at a run, and remember which files it has seen."""
    store, inputs, target = draft.workspace.store, ingested.inputs, f"runs/{run.folder.name}"
    draft.confirm_lease()
    if isinstance(latest := store.root / LATEST, Path):
        io.link(latest, target)
    else:
        io.remove_folder(latest)  # what an upload that followed the link has left
        store.write(LATEST, target.encode())
    if inputs.intake:
        store.write(SEEN, seal(inputs.intake.seen))
    inputs.readings.save_cache()


def _results(draft: Draft, ingested: Ingested, solved: Solved) -> tuple[Record, dict[str, bytes]]:
    consensus = solved.consensus
    changed = consensus.ranking.filter(pl.col("topic").is_in(solved.fresh))
    tables = {
        "consensus": consensus.ranking,
        "experts": consensus.experts,
        "topics": consensus.topics.join(solved.fingerprints, "topic", maintain_order="left"),
        "changes": _with_moves(changed, draft.base),
        "lists": ingested.lists.remove(pl.col("topic").is_in(list(solved.failed))),
        "stood": ingested.stood,
        "truth": ingested.truth,
    }
    present = {f"{name}.parquet": table for name, table in tables.items() if table is not None}
    files = dict(zip(present, on_cores(as_parquet, present.values()), strict=True))
    files["consensus.csv"] = _as_csv(consensus.ranking)
    files["rejected.csv"] = _as_csv(ingested.record.set_aside_table())
    outcome = {
        "notes": _unclear_order(ingested) + ingested.record.notes,
        "failed_topics": solved.failed,
        "topics_solved": len(solved.fresh),
        "topics": consensus.topics.select("topic", "iterations", "residual").to_dicts(),
        "checksums": {name: digest(content) for name, content in files.items()},
    }
    return ingested.record.model_copy(update=outcome), files


def _unclear_order(ingested: Ingested) -> list[str]:
    """Outcomes teach later topics only, so it must be clear which those are."""
    topics = ingested.lists["topic"].unique()
    if ingested.truth is None or not order_is_ambiguous(topics):
        return []
    orders = (in_natural_order(topics, month_first) for month_first in (False, True))
    unclear = [one for one, other in zip(*orders, strict=True) if one != other]
    files = ingested.lists.filter(pl.col("topic").is_in(unclear))["file"].drop_nulls().unique()
    cause = (
        f"the dates {some(sorted(unclear))} in {some(files.sort())} can be read day or month first"
    )
    return [f"{cause}, so those topics have no part in the track record; write them as 2027-01-31"]


def _as_csv(table: pl.DataFrame) -> bytes:
    write_csv(table, buffer := BytesIO())
    return buffer.getvalue()


def _with_moves(ranking: pl.DataFrame, base: Run | None) -> pl.DataFrame:
    earlier = base.consensus.ranking if base else ranking.clear()
    ranks = earlier.select("topic", "item", previous_rank="rank")
    return ranking.join(ranks, ["topic", "item"], how="left", maintain_order="left").with_columns(
        move=pl.col("previous_rank").cast(pl.Int64) - pl.col("rank").cast(pl.Int64)
    )


def _thin_old_runs(workspace: Workspace, keep_runs: int, spared: tuple[str | None, ...]) -> None:
    """Leave of an old run what it changed; the ledger has its inputs, and `--as-of` the rest."""
    old = [each for each in run_folders(workspace.runs)[keep_runs:] if each.name not in spared]
    for folder in list(takewhile(lambda folder: (folder / _BULK[-1]).is_file(), old))[::-1]:
        io.remove(folder / _BULK[0])
        io.remove_drafts(folder)
        with suppress(InputError):  # a damaged run loses its bulk all the same
            run = Run(folder)
            changed = set(run.changes["topic"])
            topics = [topic for topic in run.record.topics if topic["topic"] in changed]
            run.record.model_copy(update={"inputs": {}, "notes": [], "topics": topics}).save(folder)
        for name in _BULK[1:]:
            io.remove(folder / name)
