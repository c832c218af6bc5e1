"""How good, how sure and why: metrics, simulation, backtests, intervals and explanations."""
