"""Count long work where it is done, and leave the showing to whoever asked for it."""

from collections.abc import Callable, Iterable, Iterator, Sized
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

T = TypeVar("T")
Listener = Callable[[str, int, int | None], None]  # what is counted, how many are done, of how many
_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


def counting(jobs: Iterable[T], label: str, total: int | None = None) -> Iterator[T]:
    """Yield the jobs, and tell the listener, if there is one, how many are done."""
    listener = _listener.get()
    if listener is None:
        yield from jobs
        return
    if total is None and isinstance(jobs, Sized):
        total = len(jobs)
    listener(label, 0, total)
    for done, job in enumerate(jobs, 1):
        yield job
        listener(label, done, total)


@contextmanager
def reporting_to(listener: Listener) -> Iterator[None]:
    """Send the counts of the work in the block to a listener."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)
