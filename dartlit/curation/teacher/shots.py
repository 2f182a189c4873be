"""Cuts a folder's photos into shots: runs in which the camera has hardly moved, laid over one another."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np

from dartlit.domain.arrays import Floats, Pixels
from dartlit.domain.homography import project
from dartlit.inference.alignment import find_warp, median_picture, moved_onto
from dartlit.inference.detector import Detector
from dartlit.inference.follow.placement import Placement
from dartlit.media.photo import Photo

# A longer run is cut, which bounds the memory and lets the bare board follow the wear and the light.
_MOST_PICTURES = 40
# A dart stands in three pictures or so. The median of this many shows the board without it.
LEAST_FOR_BARE, _MOST_FOR_BARE = 7, 13


class Picture(NamedTuple):
    file: Path
    crop: Pixels  # laid over the shot's first
    warp: Floats  # from fractions of `crop` to those of the window in its own photo


@dataclass
class Shot:
    placement: Placement
    pictures: list[Picture] = field(default_factory=list)

    def to_photo(self, picture: Picture, points: Floats) -> Floats:
        return self.placement.window.to_image(project(picture.warp, points))

    def from_photo(self, picture: Picture, points: Floats) -> Floats:
        return project(np.linalg.inv(picture.warp), self.placement.window.from_image(points))

    def bare_board(self) -> Pixels | None:
        if len(self.pictures) < LEAST_FOR_BARE:
            return None
        count = min(_MOST_FOR_BARE, len(self.pictures))
        chosen = np.linspace(0, len(self.pictures) - 1, count, dtype=int)
        return median_picture([self.pictures[index].crop for index in chosen])


def shots_of(model: Detector, photos: Iterable[tuple[Path, Photo]]) -> Iterator[Shot]:
    """A photo in which no board is found is left out."""
    shot: Shot | None = None
    for file, photo in photos:
        picture = _laid_over(shot, file, photo) if shot else None
        if shot and picture:
            shot.pictures.append(picture)
        elif placement := Placement.find(model, photo):
            if shot:
                yield shot
            shot = Shot(placement, [Picture(file, photo.as_input(placement.window), np.eye(3))])
        # Late enough that what is left is long enough for a bare board.
        if shot and len(shot.pictures) == _MOST_PICTURES + LEAST_FOR_BARE:
            yield Shot(shot.placement, shot.pictures[:_MOST_PICTURES])
            shot = Shot(shot.placement, shot.pictures[_MOST_PICTURES:])
    if shot:
        yield shot


def _laid_over(shot: Shot, file: Path, photo: Photo) -> Picture | None:
    crop, first = photo.as_input(shot.placement.window), shot.pictures[0].crop
    warp = find_warp(crop, first) if photo.size == shot.placement.size else None
    return None if warp is None else Picture(file, moved_onto(crop, warp, first), warp)
