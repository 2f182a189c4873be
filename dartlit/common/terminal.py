"""Users' text, such as a file's name, as text that a terminal shows and does not obey."""

import re
from typing import Any, TextIO

# Control characters but tab and newline, those that reorder a line, and bytes that were not UTF-8.
_UNSAFE = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
# A progress bar begins a write with a return, or writes nothing but moves up a line.
_BAR_MOVE = re.compile(r"\r|(\x1b\[A)+\Z")


def _escape(letter: re.Match[str]) -> str:
    # Python holds a byte that is not UTF-8 as U+DC00 plus that byte.
    return ascii(letter[0])[1:-1].replace("udc", "x")


def one_line(text: str) -> str:
    """For a table's cell, which must have its printed width before it is padded."""
    return _UNSAFE.sub(_escape, text).replace("\n", r"\n").replace("\t", r"\t")


class EscapingStream:
    """Stands in for standard output or error while a command runs, whoever writes to it."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def write(self, text: str) -> int:
        start = move.end() if (move := _BAR_MOVE.match(text)) else 0
        self._stream.write(text[:start] + _UNSAFE.sub(_escape, text[start:]))
        return len(text)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)
