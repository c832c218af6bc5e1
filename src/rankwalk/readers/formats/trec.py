"""TREC runs (`query Q0 document rank score tag`) and qrels (`query 0 document grade`)."""

import re

import polars as pl

from rankwalk.errors import InputError
from rankwalk.readers.findings import Findings
from rankwalk.readers.grid import Grid

_NUMBER = r"[-+]?[\d.]+(?:[eE][-+]?\d+)?"
_RUN = rf"^\s*([^\s,;]+)\s+(?:[Qq]0|0)\s+(\S+)\s+(\d+)\s+({_NUMBER})\s+(\S+)\s*$"
_QRELS = r"^\s*([^\s,;]+)\s+(?:[Qq]0|0)\s+(\S+)\s+(-?\d+)\s*$"


def grid(content: bytes, found: Findings, is_truth: bool) -> Grid | None:
    """The rows, if the first line is TREC's."""
    first = content[:1000].lstrip().partition(b"\n")[0].decode(errors="replace")
    is_run = bool(re.match(_RUN, first))
    if not is_run and not re.match(_QRELS, first):
        return None
    if not is_run and not is_truth:
        raise InputError("these are TREC qrels, a truth and no ranking; give them with --truth")
    kind = "run" if is_run else "qrels"
    found.understood.append(f"format: TREC {kind}")
    lines = pl.Series([content]).cast(pl.String).str.split("\n").explode()
    rows = (lines.str.strip_chars() != "").arg_true()
    pattern = _RUN if is_run else re.sub(r"\(\?:.*?\)", r"\\S+", _QRELS)
    fields = lines.gather(rows).str.extract_groups(pattern).struct.unnest()
    for index in fields["1"].is_null().arg_true().head(1):
        form = "query Q0 document rank score tag" if is_run else "query 0 document grade"
        cause = f"a line of a TREC {kind} file must be '{form}'"
        raise InputError(cause, place=f"row {rows[index] + 1}")
    frame = _run(fields) if is_run else fields.rename({"1": "topic", "2": "item", "3": "value"})
    return Grid.of_frame(frame, rows + 1)


def _run(fields: pl.DataFrame) -> pl.DataFrame:
    """As in trec_eval the scores decide; the stated ranks order equal scores."""
    rank, score = (pl.col(name).cast(pl.Float64, strict=False) for name in "34")
    run = fields.select(topic="1", item="2", expert="5", rank=pl.struct(-score, rank).rank("dense"))
    run = run.with_columns(unlisted=pl.lit("last"))
    # Toolkits give every run the same tag, so the file's name tells runs apart.
    return run if run["expert"].n_unique() > 1 else run.drop("expert")
