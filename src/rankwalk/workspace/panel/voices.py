"""One person, one voice: whose lists a file may hold, and which of them count.

A file is one person's if it was submitted for them, or if it bears the name of someone on the
roster or in the file itself. Any other file, such as a survey's export, is the owner's word.
"""

from dataclasses import dataclass
from fnmatch import fnmatch

import polars as pl

from rankwalk.readers import NameRules, quoted, some
from rankwalk.workspace.panel.documents import EXPERTS, key, keys
from rankwalk.workspace.panel.state import Panel
from rankwalk.workspace.runs import SetAside
from rankwalk.workspace.settings import Settings

_LIST = ["reading", "topic", "expert"]
_OF_VERSION = ["reading", "file", "arrival", "for_expert", "for_topic"]


@dataclass(frozen=True)
class Voices:
    rows: pl.DataFrame
    precedence: list[str]  # the files; a later one supersedes an earlier one
    notes: list[str]
    waiting: list[SetAside]


def one_voice_each(
    rows: pl.DataFrame, versions: pl.DataFrame, panel: Panel, settings: Settings
) -> Voices:
    """Give the rows of some of the ledger's versions to their experts, or hold them back."""
    # The rows of a list lie together, so that few need grouping.
    heads = rows.select(*_LIST, "list", "count")
    heads = heads.filter(pl.any_horizontal(pl.all().ne_missing(pl.all().shift())))
    lists = heads.group_by(_LIST).agg(pl.max("count"), lists=pl.col("list").n_unique())
    lists = _identified(
        lists.join(versions[_OF_VERSION].unique("reading"), "reading"), panel, settings.names
    )
    # Many lists under a file's name may be a crowd's, such as pairs with no judge given.
    is_one_person = pl.col("is_member") | pl.col("for_expert").is_not_null()
    is_one_person |= (pl.col("lists") == 1) & (pl.col("is_sole") | pl.col("sender").is_not_null())
    is_off_topic = keys(lists["topic_meant"]) != keys(lists["topic"])
    is_guest, may_count = (
        _fits(lists["person"], p) for p in (settings.panel.guests, settings.panel.counts)
    )
    lists = lists.with_columns(
        is_foreign=(keys(lists["person"]) != keys(lists["sender"])).fill_null(False),
        is_off_topic=(pl.len().over("reading") > pl.len().over("reading", "topic")) & is_off_topic,
        is_stranger=~(pl.col("is_member") | is_guest) & bool(panel.experts),
        is_double=pl.col("is_member") & (pl.len().over("reading", "topic", "person") > 1),
        is_inflated=(pl.col("count") > 1) & is_one_person & ~may_count,
    )
    is_held = pl.any_horizontal("is_foreign", "is_off_topic", "is_stranger", "is_double")
    kept = lists.filter(~is_held)
    is_changed = (pl.col("person") != pl.col("expert")) | (pl.col("topic_meant") != pl.col("topic"))
    if lists.select((is_held | is_changed | pl.col("is_inflated")).any()).item():
        changes = kept.select(*_LIST, "person", "topic_meant", "is_inflated")
        rows = (
            rows.join(changes, _LIST, maintain_order="left")
            .with_columns(
                expert="person",
                topic="topic_meant",
                count=pl.when("is_inflated").then(1).otherwise("count"),
            )
            .select(rows.columns)
        )
    return Voices(rows, _precedence(kept), _notes(kept), _waiting(lists.filter(is_held)))


def _identified(lists: pl.DataFrame, panel: Panel, rules: NameRules) -> pl.DataFrame:
    """Add each list's `person` and `topic_meant`, and the `sender` of one person's file."""
    stem, expert = pl.col("stem"), pl.col("expert")
    lists = lists.with_columns(
        stem=pl.col("file").str.extract(r"([^/]+?)(?:\.[^./]+)?(?:\.gz)?$"),
        topic_meant=pl.coalesce("for_topic", "topic"),
        is_sole=expert.n_unique().over("reading") == 1,
    )
    lists = lists.with_columns(
        **{
            f"{name}_member": panel.members(lists[name], lists["topic_meant"], rules)
            for name in ("expert", "stem", "for_expert")
        },
        is_namesake=keys(lists["expert"]) == keys(lists["stem"].str.replace(r" ?\(\d+\)$", "")),
    )
    namesake = expert.filter("is_namesake").first().over("reading")
    sender = pl.coalesce("for_expert_member", "for_expert", "stem_member", namesake)
    # The only list of a person's file is theirs, unless it was dropped in and names a colleague.
    is_theirs = pl.col("is_sole") & (
        pl.col("for_expert").is_not_null() | pl.col("expert_member").is_null()
    )
    lists = lists.with_columns(
        sender=pl.coalesce(sender, pl.when(pl.col("is_sole") & (expert == stem)).then(expert))
    )
    person = pl.coalesce(pl.when(is_theirs).then("sender"), "expert_member", expert)
    return lists.with_columns(person=person, is_member=person.is_in(list(panel.experts)))


def _precedence(lists: pl.DataFrame) -> list[str]:
    """An expert's own file beats an export, and that beats a file in another expert's name."""
    is_anothers = keys(lists["stem"]).is_in(keys(lists["person"].unique()).implode())
    standing = pl.when(pl.col("sender").is_not_null()).then(1).otherwise(-is_anothers.cast(int))
    files = lists.sort(standing, "arrival")["file"]
    return files.reverse().unique(maintain_order=True).reverse().to_list()


def _notes(lists: pl.DataFrame) -> list[str]:
    inflated = lists.filter("is_inflated")["person"].unique().sort()
    note = f"one expert is one voice, so the count of {some(inflated)} was taken as 1"
    return [f"{note}; `counts` under [panel] allows more"] if len(inflated) else []


def _waiting(lists: pl.DataFrame) -> list[SetAside]:
    waiting = []
    for (file,), held in lists.sort("file", "person").partition_by("file", as_dict=True).items():
        sender, topics, reasons = held["sender"][0], held["topic_meant"].unique(), []
        if len(others := held.filter("is_foreign")["person"].unique(maintain_order=True)):
            reasons.append(
                f"it holds only for {quoted(sender)}, and not for {some(others)}; a file of "
                "several experts' lists must bear no expert's name"
            )
        if len(others := held.filter("is_off_topic")["topic"].unique().sort()):
            reasons.append(f"it holds only for {quoted(topics[0])}, and not for {some(others)}")
        strangers = held.filter("is_stranger", ~pl.col("is_foreign"))["person"]
        if len(strangers):
            reasons.append(
                f"the roster lacks {some(strangers.unique(maintain_order=True))}; add each to "
                f"{EXPERTS.name}, as an expert or as another name of one"
            )
        if len(others := held.filter("is_double")["expert"].unique().sort()):
            reasons.append(f"it has several lists of one expert, under the names {some(others)}")
        topic = topics[0] if len(topics) == 1 else None
        waiting.append(
            SetAside(file=file, status="waiting", reason="; ".join(reasons), topic=topic)
        )
    return waiting


def _fits(names: pl.Series, patterns: tuple[str, ...]) -> pl.Series:
    distinct = (names if patterns else names.clear()).unique()
    return names.is_in([n for n in distinct if any(fnmatch(key(n), key(p)) for p in patterns)])
