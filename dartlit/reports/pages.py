"""HTML pages that need no other file, and in which a user's text stays text."""

import base64
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from dartlit.common.atomic import write_atomically
from dartlit.common.outputs import head_of
from dartlit.domain.arrays import Pixels
from dartlit.domain.board import SECTOR_DEGREES, SECTORS, WIRE_DEGREES, Board, polar_to_board
from dartlit.media.encode import encode_image

# The second is of the first release's pages, which name no generator.
_MARKS = (
    b'<meta name="generator" content="dartlit">',
    b"font: 16px/1.45 system-ui, sans-serif; color: #222; background: #fff; max-width: 76rem;",
)


def is_page(path: Path) -> bool:
    """Whether dartlit wrote it."""
    head = head_of(path, 8192)
    return head.startswith(b"<!doctype html>") and any(mark in head for mark in _MARKS)


def inline_jpeg(image: Pixels) -> str:
    return f"data:image/jpeg;base64,{base64.b64encode(encode_image(image, quality=75)).decode()}"


def board_outline(board: Board) -> dict[str, object]:
    """What `board.html` draws."""
    numbers = polar_to_board(1.13 * board.double_outer_mm, WIRE_DEGREES + SECTOR_DEGREES / 2)
    return {
        "reach": 1.35 * board.double_outer_mm,
        "radii": board.radii_mm,
        "spokes": polar_to_board([board.bull_mm, board.double_outer_mm], WIRE_DEGREES[:, None]),
        "numbers": list(zip(SECTORS, numbers, strict=True)),
    }


def write_page(path: Path, template: str, **values: object) -> None:
    loader = PackageLoader("dartlit.reports")
    templates = Environment(loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    write_atomically(path, templates.get_template(template).render(values).encode(errors="backslashreplace"))
