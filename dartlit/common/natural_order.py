"""The order in which people number files."""

import re


def natural_key(text: str) -> list[str | int]:
    """Sorts `img2` before `img10`."""
    return [int(part) if index % 2 else part for index, part in enumerate(re.split(r"(\d+)", text.lower()))]
