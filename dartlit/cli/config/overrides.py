"""Hydra's overrides, as people type them."""

import re
from collections.abc import Sequence
from importlib import resources
from pathlib import Path
from typing import Any

from hydra import compose, initialize_config_dir
from hydra.core.config_search_path import ConfigSearchPath
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.plugins import Plugins
from hydra.errors import ConfigCompositionException, HydraException, MissingConfigException
from hydra.plugins.search_path_plugin import SearchPathPlugin
from omegaconf import DictConfig, OmegaConf

from dartlit.cli.config.sections import unknown_key
from dartlit.common.nested import flatten
from dartlit.errors import UsageError
from dartlit.training.runs.resuming import MACHINE_KEYS

_PATH_KEYS = {"data.root", "data.images", "init", "resume", "hydra.run.dir", "hydra.sweep.dir"}
_FOLDER_KEYS = {"data.train_folders", "data.val_folders", "data.test_folders"}


def config_folder() -> Path:
    """`conf/` lies inside an installed package, and beside the package in a checkout."""
    package = Path(str(resources.files("dartlit")))
    return package / "conf" if (package / "conf").is_dir() else package.parent / "conf"


class _OwnConfigs(SearchPathPlugin):
    """A `conf/` in the current folder adds its choices to the packaged groups."""

    def manipulate_search_path(self, search_path: ConfigSearchPath) -> None:
        if Path("conf").is_dir():
            search_path.append("own", f"file://{Path('conf').absolute()}")


Plugins.instance().register(_OwnConfigs)


def quote(text: str) -> str:
    escaped = re.sub(r"(\\*)('|$)", lambda match: 2 * match[1] + (match[2] and r"\'"), text)
    return f"'{escaped}'"


def quote_paths(override: str, commas_sweep: bool = False) -> str:
    """Hydra rejects a bare path that holds `=`, `(` or `é`, and reads the folder 2024_01 as a number."""
    key, _, value = override.partition("=")
    if value in ("", "null", "[]") or value[0] in "'\"":
        return override
    if key.lstrip("+") in _PATH_KEYS:
        return f"{key}={','.join(map(quote, value.split(',') if commas_sweep else [value]))}"
    if key.lstrip("+") in _FOLDER_KEYS and not re.search(r"['\"]|\],", value):
        names = value.removeprefix("[").removesuffix("]").split(",")
        return f"{key}=[{','.join(quote(name.strip()) for name in names)}]"
    return override


def parse_override(override: str) -> tuple[str, Any]:
    parsed = OverridesParser.create().parse_override(quote_paths(override))
    return parsed.key_or_group, parsed.value()


def explain(error: HydraException) -> UsageError:
    """Hydra's own advice for a mistyped key is to add it with a plus, which only hides the typo."""
    message = str(error).strip()
    if isinstance(error, MissingConfigException) and error.options:
        group, _, name = str(error.missing_cfg_file).rpartition("/")
        return UsageError(f"there is no {group}={name}. Choose from: {', '.join(error.options)}")
    mistyped = re.match(r"Could not override '([^']+)'", message)
    if isinstance(error, ConfigCompositionException) and mistyped:
        return unknown_key(mistyped[1], _all_keys())
    return UsageError(f"cannot read the overrides: {message.splitlines()[0]}")


def _all_keys() -> set[str]:
    files = config_folder().rglob("*.yaml")
    groups = {path.name for path in config_folder().iterdir() if path.is_dir()}
    return groups | {key for path in files for key in flatten(OmegaConf.to_container(OmegaConf.load(path)))}


def changes_results(override: str) -> bool:
    """False for the keys that say only where the data lies and what runs it."""
    return override.lstrip("+").partition("=")[0] not in MACHINE_KEYS


def compose_config(overrides: Sequence[str]) -> DictConfig:
    try:
        with initialize_config_dir(str(config_folder()), version_base="1.3"):
            return compose("config", [quote_paths(override) for override in overrides])
    except HydraException as error:
        raise explain(error) from error
