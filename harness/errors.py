"""Failures that a user can act on. The command line prints them without a traceback."""

import errno

NOTEBOOK_FAULT = "The notebook raised this. Nothing is lost: mend it, and resume the run."


class HarnessError(Exception):
    """The work could not be finished."""

    exit_code = 1


class InputError(HarnessError):
    """An option or a file is wrong."""

    exit_code = 2


def is_disk_full(error: BaseException) -> bool:
    return isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
