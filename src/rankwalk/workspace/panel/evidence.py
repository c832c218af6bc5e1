"""All that a run solves, under the panel's rules."""

from dataclasses import dataclass

import polars as pl

from rankwalk.readers import SCHEMA, assemble, some
from rankwalk.workspace.ledger import Ledger
from rankwalk.workspace.panel.admitting import Admitted, admit, without_barred
from rankwalk.workspace.panel.carry_over import carried_lists
from rankwalk.workspace.panel.documents import keys
from rankwalk.workspace.panel.state import VIEW, Panel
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
    notes += panel.unknown_names(lists["item"].unique()) if panel.experts else []

    if found.truth is not None and not settings.panel.hindsight:
        truths = _aligned(by_topic(ledger.rows, TRUTH), lists)
        earning = before_outcomes(versions, truths, panel)
        judged = counting.join(truths, "topic_key", how="semi")
        differing = pl.concat([each[_CONTENT].unique() for each in (earning, judged)]).unique(
            keep="none"
        )
        if len(differing):
            then = admitted(earning.join(differing, "topic_key", how="semi"), truths.clear()).lists
            is_changed = keys(lists["topic"]).is_in(differing["topic_key"].implode())
            stood = pl.concat(
                [lists.filter(~is_changed), _spelled_as(lists, then)], how="diagonal_relaxed"
            )
            notes += _hindsight_notes(judged.join(differing, _CONTENT, how="semi"))

    if settings.panel.carry_over and len(lists):
        carried = without_barred(carried_lists(lists, settings.panel.carry_over), panel)[0]
        stood = lists if stood is None else stood
        lists = pl.concat([lists, carried], how="diagonal")
    return Evidence(
        lists, found.truth, _coverage(lists, panel), stood, notes, late + found.set_aside
    )


def _rows(readings: Readings, versions: pl.DataFrame) -> pl.DataFrame:
    """A version's rows on the topics for which it is given; it may be late for its others."""
    rows = readings.rows(versions.unique("reading"), INBOX)
    if rows is None:
        return SCHEMA.to_frame().with_columns(file=pl.lit(""), reading=pl.lit(0, pl.Int64))
    held = versions.filter(pl.col("for_topic").is_null()).select("reading", topic="topics")
    left_out = (
        held.unique("reading").explode("topic").join(versions, ["reading", "topic"], how="anti")
    )
    return (
        rows.join(left_out, ["reading", "topic"], how="anti", maintain_order="left")
        if len(left_out)
        else rows
    )


def _aligned(truths: pl.DataFrame, lists: pl.DataFrame) -> pl.DataFrame:
    """The truths' versions under the lists' names for their topics, as `assemble` matches them."""
    raw = truths["topic"].unique()
    probe = raw.to_frame().with_columns(
        item=pl.format("#{}", pl.int_range(pl.len())), value=0.0, file=pl.lit(TRUTH)
    )
    sample = lists.unique("topic")
    found = assemble(sample, probe, arrival=[*sample["file"].unique(), TRUTH]).truth
    assert found is not None
    topics = dict(probe.join(found, "item")["topic", "topic_right"].rows())
    return truths.with_columns(topic_key=keys(truths["topic"].replace(topics)))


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


def _hindsight_notes(versions: pl.DataFrame) -> list[str]:
    files = versions["file"].unique().sort()
    return (
        [f"came after the outcome, and so earn no track record: {some(files)}"]
        if len(files)
        else []
    )


def _coverage(lists: pl.DataFrame, panel: Panel) -> pl.DataFrame | None:
    """A carried list says nothing on the items that were not in its own round."""
    limited = [name for name, expert in panel.experts.items() if expert.covers or expert.conflicts]
    if not limited and panel.assignments.is_empty() and "carried_from" not in lists:
        return None
    source = pl.coalesce("^carried_from$", "topic")
    asked = lists.select("topic", "expert", source=source).unique()
    assigned = panel.assigned(asked["topic"].unique())
    is_limited = pl.col("expert").is_in(limited) | pl.col("topic").is_in(
        assigned["topic"].implode()
    )
    asked = asked.filter(is_limited | (pl.col("source") != pl.col("topic")))
    offered = [asked.join(lists.select("item", source="topic").unique(), "source")]
    # An item of one's sector that nobody picked was passed over too.
    specialists = asked.filter(
        pl.col("expert").is_in([e.name for e in panel.experts.values() if e.covers])
    )
    offered.append(
        specialists.join(panel.items_in(asked["topic"].unique())["topic", "item"], "topic")
    )
    return panel.within_coverage(pl.concat(each[VIEW] for each in offered).unique(), assigned)
