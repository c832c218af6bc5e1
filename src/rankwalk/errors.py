"""Every error that rankwalk raises on purpose."""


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


class TooLargeError(RankwalkError):
    """Work that would not fit in memory."""


class ConvergenceError(RankwalkError):
    """A solver stopped short of its tolerance."""
