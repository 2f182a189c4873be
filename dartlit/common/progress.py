"""A progress bar that leaves standard output, and logs, clean."""

from collections.abc import Iterable
from typing import TypeVar

from tqdm import tqdm

Item = TypeVar("Item")


def with_progress(items: Iterable[Item], title: str, total: int | None = None) -> Iterable[Item]:
    return tqdm(items, title, total, leave=False, delay=1, disable=None, unit="image")
