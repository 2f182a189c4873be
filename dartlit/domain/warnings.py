"""Why a score may be wrong, as the codes in a record's `warnings`."""

from collections.abc import Iterable
from typing import Literal, TypeAlias

WarningCode: TypeAlias = Literal[
    "numerals_unread", "numerals_disagree", "more_darts", "second_board", "before_unaligned", "twenty_unknown"
]
# With these, the score cannot be known at all.
_UNSCORABLE: dict[WarningCode, str] = {
    "before_unaligned": "the picture before does not show the same view, so the new darts cannot be told",
    "twenty_unknown": "the board is turned and its numerals cannot be read: give the 20 with --twenty",
}


def why_unscorable(warnings: Iterable[WarningCode]) -> str | None:
    return next((_UNSCORABLE[code] for code in warnings if code in _UNSCORABLE), None)
