"""All that the checks need from the photos, taken in one pass that decodes each once."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from dartlit.data.datasets.image_folder import ImageFolder
from dartlit.data.datasets.likeness import PICTURE_SIDE, Thumbnail
from dartlit.data.labels.rows import BadRow, Row
from dartlit.domain.homography import why_no_board
from dartlit.domain.verify import shows_board
from dartlit.inference.detector import Detector
from dartlit.inference.see import see
from dartlit.media.photo import Photo
from dartlit.reports.results import Result, judge_row

_LOOK_SIDE = 400


@dataclass
class Survey:
    readable: list[Row] = field(default_factory=list)
    thumbnails: list[Thumbnail] = field(default_factory=list)  # of each readable row
    unreadable: list[BadRow] = field(default_factory=list)
    misfits: list[Row] = field(default_factory=list)  # whose photo shows no board where the points say
    disputed: list[Result] = field(default_factory=list)  # by the model


def survey_photos(rows: Sequence[Row], images: ImageFolder, model: Detector | None = None) -> Survey:
    survey = Survey()
    sides = [PICTURE_SIDE, _LOOK_SIDE, *([model.manifest.input.size] if model else [])]
    for row, pictures in images.pictures(rows, sides):
        if isinstance(row, BadRow):
            survey.unreadable.append(row)
            continue
        survey.readable.append(row)
        survey.thumbnails.append(Thumbnail.of(pictures[0]))
        points = row.calibration_xy
        if not row.has_total or (points is not None and why_no_board(points)):
            continue
        if points is not None and not shows_board(pictures[1], points):
            survey.misfits.append(row)
        elif model:
            result = judge_row(
                see(model, Photo(pictures[2], len(pictures[2])), cropped=True).prediction,
                row,
                model.manifest.board,
            )
            survey.disputed += [result] if result.outcome.cause else []
    return survey
