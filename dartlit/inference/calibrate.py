"""Fits a lens's distortion and a board's rings to the wires in a picture, and uses what clearly differs."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from dartlit.domain.arrays import Floats, Pixels
from dartlit.domain.board import STANDARD_BOARD, WIRE_DEGREES, Board, polar_to_board
from dartlit.domain.projection import Projection
from dartlit.inference.edges import OUTER_MM, SPOKE_MM, Edges, find_bulls, find_edges

# The root mean square of how far the outer bull's and the rings' wires lie from their usual radii. Eighteen
# real bristle boards measure up to 1.5 mm, a toy board 2.0 and a soft-tip board 2.4.
_OTHER_RINGS_MM = 1.7
# A lens counts where it moves a wire this far, and its distortion is so many times its standard error.
_BENT_MM, _BENT_ERRORS = 0.6, 2.0
# Standard deviations: of a wire's place, of the net's outer ring, and of what lenses and rings there are.
_EDGE_MM, _NET_MM, _DISTORTION_SPREAD, _RING_SPREAD_MM = 0.5, 1.0, 0.2, 2.0
# By about this much, the rings of regulation boards differ.
_RING_SLACK_MM = 0.5
# Where half of the wires are missed by more than this, the picture does not show them.
_MOST_MISS_MM = 1.0
# Of the outer bull's radius. A dart in the bull hides much of the inner one.
_DOUBLE_BULL_SHARES = (0.36, 0.46)
_TRIAL_DISTORTION = 0.02
# The unknowns: eight of a homography, the distortion, three radii, and how far light beds bleed into dark.
_HOMOGRAPHY, _DISTORTION, _RINGS = slice(0, 8), 8, slice(9, 12)
_WIRES = len(WIRE_DEGREES)
_CROSSINGS_MM = polar_to_board(np.array([[50], [102], [165]]), WIRE_DEGREES)


class _Fit(NamedTuple):
    projection: Projection
    rings_mm: Floats
    distortion_error: float
    miss_mm: float

    @property
    def is_bent(self) -> bool:
        straight = self.projection.with_distortion(0).to_image(_CROSSINGS_MM)
        moved = np.linalg.norm(self.projection.to_board(straight) - _CROSSINGS_MM, axis=-1).max()
        return moved > _BENT_MM and self.projection.lens.distortion > _BENT_ERRORS * self.distortion_error


def calibrate(image: Pixels, found: Projection, measure_rings: bool) -> Projection:
    """`found` is the net's, in fractions of the image. For an ordinary lens and board, it is the answer."""
    edges = find_edges(image, found)
    free = _fit(edges, found, _RING_SPREAD_MM)
    if free.miss_mm > _MOST_MISS_MM:
        return found
    if measure_rings:
        found = replace(
            found, board=_measured(find_bulls(image, free.projection, edges.wire_mm), free.rings_mm)
        )
    bent = _fit(edges, found, _RING_SLACK_MM)
    if not bent.is_bent:
        return found
    # Once more, because a strong lens takes the wires far from where they were looked for.
    return _fit(find_edges(image, bent.projection), bent.projection, _RING_SLACK_MM).projection


def _measured(bulls_mm: Floats, rings_mm: Floats) -> Board:
    double_bull, bull = bulls_mm
    radii = np.array([np.clip(double_bull, *bull * np.array(_DOUBLE_BULL_SHARES)), bull, *rings_mm, OUTER_MM])
    gaps = (radii - STANDARD_BOARD.radii_mm)[1:-1]
    differs = np.sqrt(np.square(gaps).mean()) > _OTHER_RINGS_MM and (np.diff(radii) > 1).all()
    return Board(*radii.round(1).tolist()) if differs else STANDARD_BOARD


def _fit(edges: Edges, start: Projection, ring_spread_mm: float) -> _Fit:
    """One step of Gauss-Newton, with weights that fall for wires that are far out."""
    scale = start.board.double_outer_mm / OUTER_MM
    radii = np.array(start.board.radii_mm[2:]) / scale
    # The net's outer ring sets the scale.
    rings = np.vstack([edges.rings_mm, np.full(_WIRES, OUTER_MM)])
    misses = np.vstack([rings - radii[:, None], edges.spokes_mm]).ravel()
    errors = np.repeat([_EDGE_MM] * 3 + [_NET_MM] + [_EDGE_MM] * len(SPOKE_MM), _WIRES)
    terms, known = _terms(rings, start, scale), np.eye(13)[_DISTORTION] * start.lens.distortion
    # No lens for a board pushes its corners out, and many real trebles lie a little far in.
    for distortion_spread in (_DISTORTION_SPREAD, 0.0):
        priors = np.array([*[30] * 8, distortion_spread, *[ring_spread_mm] * 3, 3]).clip(1e-4) ** -2
        step = np.zeros(len(priors))
        for width in (12, 5, 3, 2, 2):
            weights = (errors * (1 + ((misses + terms @ step) / errors / width) ** 2)) ** -2
            covariance = np.linalg.inv(terms.T * weights @ terms + np.diag(priors))
            step = -covariance @ (terms.T * weights @ misses + priors * known)
        if (distortion := float(start.lens.distortion + step[_DISTORTION])) > 0:
            break
    corners = STANDARD_BOARD.calibration_mm
    calibration = start.to_image(scale * (corners - _moves(corners) @ step[_HOMOGRAPHY]))
    return _Fit(
        replace(start, calibration=calibration).with_distortion(distortion),
        radii[:3] + step[_RINGS],
        float(np.sqrt(covariance[_DISTORTION, _DISTORTION])),
        float(np.median(np.abs(misses + terms @ step))),
    )


def _terms(rings_mm: Floats, start: Projection, scale: float) -> Floats:
    """How each unknown changes each miss, which is measured across its wire."""
    radii = np.vstack([rings_mm, np.repeat(SPOKE_MM[:, None], _WIRES, axis=1)])
    is_spoke = np.arange(len(radii)) >= len(rings_mm)
    points = polar_to_board(radii, WIRE_DEGREES).reshape(-1, 2)
    across = polar_to_board(1, WIRE_DEGREES + 90 * is_spoke[:, None]).reshape(-1, 2)
    trial = start.with_distortion(start.lens.distortion + _TRIAL_DISTORTION)
    by_lens = (trial.to_board(start.to_image(scale * points)) / scale - points) / _TRIAL_DISTORTION
    return np.column_stack(
        [
            np.einsum("nc,ncp->np", across, np.dstack([_moves(points), by_lens])),
            -np.repeat(np.eye(len(radii), 3), _WIRES, axis=0),
            np.outer(is_spoke, np.resize([1, -1], _WIRES)).ravel(),
        ]
    )


def _moves(points_mm: Floats) -> Floats:
    """`[N, 2, 8]`: how each of a homography's eight freedoms moves the points."""
    x, y = points_mm.T / OUTER_MM
    one, zero = np.ones_like(x), np.zeros_like(x)
    rows = [[x, y, one, zero, zero, zero, x * x, x * y], [zero, zero, zero, x, y, one, x * y, y * y]]
    return np.transpose(rows, (2, 0, 1))
