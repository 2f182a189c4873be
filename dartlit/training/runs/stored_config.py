"""The config that a run folder holds."""

import yaml

from dartlit.common.atomic import write_atomically
from dartlit.common.nested import Section
from dartlit.errors import DartlitError
from dartlit.training.runs.folder import CONFIG_FORMAT_VERSION, RunFolder
from dartlit.training.runs.migration import migrate


def write_config(folder: RunFolder, config: Section) -> None:
    text = yaml.safe_dump(config, sort_keys=False, allow_unicode=True)
    write_atomically(folder.config, text.encode())


def read_config(folder: RunFolder) -> Section:
    """As this release would have written it."""
    try:
        config = yaml.safe_load(folder.config.read_bytes())
    except yaml.YAMLError as error:
        raise DartlitError(f"{folder.config} is damaged: {error}") from error
    if not isinstance(config, dict) or config.get("format_version") not in (1, CONFIG_FORMAT_VERSION):
        raise DartlitError(f"{folder.config} was written by a newer dartlit, or by another program")
    for section in ("data", "model", "augment", "trainer"):
        if not isinstance(config.get(section), dict):
            raise DartlitError(f"{folder.config} is damaged: it has no section {section}")
    return migrate(config)
