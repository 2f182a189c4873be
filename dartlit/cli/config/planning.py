"""From a composed config to the plan of a run."""

import warnings
from dataclasses import dataclass, field
from inspect import signature
from pathlib import Path
from typing import Annotated, Any, Literal, cast

from hydra.utils import instantiate
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import MissingMandatoryValue, OmegaConfBaseException
from pydantic import Field, ValidationError

from dartlit.cli.config.sections import (
    build,
    build_target,
    check_keys,
    flatten,
    invalid,
    split_target,
    validate,
)
from dartlit.common.ranges import Chance
from dartlit.domain.board import Board
from dartlit.domain.selection import Selection
from dartlit.errors import UsageError
from dartlit.media.input_form import InputForm
from dartlit.models.manifest import Manifest
from dartlit.models.registry import packaged_families
from dartlit.models.starter import STARTER, is_starter
from dartlit.training.data.augmentation import Augmentation
from dartlit.training.data.loading import Loading
from dartlit.training.data.pasting import Pasting
from dartlit.training.optim.optimisation import Optimisation
from dartlit.training.runs.folder import RUN_FORMAT_VERSION, RunFolder
from dartlit.training.runs.plan import Plan
from dartlit.training.runs.trainer_options import TrainerOptions

Section = dict[str, Any]


@dataclass(frozen=True)
class _TopLevel:
    model: Section
    loss: Section
    data: Section
    augment: Section
    optimizer: Section
    trainer: Section
    selection: Section
    board: Section
    seed: Annotated[int, Field(ge=0, lt=2**63)]
    keep: Literal["best", "last"]
    init: Path | None
    init_required: bool
    resume: None
    format_version: Annotated[int, Field(ge=1, le=RUN_FORMAT_VERSION)]
    origin: str = ""
    paste: Section = field(default_factory=dict)
    overrides: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class _Augment:
    p: Chance
    steps: dict[str, Section | None]


def resolve(config: DictConfig) -> Section:
    """Plain values, with absolute paths, so that the run can be resumed from any folder."""
    try:
        values = cast(Section, OmegaConf.to_container(config, resolve=True, throw_on_missing=True))
    except MissingMandatoryValue as error:
        raise UsageError(
            f"this config needs a value for {error.full_key}: add {error.full_key}=PATH"
        ) from error
    except OmegaConfBaseException as error:
        raise UsageError(f"{error.full_key}: {str(error).splitlines()[0]}") from error
    for section, key in ((values, "init"), (values.get("data"), "root"), (values.get("data"), "images")):
        if isinstance(section, dict) and section.get(key) is not None:
            path = Path(str(section[key])).expanduser()
            packaged = key == "init" and is_starter(path)
            section[key] = str(STARTER if packaged else path.absolute())
    return values


def plan_run(values: Section, folder: Path) -> Plan:
    top = build(_TopLevel, "", values)
    if top.init_required and top.init is None:
        raise UsageError("this recipe starts from a trained model: add init=MODEL, or init_required=false")
    source_class, data = split_target("data", top.data)
    loading_keys = signature(Loading).parameters
    check_keys("data", data, [*loading_keys, *signature(source_class).parameters])
    loading = validate(Loading, "data", {key: data.pop(key) for key in loading_keys if key in data})
    family = build_target("model", top.model)
    manifest = Manifest(
        architecture=family.model_dump(),
        input=InputForm(size=loading.input_size),
        selection=build(Selection, "selection", top.selection),
        board=build(Board, "board", top.board),
        origin=top.origin,
    )
    if loading.patches and not family.patch_stride:
        able = " or ".join(f"model={name}" for name, kind in packaged_families().items() if kind.patch_stride)
        raise UsageError(f"data.patches needs {able}: this net must see the whole board")
    return Plan(
        folder=RunFolder(folder),
        source=validate(source_class, "data", data),
        loading=loading,
        augmentation=_build_augmentation(build(_Augment, "augment", top.augment)),
        pasting=build(Pasting, "paste", top.paste),
        family=family,
        manifest=manifest,
        loss=build_target("loss", top.loss),
        optimisation=build(Optimisation, "optimizer", top.optimizer),
        trainer=validate(TrainerOptions, "trainer", top.trainer),
        seed=top.seed,
        init=top.init,
        keep=top.keep,
        hyperparameters=_hyperparameters(values),
    )


def _build_augmentation(augment: _Augment) -> Augmentation:
    steps = [_build_step(f"augment.steps.{name}", step) for name, step in augment.steps.items() if step]
    try:
        return Augmentation(steps, augment.p)
    except ValueError as error:
        raise UsageError(f"augment: {error}") from error


def _build_step(section: str, values: Section) -> Any:
    kind, arguments = split_target(section, values)
    # albumentations only warns of an argument that it does not know.
    check_keys(section, arguments, signature(kind.__init__).parameters)
    try:
        with warnings.catch_warnings(action="ignore"):
            return kind(**instantiate(arguments, _convert_="all"))
    except ValidationError as error:
        raise invalid(section, error) from error
    except (ValueError, TypeError) as error:
        cause = error.__cause__
        if isinstance(cause, ValidationError):
            raise invalid(section, cause) from error
        raise UsageError(f"{section}: {error}") from error


def _hyperparameters(values: Section) -> Section:
    shown = {
        key: value for key, value in flatten(values).items() if not key.endswith(("_target_", "overrides"))
    }
    return {
        key: value if isinstance(value, int | float | str) else str(value) for key, value in shown.items()
    }
