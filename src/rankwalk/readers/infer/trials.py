"""Try each answer to each question, so that a reading is offered only once it has worked."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Generic, TypeVar

import polars as pl

from rankwalk.errors import InputError
from rankwalk.readers.settings import ReadOptions
from rankwalk.readers.spec import LIST, Answer, Question

T = TypeVar("T")
_DEPTH = 6  # questions in a row
_ADDING = ("ignore", "not_ranked")  # an answer adds to these settings, and replaces the others


@dataclass(frozen=True)
class Trial(Generic[T]):
    """A reading that worked, the settings that lead to it, and the questions that they answer."""

    result: T
    settings: Answer
    questions: tuple[Question, ...] = ()


def settle(
    attempt: Callable[[ReadOptions], T],
    options: ReadOptions,
    are_same: Callable[[T, T], bool],
    tries: int,
) -> list[Trial[T]]:
    """The readings that work, or the fault of the likeliest if none does.

    There is one reading without questions if nothing is left to ask. A question falls away if it
    has several answers, all of which work and `are_same`.
    """

    def follow(settings: Answer, depth: int) -> list[Trial[T]]:
        nonlocal tries
        tries -= 1
        current = replace(options, **settings) if settings else options
        try:
            return [Trial(attempt(current), settings)]
        except Question as raised:
            question = raised
        trials: list[Trial[T]] = []
        errors: list[InputError] = []
        for answer in question.answers:
            if tries <= 0 or depth == _DEPTH:
                errors.append(question)
                break
            added = {n: [*current.names(n), *answer[n]] for n in _ADDING if n in answer}
            try:
                trials += follow(settings | answer | added, depth + 1)
            except InputError as error:
                errors.append(error)
        if not trials:
            raise question if question.faults or not errors else errors[0]
        first, *others = trials
        all_work = len(question.answers) > 1 and not errors
        if all_work and all(are_same(first.result, t.result) for t in others):
            return [_asked(first, question) if first.questions else Trial(first.result, settings)]
        return [_asked(trial, question) for trial in trials]

    return follow({}, 0)


def agree(one: pl.DataFrame, other: pl.DataFrame) -> bool:
    """Whether two long tables have the same lists."""
    order = [*LIST, "item", "confidence", pl.col("rank").rank("dense").over(LIST)]
    return len(one) == len(other) and one.select(order).equals(other.select(order))


def _asked(trial: Trial[T], question: Question) -> Trial[T]:
    return replace(trial, questions=(question, *trial.questions))
