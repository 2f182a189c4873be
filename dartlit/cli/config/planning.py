"""From a composed config to the plan of a run."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from inspect import signature
from pathlib import Path
from typing import Annotated, Literal, cast

from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import MissingMandatoryValue, OmegaConfBaseException
from pydantic import Field

from dartlit.cli.config import targets
from dartlit.cli.config.overrides import compose_config
from dartlit.cli.config.recipes import suited_to_family
from dartlit.cli.config.sections import build, check_keys, validate
from dartlit.cli.config.targets import build_target, factories_of, factory_of, split_target
from dartlit.common.factory import Factory
from dartlit.common.nested import Section
from dartlit.common.ranges import Chance
from dartlit.data.datasets.source import Source
from dartlit.domain.board import Board
from dartlit.domain.selection import Selection
from dartlit.errors import UsageError
from dartlit.models.family import Family
from dartlit.models.manifest import Manifest
from dartlit.models.model_file import read_weights
from dartlit.models.registry import manifest_keys, packaged_families
from dartlit.models.starter import STARTER, is_starter
from dartlit.training.data.augmentation import Augmentation
from dartlit.training.data.loading import Loading
from dartlit.training.data.pasting import Pasting
from dartlit.training.optim.optimisation import Optimisation, OptimiserOptions
from dartlit.training.optim.schedule import Schedule, Stepping
from dartlit.training.runs.folder import CONFIG_FORMAT_VERSION, RunFolder
from dartlit.training.runs.plan import DataPlan, LearningPlan, ModelPlan, Plan, TrainerPlan
from dartlit.training.runs.trainer_options import TrainerOptions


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
    format_version: Annotated[int, Field(ge=CONFIG_FORMAT_VERSION, le=CONFIG_FORMAT_VERSION)]
    origin: str = ""
    paste: Section = field(default_factory=dict)
    schedule: Section = field(default_factory=dict)
    callbacks: Section = field(default_factory=dict)
    loggers: Section = field(default_factory=dict)
    tensorboard: bool = True
    overrides: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class _Augment:
    p: Chance
    steps: dict[str, Section | None]
    relight: bool = True


def _setting_of(model: str | None, key: str, default: object) -> object:
    """For `${setting_of:MODEL,KEY,DEFAULT}`."""
    if model is None:
        return default
    return read_weights(Path(str(model)).expanduser())[1].architecture.get(key, default)


def _for_each_set(count: int, *, _parent_: DictConfig) -> int:
    """For `${for_each_set:COUNT}`, in a key beside `data.root`."""
    root = OmegaConf.select(_parent_, "root")
    return count * len(root) if OmegaConf.is_list(root) else count


OmegaConf.register_new_resolver("setting_of", _setting_of)
OmegaConf.register_new_resolver("for_each_set", _for_each_set)


def resolve(config: DictConfig) -> Section:
    try:
        values = cast(Section, OmegaConf.to_container(config, resolve=True, throw_on_missing=True))
    except MissingMandatoryValue as error:
        raise UsageError(
            f"this config needs a value for {error.full_key}: add {error.full_key}=PATH"
        ) from error
    except OmegaConfBaseException as error:
        raise UsageError(f"{error.full_key}: {str(error).splitlines()[0]}") from error
    return with_absolute_paths(values)


def with_absolute_paths(values: Section) -> Section:
    """So that the run can be resumed from any folder."""
    data = values.get("data")
    for section, key in ((values, "init"), (data, "teachers"), (data, "root"), (data, "images")):
        if isinstance(section, dict) and (value := section.get(key)) is not None:
            absolute = _absolute_model if key in ("init", "teachers") else _absolute
            section[key] = list(map(absolute, value)) if isinstance(value, list) else absolute(value)
    return values


def _absolute(path: object) -> str:
    return str(Path(str(path)).expanduser().absolute())


def _absolute_model(path: object) -> str:
    return str(STARTER) if is_starter(Path(str(path))) else _absolute(path)


def plan_new_run(overrides: Sequence[str], folder: Path) -> Plan:
    return plan_composed(compose_config(overrides), overrides, folder)


def plan_composed(config: DictConfig, overrides: Sequence[str], folder: Path) -> Plan:
    return plan_run({**suited_to_family(resolve(config), overrides), "overrides": list(overrides)}, folder)


def plan_run(values: Section, folder: Path) -> Plan:
    top = build(_TopLevel, "", values)
    if top.init_required and top.init is None:
        raise UsageError("this recipe starts from a trained model: add init=MODEL, or init_required=false")
    source, loading = plan_data(top.data)
    family, augment = (
        build_target("model", top.model, targets.FAMILY),
        build(_Augment, "augment", top.augment),
    )
    manifest = Manifest(
        **manifest_keys(family),
        input=family.input_form(loading.input_size),
        selection=build(Selection, "selection", top.selection),
        board=build(Board, "board", top.board),
        origin=top.origin,
    )
    trainer = validate(TrainerOptions, "trainer", top.trainer)
    return Plan(
        folder=RunFolder(folder),
        config=values,
        seed=top.seed,
        model=ModelPlan(family, manifest, top.init),
        data=DataPlan(
            source,
            _plan_patches(loading, family),
            _build_augmentation(augment),
            build(Pasting, "paste", top.paste),
        ),
        learning=LearningPlan(
            build_target("loss", top.loss, targets.LOSS),
            _plan_optimisation(top.optimizer),
            _plan_schedule(top.schedule),
        ),
        trainer=TrainerPlan(
            trainer,
            _plan_strategy(trainer),
            factories_of("callbacks", top.callbacks, targets.CALLBACK),
            factories_of("loggers", top.loggers, targets.LOGGER),
            top.tensorboard,
            top.keep,
        ),
    )


def plan_data(section: Section) -> tuple[Source, Loading]:
    kind, arguments = split_target("data", section, targets.SOURCE)
    check_keys("data", arguments, [*signature(Loading).parameters, *signature(kind).parameters])
    loading, rest = _split_keys(section, signature(Loading).parameters)
    return build_target("data", rest, targets.SOURCE), validate(Loading, "data", loading)


def _plan_patches(loading: Loading, family: Family) -> Loading:
    if loading.patches and not family.patch_stride:
        able = " or ".join(f"model={name}" for name, kind in packaged_families().items() if kind.patch_stride)
        raise UsageError(f"data.patches needs {able}: this net must see the whole board")
    # Another's net may take one size alone, so it gets patches only where they are asked for by number.
    is_ours = type(family) in packaged_families().values() and not getattr(family, "backbone", None)
    if loading.patches is None and family.patch_stride and is_ours:
        return replace(loading, patches=loading.patches_for_share)
    return loading


def _split_keys(section: Section, keys: Collection[str]) -> tuple[Section, Section]:
    rest = dict(section)
    return {key: rest.pop(key) for key in keys if key in rest}, rest


def _build_augmentation(augment: _Augment) -> Augmentation:
    chosen = {f"augment.steps.{name}": step for name, step in augment.steps.items() if step}
    steps = [build_target(section, step, targets.TRANSFORM) for section, step in chosen.items()]
    try:
        return Augmentation(steps, augment.p, augment.relight)
    except ValueError as error:
        raise UsageError(f"augment: {error}") from error


def _plan_optimisation(section: Section) -> Optimisation:
    if "_target_" not in section:
        return Optimisation(build(OptimiserOptions, "optimizer", section))
    ours, theirs = _split_keys(section, signature(OptimiserOptions).parameters)
    custom = factory_of("optimizer", theirs, targets.OPTIMISER)
    return Optimisation(build(OptimiserOptions, "optimizer", ours), custom)


def _plan_schedule(section: Section) -> Schedule | None:
    if not section:
        return None
    ours, theirs = _split_keys(section, signature(Stepping).parameters)
    return Schedule(factory_of("schedule", theirs, targets.SCHEDULE), build(Stepping, "schedule", ours))


def _plan_strategy(trainer: TrainerOptions) -> Factory | str:
    if isinstance(trainer.strategy, dict):
        return factory_of("trainer.strategy", trainer.strategy, targets.STRATEGY)
    # The run spawns its own processes.
    return trainer.strategy.replace("_spawn", "")
