"""The flags of every command that opens a model."""

import argparse
from pathlib import Path

from dartlit.cli.exits import starting_up
from dartlit.inference.detector import Detector
from dartlit.models.registry import families_in


def add_model_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--code", action="append", default=[], metavar="FILE.py", help="defines a model family of your own"
    )
    parser.add_argument("--device", help="cpu, cuda, cuda:N or mps (default: a CUDA GPU if there is one)")


def open_model(path: Path, options: argparse.Namespace) -> Detector:
    with starting_up():  # imports the model's runtime
        own = families_in(options.code)
        return Detector.load(path, getattr(options, "threads", None), own, options.device)
