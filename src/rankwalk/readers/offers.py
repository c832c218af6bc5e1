"""Show readings to the user: their size, their first items, and the settings that lead to them."""

import polars as pl

from rankwalk.errors import AmbiguousError, Choice, InputError
from rankwalk.readers.infer.trials import Trial
from rankwalk.readers.messages import counted, quoted
from rankwalk.readers.names import distinct_rows
from rankwalk.readers.spec import LIST

_OFFERED = 10
_QUESTIONS_TOLD = 2


def ambiguity(
    trials: list[Trial[pl.DataFrame]], file: str | None, is_truth: bool
) -> AmbiguousError:
    """The error that offers the first of the readings that worked, each table once."""
    offered: list[Trial[pl.DataFrame]] = []
    for trial in trials:
        if len(offered) < _OFFERED and not any(trial.result.equals(t.result) for t in offered):
            offered.append(trial)
    first, *others = offered[0].questions[:_QUESTIONS_TOLD]
    choices = [_choice(trial, is_truth) for trial in offered]
    error = AmbiguousError.of(
        "; ".join([first.cause, *map(str, others)]), choices, file, first.place
    )
    error.faults = tuple(InputError(each.cause, file, each.place) for each in first.faults)
    return error


def first_lists(table: pl.DataFrame, count: int, length: int) -> list[tuple[pl.DataFrame, str]]:
    """The rows of the first lists, best first, each with its top written as `A > B = C`."""
    found = []
    for topic, expert, number in distinct_rows(table, LIST).head(count).rows():
        rows = table.filter(topic=topic, expert=expert, list=number).sort("rank", "item")
        tiers = (
            rows.head(length)
            .group_by("rank", maintain_order=True)
            .agg(pl.col("item").str.join(" = "))
        )
        found.append((rows, " > ".join(tiers["item"]) + " ..." * (len(rows) > length)))
    return found


def sizes(table: pl.DataFrame) -> str:
    """Such as `6 lists of 20 items, by 3 experts, on 2 topics`."""
    lists = distinct_rows(table, LIST)
    experts, topics = lists["expert"].n_unique(), lists["topic"].n_unique()
    text = f"{counted(len(lists), 'list')} of {counted(table['item'].n_unique(), 'item')}"
    text += f", by {counted(experts, 'expert')}" * (len(lists) > 1)
    return text + f", on {topics:,} topics" * (topics > 1)


def _choice(trial: Trial[pl.DataFrame], is_truth: bool) -> Choice:
    table = trial.result
    [(rows, top)] = first_lists(table, 1, 3)
    whose = f"{quoted(rows['expert'][0])} has " * (table["expert"].n_unique() > 1)
    return Choice(
        trial.settings, f"{sizes(table)}: {whose}{top}", rows["item"].head(3).to_list(), is_truth
    )
