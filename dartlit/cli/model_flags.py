"""The flags of every command that opens a model."""

import argparse
from pathlib import Path

from dartlit.inference.detector import Detector
from dartlit.models.registry import families_in


def add_model_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--code", action="append", default=[], metavar="FILE.py", help="defines a model family of your own"
    )


def open_model(path: Path, options: argparse.Namespace) -> Detector:
    return Detector.load(path, getattr(options, "threads", None), families_in(options.code))
