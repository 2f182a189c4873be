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


def folder_names(text: str) -> list[str]:
    return [name.strip().rstrip("/") for name in text.split(",")]
