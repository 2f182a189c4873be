"""Builds objects from sections of a config. Their signatures are the schema."""

from collections.abc import Collection, Mapping
from difflib import get_close_matches
from inspect import signature
from typing import Any, TypeVar

from pydantic import TypeAdapter, ValidationError

from dartlit.errors import UsageError

Built = TypeVar("Built")


def unknown_key(key: str, known: Collection[str]) -> UsageError:
    if key in known:
        hint = " For your own photos, add data=photos." if key.startswith("data.") else ""
        return UsageError(f"{key} is not a key of the chosen {key.partition('.')[0]}.{hint}")
    guess = get_close_matches(key, known, n=1, cutoff=0.8)
    hint = f"Did you mean {guess[0]}?" if guess else "--help lists the keys."
    if not guess and key.startswith("trainer."):
        hint = f"To pass an argument on to Lightning's Trainer, write +{key}."
    return UsageError(f"{key} is not a config key. {hint}")


def check_keys(section: str, given: Collection[str], known: Collection[str]) -> None:
    prefix = f"{section}." if section else ""
    for key in given:
        if key not in known:
            raise unknown_key(f"{prefix}{key}", [f"{prefix}{name}" for name in known])


def invalid(section: str, error: ValidationError) -> UsageError:
    faults = error.errors()
    if not faults[0]["loc"]:
        return UsageError(f"{section}: {faults[0]['msg'].removeprefix('Value error, ')}")
    name = faults[0]["loc"][0]
    key = f"{section}.{name}".lstrip(".")
    if faults[0]["type"] == "missing":
        return UsageError(f"{key} is needed")
    # A value that may take several forms has a fault for each.
    reasons = dict.fromkeys(
        fault["msg"].replace("Input", "it") for fault in faults if fault["loc"][:1] == (name,)
    )
    return UsageError(f"{key}={faults[0]['input']} is not allowed: {', or '.join(reasons)}")


def validate(kind: type[Built], section: str, values: Any) -> Built:
    try:
        return TypeAdapter(kind).validate_python(values)
    except ValidationError as error:
        raise invalid(section, error) from error


def build(kind: type[Built], section: str, values: Mapping[str, Any]) -> Built:
    check_keys(section, values, signature(kind).parameters)
    return validate(kind, section, values)
