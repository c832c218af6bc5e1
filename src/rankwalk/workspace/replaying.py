"""Keep a replay true to what was published, when the methods have changed since."""

from dataclasses import replace

import polars as pl

from rankwalk.methods import Consensus
from rankwalk.workspace.drafts import Draft
from rankwalk.workspace.ingesting import Ingested
from rankwalk.workspace.runs import RECORD, Run, run_folders, run_id
from rankwalk.workspace.solving import Solved
from rankwalk.workspace.versions import code_digest


def as_published(draft: Draft, ingested: Ingested, solved: Solved) -> tuple[Ingested, Solved]:
    """A replay with the ranking that was published then, if another build of rankwalk made it."""
    past = (f for f in run_folders(draft.workspace.runs) if f.name <= run_id(draft.time))
    then = next((Run(folder) for folder in past if (folder / RECORD).is_file()), None)
    if then is None or then.record.code == code_digest():
        return ingested, solved
    today = solved.consensus
    if then.is_intact:
        published = then.consensus
    else:
        published = Consensus(_ranking(then, today.ranking), today.experts, today.topics)
    ranks = [each.ranking.select("topic", "item", "rank") for each in (published, today)]
    differing = pl.concat(ranks).unique(keep="none")["topic"].n_unique()
    note = (
        f"this is the ranking that rankwalk {then.record.version} published; from the same lists, "
        f"the installed build ranks {differing:,} of its topics differently"
    )
    record = ingested.record.model_copy(update={"notes": [note, *ingested.record.notes]})
    return replace(ingested, record=record), replace(solved, consensus=published)


def _ranking(run: Run | None, today: pl.DataFrame) -> pl.DataFrame:
    """Each topic as the last run that changed it left it, or else as it is solved today."""
    topics = today["topic"].unique(maintain_order=True)
    parts, lacking = [], set(topics)
    while run and lacking:
        parts.append(run.changes.filter(pl.col("topic").is_in(lacking)))
        lacking, run = lacking - set(parts[-1]["topic"]), run.before
    parts.append(today.filter(pl.col("topic").is_in(lacking)))
    ranking = pl.concat(parts, how="diagonal_relaxed").drop("previous_rank", "move")
    return ranking.sort(pl.col("topic").cast(pl.Enum(topics)), maintain_order=True)
