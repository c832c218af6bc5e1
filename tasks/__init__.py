"""Thin Prefect tasks that pass paths."""
