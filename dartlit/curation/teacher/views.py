"""The mean answer of some models to a picture's mirror image and other scales: test-time augmentation."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import cv2
import numpy as np

from dartlit.domain.arrays import Floats, Pixels
from dartlit.domain.detections import Detections
from dartlit.domain.homography import in_pixels, project
from dartlit.inference.changes import tips_among
from dartlit.inference.detector import Detector
from dartlit.media.input_form import split_pair
from dartlit.media.resize import stretch

# A zoom, a turn in degrees, and whether it is mirrored.
VIEWS = ((1.0, 0, False), (1.12, 8, True))
# As a share of the side: the views' tips within this distance are one dart's.
_SAME_DART = 0.014


class Answer(NamedTuple):
    tips: Detections
    # The board's four points in the plain view, up to a turn.
    fit: Floats | None


def mean_answer(models: Sequence[Detector], image: Pixels, bare: Pixels | None) -> Answer:
    """`bare` is the same picture with no dart. A model with a second input answers with it and without."""
    answers = [answer for model in models for answer in _answers(model, image, bare)]
    return Answer(_merged([answer.tips for answer in answers]), answers[0].fit)


def _answers(model: Detector, image: Pixels, bare: Pixels | None) -> Iterator[Answer]:
    size, count = model.manifest.input.size, len(model.coder.outputs)
    pictures = [image] if bare is None or not model.manifest.input.before else [image, bare]
    both = cv2.merge([stretch(picture, size) for picture in pictures])
    for index, (zoom, degrees, mirrored) in enumerate(VIEWS):
        back = _view_to_image(zoom, degrees, mirrored)
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        view = cv2.warpAffine(both, in_pixels(back, size)[:2], (size, size), flags=flags)
        maps = model.run(view)
        found = model.detect(split_pair(view)[0], maps[:count])
        yield Answer(_tips(model, found, back), None if index else model.select(found).calibration)
        if len(pictures) > 1:
            yield Answer(_tips(model, model.detect_new(view, maps), back), None)


def _tips(model: Detector, found: Detections, back: Floats) -> Detections:
    tips = tips_among(model, found)
    return Detections.of_darts(project(back, tips.xy), tips.confidences)


def _view_to_image(zoom: float, degrees: float, mirrored: bool) -> Floats:
    turn = np.vstack([cv2.getRotationMatrix2D((0.5, 0.5), degrees, 1 / zoom), [0, 0, 1]])
    return np.asarray(turn @ [[-1, 0, 1], [0, 1, 0], [0, 0, 1]] if mirrored else turn)


def _merged(answers: Sequence[Detections]) -> Detections:
    """The surest tip that is left takes the nearest of each answer. One that lacks it counts as 0."""
    tips, source = Detections.pool(answers), np.repeat(np.arange(len(answers)), list(map(len, answers)))
    left, places, confidences = np.ones(len(tips), bool), [], []
    for first in np.argsort(-tips.confidences, kind="stable"):
        if not left[first]:
            continue
        distances = np.linalg.norm(tips.xy - tips.xy[first], axis=1)
        near = np.flatnonzero(left & (distances < _SAME_DART))
        near = near[np.argsort(distances[near], kind="stable")]
        members = near[np.unique(source[near], return_index=True)[1]]
        left[members] = False
        places.append(np.average(tips.xy[members], axis=0, weights=tips.confidences[members] ** 2))
        confidences.append(tips.confidences[members].sum() / len(answers))
    return Detections.of_darts(np.reshape(places, (-1, 2)), np.array(confidences)).most_confident_first()
