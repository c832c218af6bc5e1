"""Faults of the disk, as one kind of error."""

import errno
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager

from polars.exceptions import PolarsError

_LASTING = {errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EROFS, errno.EACCES, errno.EPERM}


def may_pass(error: object) -> bool:
    """A share that stutters is worth another try; bad input or a full disk is not."""
    fault = _os_error(error)
    return fault is not None and fault.errno not in _LASTING


@contextmanager
def plain_disk_faults() -> Iterator[None]:
    try:
        yield
    except PolarsError as error:
        raise _os_error(error) or error from None


def _os_error(error: object) -> OSError | None:
    """Polars keeps the system's error number only in its message."""
    if isinstance(error, OSError | PolarsError) and (
        number := re.search(r"\(os error (\d+)\)", str(error))
    ):
        return OSError(int(number[1]), os.strerror(int(number[1])))
    return error if isinstance(error, OSError) else None
