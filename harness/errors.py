"""Failures that a user can act on. The command line prints them without a traceback."""


class HarnessError(Exception):
    """The work could not be finished."""

    exit_code = 1


class InputError(HarnessError):
    """An option or a file is wrong."""

    exit_code = 2
