"""TREC runs (`query Q0 document rank score tag`) and qrels (`query iteration document grade`)."""

import re

import polars as pl

from rankwalk.errors import InputError
from rankwalk.readers.grid import Grid

SUFFIXES = (".run", ".trec", ".res", ".qrels", ".qrel")
_NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
# As in trec_eval, the second field may be anything, and so may what follows a run's tag.
_RUN = rf"^\s*(\S+)\s+\S+\s+(\S+)\s+(\S+)\s+({_NUMBER})\s+(\S+)"
_QRELS = rf"^\s*(\S+)\s+\S+\s+(\S+)\s+({_NUMBER})\s*$"
_FIRST_FIELDS = re.compile(rb"(?m)^[ \t]*[^\s,;#][^\s,;]*[ \t]+(\S+)")


def grid(content: bytes, suffix: str, as_truth: bool) -> Grid | None:
    """The rows, if the first line that is no comment is TREC's."""
    lines = (line for line in content[:10_000].split(b"\n") if line.strip()[:1] not in b"#")
    if not (fields := _FIRST_FIELDS.match(first := next(lines, b""))):
        return None
    line, is_sure = first.decode(errors="replace"), fields[1].upper() in (b"0", b"Q0")
    is_sure |= suffix in SUFFIXES
    if re.match(_RUN, line) and is_sure and (len(line.split()) == 6 or fields[1] != b"0"):
        return _run(*_fields(content, _RUN, "run", "query Q0 document rank score tag"))
    has_round = as_truth and re.fullmatch(_NUMBER.encode(), fields[1])
    if not re.match(_QRELS, line) or not (is_sure or has_round):
        return None
    if not as_truth:
        raise InputError("these are TREC qrels, a truth and no ranking; give them with --truth")
    frame, rows = _fields(content, _QRELS, "qrels", "query 0 document grade")
    return Grid.of_frame("TREC qrels", frame.select(topic="1", item="2", value="3"), rows)


def _fields(content: bytes, pattern: str, kind: str, form: str) -> tuple[pl.DataFrame, pl.Series]:
    lines = pl.Series([content]).cast(pl.String).str.split("\n").explode()
    rows = lines.str.contains(r"^\s*[^\s#]").arg_true()
    fields = lines.gather(rows).str.extract_groups(pattern).struct.unnest()
    for index in fields["1"].is_null().arg_true().head(1):
        cause = f"a line of a TREC {kind} file must be '{form}'"
        raise InputError(cause, place=f"row {rows[index] + 1}")
    return fields, rows + 1


def _run(fields: pl.DataFrame, rows: pl.Series) -> Grid:
    """The scores decide, and the stated ranks order equal scores."""
    stated, score = (pl.col(name).cast(pl.Float64, strict=False) for name in "34")
    rank = pl.struct(-score, stated).rank("min").over("1", "5")
    run = fields.select(topic="1", expert="5", item="2", rank=rank, score=score)
    # Toolkits give every run the same tag, so the file's name tells runs apart.
    found = Grid.of_frame(
        "TREC run", run if run["expert"].n_unique() > 1 else run.drop("expert"), rows
    )
    found.unlisted = "last"
    return found
