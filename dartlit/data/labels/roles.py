"""What another tool's class names mean, and whether the points agree with their names."""

import logging
import re
import shlex
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence

import numpy as np

from dartlit.data.labels.marks import MarkedImage, MarkedSet
from dartlit.data.labels.rows import FRACTION_RANGE, Point
from dartlit.domain.board import CALIBRATION_NAMES
from dartlit.domain.point_order import UPRIGHT, fault_of_order, upright_order
from dartlit.errors import DartlitError

ROLES = ("dart", *CALIBRATION_NAMES, "ignore")

_SECTOR_BESIDE = dict(zip(("20", "3", "11", "6"), CALIBRATION_NAMES, strict=True))
_DART = re.compile(r"(darts?|tips?|darttips?)\d*")
_CALIBRATION = re.compile(r"(?:cal|calib|calibration)(?:point)?([1-4]|top|bottom|left|right)")
# No board that can be scored spans less of an image.
_LEAST_SPAN = 0.02

logger = logging.getLogger(__name__)


def role_of(name: str) -> str | None:
    plain = re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", name).lower())
    if _DART.fullmatch(plain):
        return "dart"
    if match := _CALIBRATION.fullmatch(plain):
        return CALIBRATION_NAMES[int(match[1]) - 1] if match[1].isdigit() else match[1]
    return plain if plain in CALIBRATION_NAMES else None


def assign_roles(source: MarkedSet, mapping: Mapping[str, str]) -> dict[str, str]:
    """The role of each class that has one. Reports the others."""
    counts = Counter(mark.name for image in source.images for mark in image.marks if not mark.is_absent)
    keypoints = [name for names in source.poses.values() for name in names]
    names = list(dict.fromkeys([*source.classes, *counts]))
    if strangers := [name for name in mapping if name not in names and name not in keypoints]:
        raise DartlitError(f"--map names {_listed(strangers)}, but the classes are {_listed(names)}")
    roles = {name: role for name in names if (role := mapping.get(name) or role_of(name))}
    for owner, pose in source.poses.items():
        _settle_pose(owner, [name for name in pose if counts[name]], roles, mapping)
    # Beside cal2, a class called 3 is something else.
    free = {sector: role for sector, role in _SECTOR_BESIDE.items() if role not in roles.values()}
    roles |= {name: free[name.strip()] for name in names if name not in roles and name.strip() in free}
    unknown = [name for name in names if name not in roles]
    listing = ", ".join(f"{name!r} ({counts[name]} marks)" for name in unknown)
    # A class that is declared and never used does not stand for marks that were made under another name.
    in_use = [name for name in unknown if counts[name]]
    filled = {role for name, role in roles.items() if counts[name] or not in_use}
    if unfilled := [role for role in ROLES[:-1] if role not in filled]:
        if unknown:
            example = _as_flags([f"{(in_use or unknown)[0]}={unfilled[0]}"])
            raise DartlitError(
                f"no class stands for {', '.join(unfilled)}, and these are unknown: {listing}.\n"
                f"Say what each is, as in {example}. Roles: {', '.join(ROLES)}"
            )
        if counts:
            logger.warning("No class stands for %s", ", ".join(unfilled))
    elif unknown:
        logger.warning("Leaving out unknown classes: %s. --map NAME=ROLE gives one a meaning", listing)
    return roles


def _settle_pose(owner: str, used: list[str], roles: dict[str, str], mapping: Mapping[str, str]) -> None:
    """A dart has one tip, however many keypoints its pose has."""
    if not (role := role_of(owner)):
        return
    if len(used) == 1 and used[0].startswith(f"{owner}:"):
        roles.setdefault(used[0], role)
    tips = [name for name in used if roles.get(name) == "dart"]
    is_whole_board = any(roles.get(name) in CALIBRATION_NAMES for name in used)
    if role != "dart" or len(tips) < 2 or is_whole_board:
        return
    if not any(name in mapping for name in tips):
        raise DartlitError(
            f"a {owner!r} has the keypoints {_listed(tips)}, and a dart has one tip.\n"
            f"Say which it is, as in {_as_flags([f'{tips[0]}=dart'])}"
        )
    roles |= {name: "ignore" for name in tips if name not in mapping}


def points_of(image: MarkedImage, roles: Mapping[str, str]) -> list[Point | None]:
    """A row's `xy`."""
    found: dict[str, list[Point]] = {role: [] for role in ROLES}
    low, high = FRACTION_RANGE
    for name, point, _ in (mark for mark in image.marks if not mark.is_absent):
        if (role := roles.get(name, "ignore")) == "ignore":
            continue
        if point is None:
            raise ValueError(f"a {name!r} marks no one point")
        if not all(low <= value <= high for value in point):
            raise ValueError(f"{name!r} lies at {list(point)} of the image: are these pixels, not fractions?")
        found[role].append(point)
    # The same board twice is harmless. With it, the darts would count twice.
    if all(found[role][1:] for role in CALIBRATION_NAMES) and found["dart"][1:]:
        raise ValueError("it has every calibration point twice: two boards, or two annotations in one")
    calibration: list[Point | None] = []
    for role in CALIBRATION_NAMES:
        if len(set(found[role])) > 1:
            raise ValueError(f"it has {len(found[role])} {role} calibration points")
        calibration.append(found[role][0] if found[role] else None)
    if None not in calibration and np.ptp(np.array(calibration), axis=0).max() < _LEAST_SPAN:
        raise ValueError("its calibration points all but coincide: are they in the format's unit?")
    return [*calibration, *found["dart"]]


def marks_left_out(source: MarkedSet, roles: Mapping[str, str]) -> Counter[str]:
    return Counter(
        "keypoints that were not placed" if mark.is_absent else f"marks of the class {mark.name!r}"
        for image in source.images
        for mark in image.marks
        if mark.is_absent or roles.get(mark.name, "ignore") == "ignore"
    )


def check_names(calibrations: Sequence[Sequence[Point | None]], roles: Mapping[str, str]) -> None:
    """Refuses names that are wrong in most images, with the mapping that would fit."""
    orders = Counter(upright_order(np.array(points)) for points in calibrations if None not in points)
    order, count = orders.most_common(1)[0] if orders else (UPRIGHT, 0)
    if order == UPRIGHT or 2 * count <= orders.total():
        return
    renamed = {CALIBRATION_NAMES[index]: role for index, role in zip(order, CALIBRATION_NAMES, strict=True)}
    pairs = sorted(f"{name}={renamed[role]}" for name, role in roles.items() if role in renamed)
    fitting = _as_flags(pairs)
    fault, share = fault_of_order(order), f"{count} of {orders.total()} images"
    if fault == "turned":
        logger.warning("The board is not upright in %s. If it should be, convert with %s", share, fitting)
        return
    selfie = "\nIf the photos are mirror images, add --trust-names" * (fault == "mirrored")
    raise DartlitError(
        f"the calibration points cannot be the board that their names say: they are {fault} in {share}.\n"
        f"This mapping fits an upright board: {fitting}{selfie}"
    )


def _as_flags(pairs: Iterable[str]) -> str:
    return " ".join(f"--map {shlex.quote(pair)}" for pair in pairs)


def _listed(names: Collection[str]) -> str:
    return ", ".join(map(repr, names))
