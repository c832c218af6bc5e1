"""Read rankings, truths and features from files and tables."""

from rankwalk.readers.settings import NameRules, ReadOptions, split_settings
from rankwalk.readers.sources import (
    Reading,
    Source,
    align_truth,
    list_files,
    read_file,
    read_files,
    read_rankings,
    read_truth,
    scan_features,
    unify_names,
)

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
    "unify_names",
]
