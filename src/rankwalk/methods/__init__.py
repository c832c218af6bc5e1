"""The ways to merge lists: one family a file, one signature, one registry."""

from rankwalk.methods.consensus import Consensus
from rankwalk.methods.solver import Operator, build_operator, solve, solve_operator

__all__ = ["Consensus", "Operator", "build_operator", "solve", "solve_operator"]
