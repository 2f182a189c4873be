"""What other cameras add. Photos of one moment have the same name, in folders side by side."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import combinations
from pathlib import Path

import numpy as np

from dartlit.curation.teacher.lesson import SURE, UNSURE, Lesson
from dartlit.domain.arrays import Floats
from dartlit.domain.outcomes import match_tips

_SAME_DART_MM = 8.0
# Two folders show the same moments where at least so many of their darts agree, and this share of them.
_LEAST_DARTS, _LEAST_AGREEING = 4, 0.5


def with_other_cameras(lessons: Mapping[Path, Lesson]) -> dict[Path, Lesson]:
    folders = defaultdict[Path, dict[str, Lesson]](dict)
    for file, lesson in lessons.items():
        if lesson.is_scorable:
            folders[file.parent][file.name] = lesson
    partners = defaultdict[Path, list[Path]](list)
    for first, second in combinations(folders, 2):
        if first.parent == second.parent and _show_the_same(folders[first], folders[second]):
            partners[first].append(second)
            partners[second].append(first)
    return {
        file: _confirmed(
            lesson,
            [folders[other][file.name] for other in partners[file.parent] if file.name in folders[other]],
        )
        for file, lesson in lessons.items()
    }


def _show_the_same(first: Mapping[str, Lesson], second: Mapping[str, Lesson]) -> bool:
    tips = [(_tips_mm(first[name]), _tips_mm(second[name])) for name in first.keys() & second.keys()]
    agreeing = sum(len(match_tips(ours, theirs, _SAME_DART_MM)) for ours, theirs in tips)
    return agreeing >= max(_LEAST_DARTS, _LEAST_AGREEING * sum(min(map(len, both)) for both in tips))


def _confirmed(lesson: Lesson, others: Sequence[Lesson]) -> Lesson:
    """A tip gains by each camera that is sure of it. One that two others see and this does not is added."""
    if not (others and lesson.is_scorable):
        return lesson
    own_mm, confidences = lesson.projection.to_board(lesson.candidates.xy), lesson.candidates.confidences
    votes, strangers = np.zeros(len(own_mm)), []
    for tips_mm in map(_tips_mm, others):
        matches = dict(match_tips(tips_mm, own_mm, _SAME_DART_MM))
        votes[list(matches.values())] += 1
        strangers.append(np.delete(tips_mm, list(matches), axis=0))
    # One other camera may well be blind to a dart, but hardly two.
    alone = confidences.clip(max=SURE / 2) if len(others) > 1 else confidences
    confidences = np.where(votes > 0, 1 - (1 - confidences) * (1 - SURE) ** votes, alone)
    shared = [
        (strangers[0][i] + strangers[-1][j]) / 2
        for i, j in match_tips(strangers[0], strangers[-1], _SAME_DART_MM)
    ]
    added = lesson.projection.to_image(np.reshape(shared, (-1, 2)))
    added_confidences = np.full(len(added), SURE if len(others) > 1 else UNSURE)
    return lesson.with_candidates(
        np.vstack([lesson.candidates.xy, added]), np.append(confidences, added_confidences)
    )


def _tips_mm(lesson: Lesson) -> Floats:
    return lesson.projection.to_board(lesson.tips)
