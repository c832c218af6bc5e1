"""Plain lines on the terminal in place of Prefect's log, which goes to its UI as ever."""

import logging
import sys

# Prefect reads this on import.
QUIET = {"PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL": "CRITICAL"}


def say(line: str) -> None:
    print(
        "".join(c if c.isprintable() or c == "\n" else "?" for c in line),
        file=sys.stderr,
        flush=True,
    )


class _Progress(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        if getattr(record, "progress", False):
            say(record.getMessage())


def log_to_console() -> None:
    """Show the tasks' progress lines. Call it once Prefect is imported."""
    logging.getLogger("prefect.task_runs").addHandler(_Progress())
