"""Plain lines on the terminal in place of Prefect's log, which goes to its UI as ever."""

import logging
import sys
from contextlib import suppress

# Prefect reads this on import.
QUIET = {"PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL": "CRITICAL"}


def say(line: str) -> None:
    printable = "".join(c if c.isprintable() or c == "\n" else "?" for c in line)
    with suppress(OSError):  # the terminal may be gone
        print(printable, file=sys.stderr, flush=True)


class _Marked(logging.Handler):
    def __init__(self, marks: tuple[str, ...]) -> None:
        super().__init__()
        self._marks = marks

    def emit(self, record: logging.LogRecord) -> None:
        if any(hasattr(record, mark) for mark in self._marks):
            say(record.getMessage())


def log_to_console(*marks: str) -> None:
    """Show the lines marked `progress` or `problem`. Call it once Prefect is imported."""
    for logger in ("prefect.task_runs", "prefect.flow_runs"):
        logging.getLogger(logger).addHandler(_Marked(marks))
