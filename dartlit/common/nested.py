"""Nested dictionaries, such as configs, whose keys are written with dots."""

from collections.abc import Mapping
from typing import Any, TypeAlias

Section: TypeAlias = dict[str, Any]


def flatten(node: Any, prefix: str = "") -> Section:
    if not isinstance(node, Mapping):
        return {prefix.rstrip("."): node}
    return {key: value for name in node for key, value in flatten(node[name], f"{prefix}{name}.").items()}
