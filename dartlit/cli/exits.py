"""How a command speaks and ends: notes on standard error, one message for a mistake, an exit status."""

import io
import logging
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from types import FrameType
from typing import TextIO, cast

from dartlit.common.terminal import EscapingStream
from dartlit.errors import DartlitError, not_installed


def _stop(number: int, frame: FrameType | None) -> None:
    # Not KeyboardInterrupt or the default: Lightning turns SIGTERM into status 0.
    raise SystemExit(128 + number)


@contextmanager
def _on_signals(handler: Callable[[int, FrameType | None], None]) -> Iterator[None]:
    previous = {number: signal.signal(number, handler) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield
    finally:
        for number, earlier in previous.items():
            signal.signal(number, earlier)


def starting_up() -> AbstractContextManager[None]:
    """For imports before anything is written. Ctrl-C ends the process at once: raised inside a library's
    import, an exception may be swallowed, become an ImportError, or abort in C++.
    """
    return _on_signals(lambda number, frame: os._exit(128 + number))


@contextmanager
def _speaking() -> Iterator[None]:
    streams, usual_hook = (sys.stdout, sys.stderr), threading.excepthook

    def on_thread_error(failure: threading.ExceptHookArgs) -> None:
        # Such as TensorBoard's writer on a full disk.
        if isinstance(failure.exc_value, OSError):
            report(DartlitError(failure.exc_value))
        else:
            usual_hook(failure)

    threading.excepthook = on_thread_error
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A name that the terminal cannot show must not end the command.
        sys.stdout.reconfigure(errors="backslashreplace")
    # Libraries' colours would be escaped like any other code.
    os.environ["NO_COLOR"] = "1"
    # A stream that was closed at the start is None.
    sys.stdout, sys.stderr = (stream and cast(TextIO, EscapingStream(stream)) for stream in streams)
    logger = logging.getLogger("dartlit")
    logger.handlers, logger.propagate = [logging.StreamHandler()], False
    logger.setLevel(logging.INFO)
    try:
        yield
    finally:
        (sys.stdout, sys.stderr), logger.handlers = streams, []
        threading.excepthook = usual_hook


def report(error: DartlitError) -> int:
    print(f"error: {error}", file=sys.stderr)
    return error.exit_status


def _flush_output() -> None:
    try:
        print(end="", flush=True)
    except OSError:
        # Python would try again on its way out, and complain.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        raise


def run_command(command: Callable[[], int]) -> int:
    with _on_signals(_stop), _speaking():
        try:
            try:
                return command()
            finally:
                _flush_output()
        except DartlitError as error:
            return report(error)
        except BrokenPipeError:  # the reader, such as `head`, has seen enough
            return 1
        except ModuleNotFoundError as error:
            return report(not_installed("this", error))
        except OSError as error:
            return report(DartlitError(error))
