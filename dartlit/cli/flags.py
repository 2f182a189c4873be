"""Types of the flags that several commands have."""

import argparse
from collections.abc import Callable


def whole_number(least: int, most: int | None = None) -> Callable[[str], int]:
    def parse(text: str) -> int:
        if not text.isdecimal() or int(text) < least or (most is not None and int(text) > most):
            limits = f"of at least {least}" if most is None else f"from {least} to {most}"
            raise argparse.ArgumentTypeError(f"expected a whole number {limits}, got {text}")
        return int(text)

    return parse


def share(text: str) -> float:
    if not 0 < float(text) < 1:
        raise argparse.ArgumentTypeError(f"expected a number between 0 and 1, got {text}")
    return float(text)


def add_page_flags(parser: argparse.ArgumentParser, usual_port: int) -> None:
    add = parser.add_argument
    add("--port", type=whole_number(0, 65535), metavar="N", help=f"default: {usual_port}; 0 takes a free one")
    add("--no-browser", action="store_true", help="only print the page's address")


def folder_names(text: str) -> list[str]:
    return [name.strip().rstrip("/") for name in text.split(",")]
