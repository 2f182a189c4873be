"""Hydra's overrides, as people type them."""

import os
import re
from collections.abc import Sequence
from importlib import resources
from pathlib import Path
from typing import Any

from hydra import compose, initialize_config_dir
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.plugins import Plugins
from hydra.errors import ConfigCompositionException, HydraException, MissingConfigException
from omegaconf import DictConfig, OmegaConf

from dartlit.cli.config.own_files import OwnConfigs, OwnConfigSource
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


Plugins.instance().register(OwnConfigSource)
Plugins.instance().register(OwnConfigs)


def quote(text: str) -> str:
    escaped = re.sub(r"(\\*)('|$)", lambda match: 2 * match[1] + (match[2] and r"\'"), text)
    return f"'{escaped}'"


def quote_paths(override: str, commas_sweep: bool = False) -> str:
    """Hydra rejects a bare path that holds `=`, `(` or `é`, and reads the folder 2024_01 as a number."""
    key, _, value = override.partition("=")
    takes_folders = key.lstrip("+") in _FOLDER_KEYS
    if (
        value in ("", "null", "[]")
        or value[0] in "'\""
        or not (takes_folders or key.lstrip("+") in _PATH_KEYS)
    ):
        return override
    if (takes_folders or value[0] == "[") and re.search(r"(^|[\[,])\s*['\"]", value):
        return override

    def quoted(choice: str) -> str:
        is_list = choice.startswith("[") and choice.endswith("]") and not os.path.exists(choice)  # noqa: PTH110
        if not (takes_folders or is_list):
            return quote(choice)
        names = [name.strip() for name in (choice[1:-1] if is_list else choice).split(",")]
        return f"[{','.join(map(quote, filter(None, names)))}]"

    choices = re.findall(r"\[[^]]*](?=,|$)|[^,]+", value) if commas_sweep else [value]
    return f"{key}={','.join(map(quoted, choices))}"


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
