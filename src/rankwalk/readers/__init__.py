"""Read rankings, truths and features: bytes -> page -> grid -> layout -> entries -> long table."""

from rankwalk.readers.features import scan_features
from rankwalk.readers.findings import Reading, by_note, counted, quoted, some
from rankwalk.readers.folders import as_unicode, is_skipped, list_files
from rankwalk.readers.inputs import read_rankings
from rankwalk.readers.interface import Assembly, assemble, read_file, read_table, stack
from rankwalk.readers.lists import SCHEMA
from rankwalk.readers.names import unify_names
from rankwalk.readers.settings import DEFAULT_TOPIC, NameRules, ReadOptions, split_settings
from rankwalk.readers.sources import Source, read_files
from rankwalk.readers.spelling import folded
from rankwalk.readers.truths import align_truth, read_truth, truth_notes

__all__ = [
    "DEFAULT_TOPIC",
    "SCHEMA",
    "Assembly",
    "NameRules",
    "ReadOptions",
    "Reading",
    "Source",
    "align_truth",
    "as_unicode",
    "assemble",
    "by_note",
    "counted",
    "folded",
    "is_skipped",
    "list_files",
    "quoted",
    "read_file",
    "read_files",
    "read_rankings",
    "read_table",
    "read_truth",
    "scan_features",
    "some",
    "split_settings",
    "stack",
    "truth_notes",
    "unify_names",
]
