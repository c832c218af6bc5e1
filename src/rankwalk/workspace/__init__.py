"""A workspace's settings, store and results: all that a run does, without Prefect."""
