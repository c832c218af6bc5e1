"""Plain lines on the terminal in place of Prefect's log, which goes to its UI as ever."""

import logging
import re
import sys

# Prefect reads this on import.
QUIET = {"PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL": "CRITICAL"}
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def say(line: str) -> None:
    print(_CONTROL.sub("?", line), file=sys.stderr, flush=True)


class _Progress(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        if getattr(record, "progress", False):
            say(record.getMessage())


def log_to_console() -> None:
    """Show the tasks' progress lines. Call it once Prefect is imported."""
    logging.getLogger("prefect.task_runs").addHandler(_Progress())
