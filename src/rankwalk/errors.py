"""Every error that rankwalk raises on purpose."""

import json
import os
import re
import shlex
from dataclasses import dataclass
from typing import Any


class RankwalkError(Exception):
    """A fault that the user can act on. Its text is the whole message."""


class InputError(RankwalkError, ValueError):
    """Input that is broken or ambiguous. `place` is a row, rows, or a sheet and cell."""

    def __init__(self, cause: str, file: str | None = None, place: str | None = None) -> None:
        super().__init__(cause, file, place)
        self.cause, self.file, self.place = cause, file, place

    def __str__(self) -> str:
        where = ", ".join(part for part in (self.file, self.place) if part)
        return f"{where}: {self.cause}" if where else self.cause


class FaultsError(InputError):
    """The first fault of a file. `faults` has them all."""

    faults: tuple[InputError, ...] = ()


@dataclass(frozen=True)
class Choice:
    """One way to read a file, which was tried and works."""

    settings: dict[str, Any]  # keywords of `ReadOptions`
    summary: str
    top: list[str]  # the first items of the first list
    is_truth: bool = False

    @property
    def flags(self) -> list[str]:
        """The settings as arguments of a command."""
        flags = []
        for name, values in self.settings.items():
            flag = f"--{'truth-' * self.is_truth}{name.replace('_', '-')}"
            for value in map(str, values if isinstance(values, list) else [values]):
                flags += [f"{flag}={value}"] if value.startswith("-") else [flag, value]
        return flags

    @property
    def keywords(self) -> str:
        """The settings as arguments of a function."""
        if self.is_truth:
            return f"truth_reading={self.settings!r}"
        return ", ".join(f"{name}={value!r}" for name, value in self.settings.items())

    @property
    def toml(self) -> list[str]:
        """The settings as lines of `rankwalk.toml`."""
        return [f"{name} = {toml_value(value)}" for name, value in self.settings.items()]


class AmbiguousError(FaultsError):
    """A file that can be read in several ways, or only with a setting that the user must allow."""

    question = ""
    readings: tuple[Choice, ...] = ()

    @classmethod
    def of(
        cls, question: str, readings: list[Choice], file: str | None, place: str | None = None
    ) -> "AmbiguousError":
        """With flags for a file, and with keywords for a source in memory."""
        lines = [
            f"{shlex.join(each.flags) if file else each.keywords}\n      {each.summary}"
            for each in readings
        ]
        advice = "add one of these" if len(readings) > 1 else "to read it anyway, add"
        error = cls("\n  ".join([f"{question}; {advice}:", *lines]), file, place)
        error.question, error.readings = question, tuple(readings)
        return error

    def for_settings(self, section: str) -> str:
        """The cause with lines for `rankwalk.toml`, under a `section` such as `[truth]`."""
        lines = [
            line
            for each in self.readings
            for line in (f"# {' '.join(each.summary.split())}", section, *each.toml)
        ]
        return "\n  ".join([f"{self.question}; add one of these to rankwalk.toml:", *lines])


class TooLargeError(RankwalkError):
    """Work that would not fit in memory."""


class ConvergenceError(RankwalkError):
    """A solver stopped short of its tolerance."""


def toml_value(value: Any) -> str:
    """JSON's text, numbers and lists are also TOML's."""
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")


def system_error(error: BaseException) -> OSError | None:
    """The fault of the system behind an error. polars keeps its number only in the message."""
    if number := re.search(r"\(os error (\d+)\)", str(error)):
        return OSError(int(number[1]), os.strerror(int(number[1])))
    return error if isinstance(error, OSError) else None
