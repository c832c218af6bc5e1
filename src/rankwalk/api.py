"""The library's front door: sources in, results out, without Prefect."""

from typing import Any

from rankwalk.methods import Consensus, solve
from rankwalk.options import Options
from rankwalk.rankings import Rankings
from rankwalk.readers import read_rankings, split_settings


def combine(source: Any, method: Any = "luce", weights: Any = None, **settings: Any) -> Consensus:
    table = read_rankings(source, *split_settings(**settings)).table
    return solve(Rankings.from_table(table), Options(method, weights))
