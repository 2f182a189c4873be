"""Why a score may be wrong, as the codes in a record's `warnings`."""

from typing import Literal, TypeAlias

WarningCode: TypeAlias = Literal[
    "numerals_unread", "numerals_disagree", "more_darts", "second_board", "before_unaligned"
]
