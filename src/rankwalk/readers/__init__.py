"""Read rankings, truths and features: bytes -> page -> grid -> layout -> entries -> long table."""

from rankwalk.readers.features import scan_features
from rankwalk.readers.findings import Reading
from rankwalk.readers.folders import list_files
from rankwalk.readers.names import unify_names
from rankwalk.readers.settings import NameRules, ReadOptions, split_settings
from rankwalk.readers.sources import Source, read_file, read_files, read_rankings
from rankwalk.readers.truths import align_truth, read_truth, truth_notes

__all__ = [
    "NameRules",
    "ReadOptions",
    "Reading",
    "Source",
    "align_truth",
    "list_files",
    "read_file",
    "read_files",
    "read_rankings",
    "read_truth",
    "scan_features",
    "split_settings",
    "truth_notes",
    "unify_names",
]
