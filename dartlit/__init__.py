"""Teach one camera to score darts. The names in `__all__` are public, and all others are private."""

import os

from dartlit.domain.board import Board
from dartlit.domain.scoring import score_darts
from dartlit.errors import DartlitError

__all__ = ["Board", "DartlitError", "score_darts"]

# albumentations asks the network for updates as it is imported.
os.environ.setdefault("NO_ALBUMENTATIONS_UPDATE", "1")
