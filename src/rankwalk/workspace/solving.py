"""The middle steps of a run: build the chains of the topics that changed, and solve them."""

import pickle
from dataclasses import replace
from pathlib import Path

import polars as pl

from rankwalk.evaluation.track_record import with_track_record
from rankwalk.methods import Consensus, solve
from rankwalk.rankings import Rankings
from rankwalk.workspace.drafts import Draft
from rankwalk.workspace.runs import Run
from rankwalk.workspace.versions import code_digest, digest

_FILE_AND_ROW = ["file", "row", "place"]
TABLES = {"consensus": "ranking", "experts": "experts", "topics": "topics"}


def build_chains(draft: Draft, batches: int = 1) -> list[Path]:
    """Code the changed topics, in at most so many batches of about equal size."""
    options, truth = Run(draft.folder).options, Run(draft.output).truth
    lists = pl.read_ipc(draft.lists_file.read_bytes())
    if truth is not None:
        lists = with_track_record(lists, truth, options)
    lists.write_parquet(draft.output / "lists.parquet")
    topics = _fingerprints(lists, digest(code_digest(), repr(options)))
    topics.drop("rows").write_parquet(draft.fingerprints_file)
    if base := draft.base:
        topics = topics.join(base.table("topics"), ["topic", "fingerprint"], how="anti")
    start = pl.col("rows").cum_sum() - pl.col("rows")
    topics = topics.with_columns(batch=start * batches // pl.col("rows").sum())
    paths = []
    for (number,), batch in topics.partition_by("batch", as_dict=True).items():
        rankings = Rankings.from_table(
            lists.filter(pl.col("topic").is_in(batch["topic"].implode()))
        )
        paths.append(draft.folder / f"batch-{number}.pickle")
        paths[-1].write_bytes(pickle.dumps((rankings, options)))
    return paths


def solve_batch(batch: Path) -> Path:
    """Solve a batch that this run has just built. Gives the folder of its tables."""
    consensus = solve(*pickle.loads(batch.read_bytes()))
    folder = batch.with_suffix("")
    folder.mkdir(exist_ok=True)
    for name, part in TABLES.items():
        getattr(consensus, part).write_parquet(folder / f"{name}.parquet")
    return folder


def gather(draft: Draft, solved: list[Path]) -> tuple[Consensus, pl.Series]:
    """The whole consensus, with each topic's fingerprint, and the topics that were solved anew."""
    fingerprints = pl.read_parquet(draft.fingerprints_file, glob=False)
    parts = [
        Consensus(run.table("consensus"), run.table("experts"), run.table("topics"))
        for run in map(Run, solved)
    ]
    fresh = fingerprints["topic"].clear()
    for part in parts:
        fresh = pl.concat([fresh, part.topics["topic"]])
    if base := draft.base:
        same = base.table("topics").join(fingerprints, ["topic", "fingerprint"], how="semi")
        if not same.is_empty():
            parts.append(base.consensus.of_topics(same["topic"]))
    consensus = Consensus.concat(parts)
    topics = consensus.topics.join(fingerprints, "topic", how="left", maintain_order="left")
    return replace(consensus, topics=topics), fresh


def _fingerprints(lists: pl.DataFrame, salt: str) -> pl.DataFrame:
    """For each topic, a hash of all that its consensus depends on, in any row order."""
    rows = lists.drop(_FILE_AND_ROW, strict=False)
    hashes = rows.select(sorted(rows.columns)).hash_rows(seed=int(salt[:15], 16))
    # Hashed once more, so that swapping two values between rows cannot leave the sum as it was.
    return (
        rows.select("topic", hash=hashes.hash())
        .group_by("topic")
        .agg(fingerprint=pl.col("hash").sum(), rows=pl.len().cast(pl.Int64))
        .sort("topic")
    )
