"""All that a run solves, under the panel's rules."""

from dataclasses import dataclass

import polars as pl

from rankwalk.readers import some
from rankwalk.readers.assembly.truths import align_topics
from rankwalk.workspace.ledger import Ledger
from rankwalk.workspace.panel.admitting import Admitted, admit, stacked, without_barred
from rankwalk.workspace.panel.carry_over import carried_lists
from rankwalk.workspace.panel.coverage import coverage, unknown_names
from rankwalk.workspace.panel.documents import keys
from rankwalk.workspace.panel.state import Panel
from rankwalk.workspace.panel.timeline import before_outcomes, by_topic, in_time
from rankwalk.workspace.paths import INBOX, TRUTH
from rankwalk.workspace.readings import Readings
from rankwalk.workspace.runs import SetAside
from rankwalk.workspace.settings import Settings

_CONTENT = ["topic_key", "arrival"]


@dataclass(frozen=True)
class Evidence:
    """The lists and truths that count, with their names made one."""

    lists: pl.DataFrame
    truth: pl.DataFrame | None
    coverage: pl.DataFrame | None  # what the experts could have named, for those who have a limit
    stood: pl.DataFrame | None  # the lists that earn a track record, if not all of `lists`
    notes: list[str]
    set_aside: list[SetAside]


def gather(ledger: Ledger, readings: Readings, panel: Panel, settings: Settings) -> Evidence:
    """The evidence at the ledger's last change."""

    def admitted(versions: pl.DataFrame, truths: pl.DataFrame) -> Admitted:
        rows, truth = _rows(readings, versions), readings.rows(truths, TRUTH)
        return admit(rows, pl.concat([versions, truths], how="diagonal"), panel, settings, truth)

    versions = by_topic(ledger.rows, INBOX)
    counting, late = in_time(versions, panel)
    found = admitted(counting, ledger.current.filter(pl.col("file").str.starts_with(TRUTH)))
    lists, notes, stood = found.lists, found.notes, None
    notes += unknown_names(panel, lists["item"].unique()) if panel.experts else []

    if found.truth is not None and not settings.panel.hindsight:
        truths = align_topics(by_topic(ledger.rows, TRUTH), lists, settings.names)
        truths = truths.with_columns(topic_key=keys(truths["topic"]))
        then = before_outcomes(versions, truths, panel)
        now = counting.join(truths, "topic_key", how="semi")
        gone, new = then.join(now, _CONTENT, how="anti"), now.join(then, _CONTENT, how="anti")
        if changed := {*gone["topic_key"], *new["topic_key"]}:
            earlier = admitted(then.filter(pl.col("topic_key").is_in(changed)), truths.clear())
            same = lists.filter(~keys(lists["topic"]).is_in(changed))
            stood = pl.concat([same, _spelled_as(lists, earlier.lists)], how="diagonal_relaxed")
        if files := sorted(set(new["file"])):
            notes.append(f"came after the outcome, and so earn no track record: {some(files)}")

    if settings.panel.carry_over and len(lists):
        carried = without_barred(carried_lists(lists, settings.panel.carry_over), panel)[0]
        stood = lists if stood is None else stood
        lists = pl.concat([lists, carried], how="diagonal")
    covered = coverage(panel, lists, stood)
    return Evidence(lists, found.truth, covered, stood, notes, late + found.set_aside)


def _rows(readings: Readings, versions: pl.DataFrame) -> pl.DataFrame:
    """The versions' rows on the topics for which they are given; one may be late for others."""
    if (rows := readings.rows(versions, INBOX)) is None:
        return stacked([])
    mixed = versions.filter(pl.col("for_topic").is_null(), pl.col("topics").list.len() > 1)
    held = mixed.unique("reading").select("reading", topic="topics").explode("topic")
    if (others := held.join(mixed, ["reading", "topic"], how="anti")).is_empty():
        return rows
    return rows.join(others, ["reading", "topic"], how="anti", maintain_order="left")


def _spelled_as(lists: pl.DataFrame, others: pl.DataFrame) -> pl.DataFrame:
    """Other lists, with each name that `lists` has too in its spelling there."""
    for role, scope in {"topic": [], "expert": [], "item": ["topic"]}.items():
        usual = lists.select(*scope, usual=role).unique()
        usual = usual.with_columns(key=keys(usual["usual"])).unique([*scope, "key"], keep="none")
        others = (
            others.with_columns(key=keys(others[role]))
            .join(usual, [*scope, "key"], how="left", maintain_order="left")
            .with_columns(pl.coalesce("usual", role).alias(role))
            .drop("key", "usual")
        )
    return others
