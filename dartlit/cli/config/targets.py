"""Builds what a `_target_` names. Run folders get passed around, so each section takes one kind of class."""

import pkgutil
import warnings
from collections.abc import Callable, Mapping
from dataclasses import is_dataclass
from inspect import Parameter, getattr_static, isfunction, signature
from pathlib import Path
from typing import Any, NamedTuple

from albumentations import BaseCompose, BasicTransform
from lightning import Callback
from lightning.pytorch.loggers import Logger
from lightning.pytorch.strategies import DDPStrategy
from pydantic import BaseModel, ValidationError
from torch import nn, optim

from dartlit.cli.config.sections import build, check_keys, invalid
from dartlit.common.factory import Factory
from dartlit.errors import UsageError
from dartlit.models.family import Family
from dartlit.models.registry import allow_imports_from


class Kind(NamedTuple):
    description: str
    accepts: Callable[[type[Any]], bool]


def _subclass_of(*bases: type[Any], advice: str = "") -> Kind:
    names = " or ".join(f"{base.__module__.partition('.')[0]}'s {base.__name__}" for base in bases)
    return Kind(f"a subclass of {names}{advice}", lambda kind: issubclass(kind, bases))


def _required_by(kind: type[Any], method: str) -> list[str]:
    function = getattr_static(kind, method, None)
    parameters = list(signature(function).parameters.values())[1:] if isfunction(function) else []
    return [
        parameter.name
        for parameter in parameters
        if parameter.kind == parameter.POSITIONAL_OR_KEYWORD and parameter.default is parameter.empty
    ]


def _is_loss(kind: type[Any]) -> bool:
    return len(_required_by(kind, "forward" if issubclass(kind, nn.Module) else "__call__")) == 3


FAMILY = _subclass_of(
    Family,
    advice=". For a net of your own, subclass a family such as dartlit.models.tiny.Tiny, "
    "and return the net from its build_net()",
)
LOSS = Kind("a class that is called with (maps, targets, coder)", _is_loss)
SOURCE = Kind("a class with the method load(board)", lambda kind: _required_by(kind, "load") == ["board"])
TRANSFORM = _subclass_of(BasicTransform, BaseCompose)
OPTIMISER = _subclass_of(optim.Optimizer)
SCHEDULE = _subclass_of(optim.lr_scheduler.LRScheduler)
CALLBACK = _subclass_of(Callback)
LOGGER = _subclass_of(Logger)
STRATEGY = _subclass_of(DDPStrategy)


def split_target(section: str, values: Any, wanted: Kind) -> tuple[type[Any], dict[str, Any]]:
    """The class that a section's `_target_` names, and its arguments."""
    if not isinstance(values, Mapping) or not isinstance(values.get("_target_"), str):
        raise UsageError(f"{section} needs a _target_, the class to build")
    arguments = dict(values)
    target = arguments.pop("_target_")
    # `python -m` does this by itself, and the `dartlit` script does not.
    allow_imports_from(Path())
    try:
        kind = pkgutil.resolve_name(target)
    except (ImportError, AttributeError, ValueError) as error:
        raise UsageError(
            f"{section}._target_: there is no class {target}: {error}. "
            "Your own code is looked for in the current folder and on PYTHONPATH"
        ) from error
    if not isinstance(kind, type) or not wanted.accepts(kind):
        raise UsageError(f"{section}._target_={target} must be {wanted.description}")
    if missing := getattr(kind, "__abstractmethods__", None):
        raise UsageError(f"{section}._target_={target} must define {', '.join(sorted(missing))}")
    return kind, arguments


def factory_of(section: str, values: Any, wanted: Kind) -> Factory:
    kind, arguments = split_target(section, values, wanted)
    parameters = signature(kind.__init__).parameters
    # Some classes, such as albumentations', only warn of an argument that they do not know.
    if all(parameter.kind != Parameter.VAR_KEYWORD for parameter in parameters.values()):
        check_keys(section, arguments, parameters)
    return Factory(
        section, kind, {key: _nested(f"{section}.{key}", value, wanted) for key, value in arguments.items()}
    )


def _nested(section: str, value: Any, wanted: Kind) -> Any:
    if isinstance(value, list):
        return [_nested(section, member, wanted) for member in value]
    if not isinstance(value, dict):
        return value
    if "_target_" in value:
        return factory_of(section, value, wanted)
    return {key: _nested(f"{section}.{key}", member, wanted) for key, member in value.items()}


def factories_of(section: str, members: Mapping[str, Any], wanted: Kind) -> list[Factory]:
    """Those that are null are left out."""
    return [factory_of(f"{section}.{name}", values, wanted) for name, values in members.items() if values]


def build_target(section: str, values: Any, wanted: Kind) -> Any:
    kind, arguments = split_target(section, values, wanted)
    if is_dataclass(kind) or issubclass(kind, BaseModel):
        return build(kind, section, arguments)
    try:
        with warnings.catch_warnings(action="ignore"):
            return factory_of(section, values, wanted).build()
    except UsageError as error:
        # albumentations wraps pydantic's error, which alone knows the key.
        for cause in (error.__cause__, error.__cause__ and error.__cause__.__cause__):
            if isinstance(cause, ValidationError):
                raise invalid(section, cause) from error
        raise
