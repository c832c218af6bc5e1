"""Read rankings and truths as people save them.

    formats/    bytes -> grids of cells
    infer/      grid -> spec, or a question whose answers are tried; inference ends here
    strict/     grid + spec -> long table, or faults
    assembly/   many files' tables -> one: who is who, and what is what

`reading` takes one source through the first three, and `sources` any number through all four.
"""

from rankwalk.readers.assembly import Assembly, assemble, stack
from rankwalk.readers.features import scan_features
from rankwalk.readers.messages import as_unicode, by_note, counted, quoted, some
from rankwalk.readers.names import folded
from rankwalk.readers.offers import first_lists, sizes
from rankwalk.readers.plain import read_table
from rankwalk.readers.reading import Reading, read_file
from rankwalk.readers.settings import DEFAULT_TOPIC, NameRules, ReadOptions, split_settings
from rankwalk.readers.sources import File, find_files, is_skipped, read_rankings, read_truth
from rankwalk.readers.strict.lists import SCHEMA

__all__ = [
    "DEFAULT_TOPIC",
    "SCHEMA",
    "Assembly",
    "File",
    "NameRules",
    "ReadOptions",
    "Reading",
    "as_unicode",
    "assemble",
    "by_note",
    "counted",
    "find_files",
    "first_lists",
    "folded",
    "is_skipped",
    "quoted",
    "read_file",
    "read_rankings",
    "read_table",
    "read_truth",
    "scan_features",
    "sizes",
    "some",
    "split_settings",
    "stack",
]
