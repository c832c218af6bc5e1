"""Read any source of rankings together with its truth."""

from typing import Any

from rankwalk.readers.interface import Assembly
from rankwalk.readers.settings import AUTOMATIC, USUAL_RULES, NameRules, ReadOptions
from rankwalk.readers.sources import read_rankings as read_lists
from rankwalk.readers.truths import align_truth, read_truth, truth_notes


def read_rankings(
    source: Any,
    options: ReadOptions = AUTOMATIC,
    rules: NameRules = USUAL_RULES,
    truth: Any = None,
    truth_options: ReadOptions = AUTOMATIC,
) -> Assembly:
    """Read a path, a folder, paths, a table or `{expert: [items]}`."""
    reading = read_lists(source, options, rules)
    if truth is None:
        return Assembly(reading.table, None, reading.notes, [])
    truth = align_truth(read_truth(truth, truth_options), reading.table, rules)
    return Assembly(reading.table, truth, reading.notes + truth_notes(truth, reading.table), [])
