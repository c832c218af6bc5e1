"""Rank tables: turn feature columns into ranks, and rank new values by interpolation."""

from rankwalk.tables.drift import DRIFT_SCHEMA, Drift
from rankwalk.tables.recipe import Output, Recipe, check_choice
from rankwalk.tables.storage import DamagedTableError, TableFile
from rankwalk.tables.table import RankTable

__all__ = [
    "DRIFT_SCHEMA",
    "DamagedTableError",
    "Drift",
    "Output",
    "RankTable",
    "Recipe",
    "TableFile",
    "check_choice",
]
