"""The user's own YAML files, read as people save them."""

import re
from pathlib import Path

import yaml
from hydra._internal.core_plugins.file_config_source import FileConfigSource
from hydra.core.config_search_path import ConfigSearchPath
from hydra.plugins.config_source import ConfigResult
from hydra.plugins.search_path_plugin import SearchPathPlugin
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from dartlit.data.labels.label_file import read_lines
from dartlit.errors import UsageError

_PACKAGE = re.compile(r"^\s*#\s*@package\s+(\S+)", re.MULTILINE)


def read_yaml(path: Path) -> DictConfig:
    try:
        config = OmegaConf.create("\n".join(read_lines(path)))
    except (yaml.YAMLError, OmegaConfBaseException, AssertionError) as error:
        advice = "\nYAML is indented with spaces, and never with tabs" * (r"'\t'" in str(error))
        cause = str(error).replace('in "<unicode string>", ', "in ") or "it holds no keys"
        raise UsageError(f"{path} is not valid YAML: {cause}{advice}") from error
    if not isinstance(config, DictConfig):
        raise UsageError(f"{path} must hold keys with values, and holds a list")
    return config


class OwnConfigSource(FileConfigSource):
    """Hydra's own overlooks the line `# @package` after a byte-order mark, a comment or `---`."""

    @staticmethod
    def scheme() -> str:
        return "own"

    def load_config(self, config_path: str) -> ConfigResult:
        path = Path(self.path, self._normalize_file_name(config_path))
        stated = _PACKAGE.search("\n".join(read_lines(path)))
        # An experiment has no section of its own to fill.
        usual = "_global_" if config_path.startswith("experiment/") else None
        return ConfigResult(
            provider=self.provider,
            path=self.full_path(),
            config=read_yaml(path),
            header={"package": stated[1] if stated else usual},
        )


class OwnConfigs(SearchPathPlugin):
    """A `conf/` in the current folder adds its choices to the packaged groups."""

    def manipulate_search_path(self, search_path: ConfigSearchPath) -> None:
        if Path("conf").is_dir():
            search_path.append("own", f"own://{Path('conf').absolute()}")
