"""Teach one camera to score darts. The names in `__all__` are public, and all others are private."""

import os

from dartlit.domain.board import Board
from dartlit.domain.scoring import score_darts
from dartlit.errors import DartlitError
from dartlit.images.raw_frame import RawFrame
from dartlit.scorer.scorer import Scorer

__all__ = ["Board", "DartlitError", "RawFrame", "Scorer", "score_darts"]

# Unless told not to, albumentations asks the network for updates, and ONNX Runtime sends telemetry.
os.environ.setdefault("NO_ALBUMENTATIONS_UPDATE", "1")
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
