"""How a command speaks and ends: notes on standard error, one message for a mistake, an exit status."""

import io
import logging
import os
import signal
import sys
from collections.abc import Callable
from types import FrameType

from dartlit.errors import DartlitError


def _stop(number: int, frame: FrameType | None) -> None:
    # Not KeyboardInterrupt or the default: Lightning turns SIGTERM into status 0.
    raise SystemExit(128 + number)


def report(error: DartlitError) -> int:
    print(f"error: {error}", file=sys.stderr)
    return error.exit_status


def run_command(command: Callable[[], int]) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A name that the terminal cannot show must not end the command.
        sys.stdout.reconfigure(errors="backslashreplace")
    logger = logging.getLogger("dartlit")
    logger.handlers, logger.propagate = [logging.StreamHandler()], False
    logger.setLevel(logging.INFO)
    previous = {number: signal.signal(number, _stop) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        return command()
    except DartlitError as error:
        return report(error)
    except BrokenPipeError:
        # The reader, such as `head`, has seen enough. Python would complain of it again on its way out.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except ModuleNotFoundError as error:
        return report(DartlitError(f"this needs the package {error.name}, which is not installed"))
    except OSError as error:
        return report(DartlitError(error))
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)
