"""Rank tables: turn feature columns into ranks, and rank new values by interpolation."""

from rankwalk.tables.drift import Drift
from rankwalk.tables.table import RankTable

__all__ = ["Drift", "RankTable"]
