"""The model families, a folder each, and the file that holds a model. The names in `__all__` are public."""

from dartlit.domain.detections import Detections, Keypoints
from dartlit.models.coder import Coder
from dartlit.models.family import Family

__all__ = ["Coder", "Detections", "Family", "Keypoints"]
