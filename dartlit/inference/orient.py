"""Which sector of a found board is the 20: by its numerals, by the user's word, or as the model says."""

from dataclasses import replace

from dartlit.domain.arrays import Pixels
from dartlit.domain.board import SECTOR_DEGREES
from dartlit.domain.orientation import Turn, degrees_on_board, turn_towards
from dartlit.domain.selection import Prediction
from dartlit.models.numerals.reader import read_numerals

# The margins at which a reading confirms the model's own board, and at which it overrules it. A model
# may have been fine-tuned on this very camera, and its file does not say so, so every model gets that credit.
_CONFIRMS, _OVERRULES = 4.0, 8.0
# Where a quarter of the ring confirms it by this much, the rest is left unread. A clear numeral gives 6.
_FIRST_SECTORS, _BEYOND_DOUBT = 5, 12.0
# A direction that was judged by eye agrees with a 20 that is this near.
_AGREES_DEGREES = 1.25 * SECTOR_DEGREES
# Beyond this, another sector than the 20 is where the model is used to seeing it.
_UPRIGHT_DEGREES = SECTOR_DEGREES / 2


def orient(
    seen: Prediction, image: Pixels, twenty_degrees: float | None = None, degrees_off: float = 0.0
) -> Prediction:
    """`seen` is in fractions of `image`, and `twenty_degrees` is clockwise from up in its pixels.

    `degrees_off` is how far the board is seen to be turned from how the model knows it.
    """
    if seen.calibration is None:
        return seen
    turn, margin = read_numerals(image, seen.calibration, _FIRST_SECTORS)
    if turn != Turn() or margin < _BEYOND_DOUBT:
        turn, margin = read_numerals(image, seen.calibration)
    readable = margin >= (_CONFIRMS if turn == Turn() else _OVERRULES)
    calibration = turn.of(seen.calibration) if readable else seen.calibration
    seen = replace(seen, calibration=calibration)
    if twenty_degrees is None and not readable:
        seen = seen.warned("numerals_unread")
        return seen.warned("twenty_unknown") if abs(degrees_off) > _UPRIGHT_DEGREES else seen
    if twenty_degrees is None:
        return seen
    calibration_px = calibration * image.shape[1::-1]
    if readable and abs(degrees_on_board(calibration_px, twenty_degrees)) <= _AGREES_DEGREES:
        return seen
    seen = replace(seen, calibration=turn_towards(calibration_px, twenty_degrees).of(calibration))
    return seen.warned("numerals_disagree") if readable else seen
