"""Long work in the background, which can be held or cancelled, and says how long it has left."""

import subprocess
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

from dartlit.errors import DartlitError

# Scoring the game comes first.
if sys.platform == "win32":
    _PRIORITY = psutil.BELOW_NORMAL_PRIORITY_CLASS
else:
    _PRIORITY = 19
# The expected time counts as much as having seen this share of the work done.
_EXPECTED_WEIGHT = 0.1


class CancelledError(Exception):
    pass


class Step(NamedTuple):
    stage: str
    done: float = 0.0  # of that stage, from 0 to 1


class Progress(NamedTuple):
    stage: str
    done: float  # of all the work
    seconds_gone: int
    seconds_left: int
    is_held: bool


class Work:
    def __init__(self, shares: Mapping[str, float], expected_seconds: float) -> None:
        """`shares` has the stages in their order, each with its usual share of the time."""
        self._shares, self._expected = shares, expected_seconds
        self.step: Callable[[], Step] = lambda: Step(next(iter(shares)))
        self._changed, self._is_cancelled = threading.Condition(), False
        self._started, self._held_since = time.monotonic(), float("inf")
        self._process: subprocess.Popen[str] | None = None

    @property
    def is_held(self) -> bool:
        return self._held_since < float("inf")

    @property
    def seconds(self) -> float:
        """Without the time for which it was held."""
        return min(time.monotonic(), self._held_since) - self._started

    def progress(self) -> Progress:
        (stage, within), shares = self.step(), list(self._shares.values())
        done = (sum(shares[: list(self._shares).index(stage)]) + within * self._shares[stage]) / sum(shares)
        whole = (self.seconds + _EXPECTED_WEIGHT * self._expected) / (done + _EXPECTED_WEIGHT)
        return Progress(stage, round(done, 3), int(self.seconds), round(whole * (1 - done)), self.is_held)

    def reach(self, stage: str, done: float = 0.0) -> None:
        """Waits here while the work is held."""
        self.step = lambda: Step(stage, done)
        with self._changed:
            self._wait()

    def hold(self) -> None:
        with self._changed:
            if not self.is_held:
                self._held_since = time.monotonic()
                self._tell(psutil.Process.suspend)

    def release(self) -> None:
        with self._changed:
            if self.is_held:
                self._started, self._held_since = time.monotonic() - self.seconds, float("inf")
                self._tell(psutil.Process.resume)
                self._changed.notify_all()

    def cancel(self) -> None:
        with self._changed:
            self._is_cancelled = True
            self._tell(psutil.Process.kill)
            self._changed.notify_all()

    def run(self, folder: Path, *arguments: object) -> None:
        """One of dartlit's commands. Should this process be killed, the broken pipe ends that one."""
        with self._changed:
            self._wait()
            process = self._process = subprocess.Popen(
                [sys.executable, "-m", "dartlit", *map(str, arguments)],
                cwd=folder,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                encoding="utf-8",
                errors="replace",
                # One that is held cannot feel the pipe. The system hangs up on a stopped group of orphans.
                process_group=None if sys.platform == "win32" else 0,
            )
            self._tell(lambda own: own.nice(_PRIORITY))
        with process:
            lines = deque(map(str.strip, process.stdout or ()), maxlen=20)
        if self._is_cancelled:
            raise CancelledError
        if process.returncode:
            said = [line.removeprefix("error: ") for line in lines if line.startswith("error: ")]
            raise DartlitError(said[-1] if said else f"{arguments[0]} ended with status {process.returncode}")

    def _wait(self) -> None:
        self._changed.wait_for(lambda: self._is_cancelled or not self.is_held)
        if self._is_cancelled:
            raise CancelledError

    def _tell(self, order: Callable[[psutil.Process], object]) -> None:
        """To the command that is running, and to its loader's workers."""
        if self._process and self._process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                parent = psutil.Process(self._process.pid)
                for process in [parent, *parent.children(recursive=True)]:
                    with suppress(psutil.NoSuchProcess):
                        order(process)
