"""A search space's file."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from omegaconf import OmegaConf
from pydantic import ValidationError

from dartlit.cli.config.overrides import compose_config, config_folder
from dartlit.cli.config.own_files import read_yaml
from dartlit.common.nested import flatten
from dartlit.errors import UsageError
from dartlit.training.sweeps.space import PCS, Space


def read_space(name: str, flags: dict[str, Any], overrides: Sequence[str]) -> Space:
    """`flags` replace the file's settings, and `overrides` are those of every trial."""
    space = _read(name)
    if flags.get("metric", space.metric) != space.metric:
        flags = {"direction": None, **flags}
    space = space.model_copy(update=flags)
    if space.direction is None:
        if space.metric != PCS:
            raise UsageError(f"say which way {space.metric} is better: --direction minimize, or maximize")
        space.direction = "maximize"
    if space.skip_missing:
        keys = flatten(OmegaConf.to_container(compose_config(overrides)))
        space.parameters = {key: dimension for key, dimension in space.parameters.items() if key in keys}
        if not space.parameters:
            raise UsageError(f"this config has none of the parameters of --space {name}")
    return space


def _read(name: str) -> Space:
    built_in = {path.stem: path for path in (config_folder() / "sweep").glob("*.yaml")}
    path = built_in.get(name, Path(name))
    if not path.is_file():
        raise UsageError(f"--space {name} is neither a file nor one of: {', '.join(sorted(built_in))}")
    try:
        return Space.model_validate(OmegaConf.to_container(read_yaml(path)))
    except ValidationError as error:
        fault = error.errors()[0]
        raise UsageError(f"{path}: {'.'.join(map(str, fault['loc']))}: {fault['msg']}") from error
