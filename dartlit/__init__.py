"""Teach one camera to score darts. The names in `__all__` are public, and all others are private."""

import os
import sys

from dartlit.aliases import OldModules
from dartlit.domain.board import Board
from dartlit.domain.scoring import score_darts
from dartlit.errors import DartlitError
from dartlit.inference.scorer import Scorer
from dartlit.media.raw_frame import RawFrame

__all__ = ["Board", "DartlitError", "RawFrame", "Scorer", "score_darts"]

sys.meta_path.append(OldModules())

# Unless told not to, albumentations asks the network for updates, and ONNX Runtime sends telemetry.
os.environ.setdefault("NO_ALBUMENTATIONS_UPDATE", "1")
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
