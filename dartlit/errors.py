"""Mistakes that a user can put right. Commands print their message and no traceback."""


class DartlitError(Exception):
    """The data or the run failed."""

    exit_status = 1


class UsageError(DartlitError):
    """A command's options or config are wrong."""

    exit_status = 2


class NotABoardError(DartlitError, ValueError):
    """Four points that no view of a dartboard can give."""
