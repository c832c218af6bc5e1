"""Faults of the disk, as one kind of error."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager

from polars.exceptions import PolarsError

from rankwalk.errors import system_error

_LASTING = {errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EROFS, errno.EACCES, errno.EPERM}


def may_pass(error: object) -> bool:
    """A share that stutters is worth another try; bad input or a full disk is not."""
    fault = system_error(error) if isinstance(error, OSError | PolarsError) else None
    return fault is not None and fault.errno not in _LASTING


@contextmanager
def plain_disk_faults() -> Iterator[None]:
    try:
        yield
    except PolarsError as error:
        raise system_error(error) or error from None
