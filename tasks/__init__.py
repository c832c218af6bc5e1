"""Prefect tasks for flows of your own. They take tables, paths or URLs, and need no workspace.

>>> from prefect import flow
>>> from rankwalk.tasks import build_operator, ingest, solve, write
>>> @flow
... def weekly(inbox: str, target: str) -> str:
...     return write(solve(build_operator(ingest(inbox))), target)
"""

from rankwalk.tasks.rank_tables import apply_table, fit_table
from rankwalk.tasks.rankings import build_operator, ingest, solve, write

__all__ = ["apply_table", "build_operator", "fit_table", "ingest", "solve", "write"]
