"""Markov chains over ranked lists, in time and memory linear in the rows: NumPy and SciPy only."""
