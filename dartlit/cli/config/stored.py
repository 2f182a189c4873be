"""The config that a run folder holds."""

import yaml
from omegaconf import DictConfig, OmegaConf

from dartlit.errors import DartlitError
from dartlit.training.runs.folder import RUN_FORMAT_VERSION, RunFolder


def read_config(folder: RunFolder) -> DictConfig:
    try:
        config = OmegaConf.load(folder.config)
    except (yaml.YAMLError, ValueError) as error:
        raise DartlitError(f"{folder.config} is damaged: {error}") from error
    if not isinstance(config, DictConfig) or config.get("format_version") != RUN_FORMAT_VERSION:
        raise DartlitError(f"{folder.config} was written by a newer dartlit, or by another program")
    for section in ("data", "model", "trainer"):
        if not isinstance(config.get(section), DictConfig):
            raise DartlitError(f"{folder.config} is damaged: it has no section {section}")
    return config
