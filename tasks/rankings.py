"""Tasks from ranking files to a consensus. In a row they give what `rankwalk.combine` gives."""

from typing import Any

import polars as pl
from prefect import get_run_logger, task

from rankwalk import io, methods
from rankwalk.errors import InputError
from rankwalk.methods import Consensus, Operator
from rankwalk.options import Options
from rankwalk.rankings import Rankings
from rankwalk.readers import counted, read_rankings, split_settings
from rankwalk.request import Request
from rankwalk.tasks.common import Place, progress, task_options
from rankwalk.writers import write_table


@task(**task_options("ingest"))
def ingest(source: Any, target: Place | None = None, **reading: Any) -> pl.DataFrame | str:
    """Read and check rankings, and give them as the long table: a row for each item of each list.

    Args:
        source: What `rankwalk.combine` takes: a file, folder or URL, a list of them, or a table.
        target: A `.parquet` path or URL. The table is written there, and `target` is returned.
        **reading: The settings of docs/files.md, such as `item="Ticker"`.

    Example:
        >>> ingest("inbox/", "s3://lake/lists.parquet")  # doctest: +SKIP
        's3://lake/lists.parquet'
    """
    found = read_rankings(source, *split_settings(**reading))
    _warn(found.notes)
    progress(f"ingest: {counted(found.table.height, 'row')}")
    return found.table if target is None else _write(found.table, target)


@task(**task_options("build operator"))
def build_operator(
    lists: Any, *, truth: Any = None, prepared: bool = False, **settings: Any
) -> Operator:
    """Weigh the lists, and code them as the chain's transition operator for each topic.

    The operator is kept in factored form, whose size is linear in the rows. `write` spells out
    the steps of a `walk` as a table.

    Args:
        lists: The table, path or URL that `ingest` gave.
        truth: Outcomes of earlier topics, from which the experts' weights are learned.
        prepared: The table is part of a run's `lists.parquet`, which already holds what earlier
            topics teach, and is taken as it is.
        **settings: The other arguments of `rankwalk.combine`, such as `method` and `features`.

    Example:
        >>> build_operator("lists.parquet", method="walk")  # doctest: +SKIP
    """
    if prepared:
        rankings, options = Rankings.from_table(lists), Options(**settings)
    elif settings.get("unranked"):
        raise InputError("an item that no list names is in no operator; use `rankwalk.combine`")
    else:
        request = Request.of(lists, truth, **settings)
        rankings, options = request.rankings(), request.options
        _warn(request.notes)
    operator = methods.build_operator(rankings, options)
    items, topics = counted(len(rankings.items), "item"), counted(len(rankings.topics), "topic")
    progress(f"build operator: {items} in {topics}")
    return operator


@task(**task_options("solve"))
def solve(operator: Operator | Any, **settings: Any) -> Consensus:
    """Solve each topic, and give the tables `ranking`, `experts` and `topics`.

    Args:
        operator: What `build_operator` gave; or the lists themselves, to do both in one task.
        **settings: With lists, the arguments of `build_operator`.

    Example:
        >>> solve("lists.parquet", method="walk").ranking  # doctest: +SKIP
    """
    if not isinstance(operator, Operator):
        operator = build_operator.fn(operator, **settings)
    elif settings:
        raise InputError(f"an operator has its settings; give {min(settings)} to build_operator")
    consensus = methods.solve_operator(operator)
    progress(f"solve: {counted(consensus.topics.height, 'topic')} by {operator.options.method}")
    return consensus


@task(**task_options("write"))
def write(result: Consensus | Operator | pl.DataFrame | pl.LazyFrame, target: Place) -> str:
    """Write a table, whole or not at all, and return `target`.

    Args:
        result: A table; a consensus, for its ranking; or the operator of a `walk`, for its steps
            as `topic`, `from`, `to` and `probability`.
        target: A path or URL, whose extension gives the format.

    Example:
        >>> write(solve("lists.parquet"), "consensus.csv")  # doctest: +SKIP
        'consensus.csv'
    """
    if isinstance(result, Operator):
        result = _steps(result)
    return _write(result.ranking if isinstance(result, Consensus) else result, target)


def _write(table: pl.DataFrame | pl.LazyFrame, target: Place) -> str:
    write_table(table, io.locate(target))
    return str(target)


def _warn(notes: list[str]) -> None:
    for note in notes:
        get_run_logger().warning("%s", note)


def _steps(operator: Operator) -> pl.DataFrame:
    from rankwalk.chain.pairs import transitions

    if (method := operator.options.method) != "walk":
        raise InputError(f"only the operator of `walk` can be written as steps, not {method}'s")
    tables = []
    for rankings, weight, _ in operator.batches:
        for number, name in enumerate(rankings.topics):
            topic = rankings.of_topics(only := slice(number, number + 1))
            steps = transitions(topic.lists, weight[rankings.lists.panels.span(only)]).tocoo()
            ends = {"from": topic.items.gather(steps.row), "to": topic.items.gather(steps.col)}
            tables.append(pl.DataFrame({"topic": name, **ends, "probability": steps.data}))
    return pl.concat(tables)
