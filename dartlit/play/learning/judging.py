"""Shows models the same pairs of pictures, as they are played, and marks their answers."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from dartlit.data.sample import Darts, DartState, Sample
from dartlit.data.synthetic.pasted import with_darts
from dartlit.domain.arrays import Floats, Pixels
from dartlit.domain.detections import DART, Detections, Keypoints
from dartlit.domain.framing import ring_box, window_for
from dartlit.domain.outcomes import match_tips
from dartlit.inference.alignment import align, median_picture
from dartlit.inference.changes import changes_between
from dartlit.inference.detector import Detector
from dartlit.inference.follow.crops import Crop
from dartlit.media.photo import Photo
from dartlit.media.resize import stretch
from dartlit.play.games.records import Picture
from dartlit.play.learning.evidence import Arrival, PicturedVisit
from dartlit.play.learning.verdict import Mark, Sheet

CropOf: TypeAlias = Callable[[Picture], Crop | None]

# Two sightings of one dart lie this near.
_AGREE_MM = 4.0
_RENDERED_SCENES, _DARTS_A_SCENE, _MOST_FOR_BARE = 36, 6, 9


class _Pair(NamedTuple):
    crop: Crop
    before: Pixels

    def segments(self, tips_mm: Floats) -> list[str]:
        return [self.crop.projection.board.score_at(x, y).segment for x, y in tips_mm.tolist()]


class _Answer(NamedTuple):
    came_mm: Floats
    present_mm: Floats
    segments: list[str]  # of those that came


def examine(
    models: Mapping[str, Detector],
    visits: Sequence[PicturedVisit],
    crop_of: CropOf,
    reach: Callable[[float], None],
) -> dict[str, Sheet]:
    """`reach` is told the share that is done, before each look."""
    sheets, bare = {name: Sheet() for name in models}, _bare_boards(visits, crop_of)
    rng = np.random.default_rng(0)

    def answer(model: Detector, pair: _Pair) -> _Answer:
        reach(number / len(visits))
        return _answer(model, pair)

    for number, visit in enumerate(visits):
        pairs = {camera: list(_pairs(own, bare.get(camera), crop_of)) for camera, own in visit.items()}
        for name, model in models.items():
            answers = {camera: [answer(model, pair) for pair in own] for camera, own in pairs.items()}
            sheets[name].real += _marks(number, visit, answers)
        crops = [pair.crop for own in pairs.values() for pair in own]
        for _ in range(number, _RENDERED_SCENES if crops else 0, len(visits)):
            pair, came_mm = _rendered(crops[rng.integers(len(crops))], rng)
            for name, model in models.items():
                sheets[name].rendered.append(_right_less_invented(answer(model, pair), pair, came_mm))
                sheets[name].rendered_darts += len(came_mm)
    return sheets


def _answer(model: Detector, pair: _Pair) -> _Answer:
    manifest, projection = model.manifest, pair.crop.projection
    window = window_for(ring_box(projection.calibration), manifest.framing)
    image, before = (
        Photo(own, manifest.input.size).as_input(window) for own in (pair.crop.image, pair.before)
    )
    changes = changes_between(model, image, before, window.from_image(projection.calibration))

    def on_board(found: Detections) -> Floats:
        kept = manifest.selection.keep(found[found.classes == DART], model.coder.overlaps)
        return projection.to_board(window.to_image(kept.xy))

    came_mm = on_board(changes.came)
    return _Answer(came_mm, on_board(changes.present), pair.segments(came_mm))


def _marks(number: int, visit: PicturedVisit, answers: Mapping[int, list[_Answer]]) -> Iterator[Mark]:
    seen = {camera: list(zip(visit[camera], own, strict=False)) for camera, own in answers.items()}
    for camera, own in answers.items():
        for index, (arrival, (came_mm, present_mm, segments)) in enumerate(seen[camera]):
            others = [
                answer.came_mm
                for other in seen.keys() - {camera}
                for theirs, answer in seen[other]
                if theirs.picture.moment == arrival.picture.moment
            ]
            is_consistent = (
                len(came_mm) > 0
                and len(present_mm) == sum(len(earlier.came_mm) for earlier in own[: index + 1])
                and all(_are_among(came_mm, later.present_mm) for later in own[index:])
                and (not others or any(_are_among(came_mm, theirs) for theirs in others))
            )
            yield Mark(number, arrival, sorted(segments), is_consistent)


def _are_among(tips_mm: Floats, others_mm: Floats) -> bool:
    return len(match_tips(tips_mm, others_mm, _AGREE_MM)) == len(tips_mm)


def _bare_boards(visits: Sequence[PicturedVisit], crop_of: CropOf) -> dict[int, Pixels]:
    """For each camera. The first pictures of visits have the fewest darts, and their median has none."""
    bare = {}
    for camera in {camera for visit in visits for camera in visit}:
        firsts = [visit[camera][0].picture for visit in visits if camera in visit][-_MOST_FOR_BARE:]
        if images := [crop.image for crop in map(crop_of, firsts) if crop]:
            aligned = (_aligned(image, images[-1]) for image in images[:-1])
            bare[camera] = median_picture([images[-1], *(image for image in aligned if image is not None)])
    return bare


def _pairs(arrivals: Sequence[Arrival], before: Pixels | None, crop_of: CropOf) -> Iterator[_Pair]:
    for arrival in arrivals:
        crop = crop_of(arrival.picture)
        if crop is None or before is None or (before := _aligned(before, crop.image)) is None:
            return
        yield _Pair(crop, before)
        before = crop.image


def _aligned(before: Pixels, image: Pixels) -> Pixels | None:
    """Models of other input sizes may have taken the two."""
    return align(stretch(before, len(image)), image)


def _rendered(crop: Crop, rng: np.random.Generator) -> tuple[_Pair, Floats]:
    """A pair made of one real picture and rendered darts, and where those that came are."""
    projection, nowhere = crop.projection, np.empty((0, 2))
    plain = Sample(crop.image, Keypoints(nowhere, np.empty(0, int)), Darts.at(nowhere), crop.image)
    sample = with_darts(plain, projection.calibration, projection.board, rng, _DARTS_A_SCENE)
    pair = _Pair(crop._replace(image=sample.image), crop.image if sample.before is None else sample.before)
    return pair, projection.to_board(sample.darts.that(DartState.CAME).tips)


def _right_less_invented(answer: _Answer, pair: _Pair, came_mm: Floats) -> int:
    stated, matches = pair.segments(came_mm), match_tips(came_mm, answer.came_mm)
    return sum(stated[i] == answer.segments[j] for i, j in matches) - (len(answer.segments) - len(matches))
