"""The ways to merge lists: one family a file, one signature, one registry."""

from rankwalk.methods.consensus import Consensus
from rankwalk.methods.solver import solve

__all__ = ["Consensus", "solve"]
