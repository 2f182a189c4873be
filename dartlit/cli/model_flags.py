"""The flags of every command that opens a model."""

import argparse
from collections.abc import Callable
from pathlib import Path

from dartlit.cli.exits import starting_up
from dartlit.cli.flags import whole_number
from dartlit.domain.board import Board, board_named
from dartlit.inference.detector import Detector
from dartlit.models.registry import families_in
from dartlit.models.starter import STARTER


def add_model_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--code", action="append", default=[], metavar="FILE.py", help="defines a model family of your own"
    )
    parser.add_argument(
        "--device",
        help="cpu, cuda, cuda:N or mps (default: a CUDA GPU if there is one, but the CPU for the starter)",
    )


def add_scoring_flags(parser: argparse.ArgumentParser, usual_model: str = "starter") -> None:
    """For the commands that score a camera's pictures."""
    add = parser.add_argument
    add(
        "--model",
        type=Path,
        default=STARTER,
        help=f"a .safetensors, .onnx or .param file (default: {usual_model})",
    )
    add("--threads", type=whole_number(1), metavar="N", help="for the net (default: all cores)")
    add("--twenty", type=float, metavar="DEGREES", help="where the 20 is, clockwise from up in the picture")
    add(
        "--board", type=_board, help="regulation, soft, or six radii in mm (default: measured in the picture)"
    )
    add_model_flags(parser)


def _board(text: str) -> Board:
    try:
        return board_named(text)
    except ValueError as error:
        raise argparse.ArgumentTypeError(str(error)) from error


def _as_told(model: Detector, options: argparse.Namespace) -> Detector:
    return model.with_twenty(options.twenty).with_board(options.board)


def open_scoring_model(options: argparse.Namespace) -> Detector:
    return _as_told(open_model(options.model, options), options)


def model_loader(options: argparse.Namespace) -> Callable[[Path], Detector]:
    """For a command that opens further models while it runs, in any thread."""
    own = families_in(options.code)
    return lambda path: _as_told(Detector.load(path, options.threads, own, options.device), options)


def open_model(path: Path, options: argparse.Namespace) -> Detector:
    with starting_up():  # imports the model's runtime
        own = families_in(options.code)
        return Detector.load(path, getattr(options, "threads", None), own, options.device)
