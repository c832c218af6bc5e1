"""Schedules, triggers and the watcher."""
