"""Mistakes that a user can put right. Commands print their message and no traceback."""


class DartlitError(Exception):
    """The data or the run failed."""

    exit_status = 1


class UsageError(DartlitError):
    """A command's options or config are wrong."""

    exit_status = 2


class NotABoardError(DartlitError, ValueError):
    """Four points that no view of a dartboard can give."""


def not_installed(needer: object, error: ModuleNotFoundError) -> DartlitError:
    remedy = "For all of dartlit, with torch, run `pip install .` in its clone"
    return DartlitError(f"{needer} needs the package {error.name}, which is not installed. {remedy}")
