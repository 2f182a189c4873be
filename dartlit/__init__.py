"""Teach one camera to score darts. The names in `__all__` are public, and all others are private."""

import os
from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.2.0"
__all__ = ["Board", "DartlitError", "Follower", "RawFrame", "Scorer", "score_darts"]

if TYPE_CHECKING:
    from dartlit.domain.board import Board
    from dartlit.domain.scoring import score_darts
    from dartlit.errors import DartlitError
    from dartlit.inference.follow.follower import Follower
    from dartlit.inference.scorer import Scorer
    from dartlit.media.raw_frame import RawFrame
else:
    # Imported on first use: until this file has run, no command can catch Ctrl-C.
    _HOMES = {
        "Board": "domain.board",
        "DartlitError": "errors",
        "Follower": "inference.follow.follower",
        "RawFrame": "media.raw_frame",
        "Scorer": "inference.scorer",
        "score_darts": "domain.scoring",
    }

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'dartlit' has no attribute {name!r}")
        return getattr(import_module(f"dartlit.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})


# Unless told not to, albumentations asks the network for updates, and ONNX Runtime sends telemetry.
os.environ.setdefault("NO_ALBUMENTATIONS_UPDATE", "1")
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
