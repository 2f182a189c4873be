"""What a resumed run may change, and which of its stored parts it may build."""

import copy
import json
import logging
import re
import shlex
from pathlib import Path
from typing import Any

from dartlit.common.nested import Section, flatten
from dartlit.errors import DartlitError
from dartlit.training.runs.folder import RunFolder
from dartlit.training.runs.stored_config import read_config

logger = logging.getLogger(__name__)

# These say only where the data lies and what runs it, and so change no result.
MACHINE_KEYS = {"data.root", "data.images", "data.workers", "data.cache_mb"} | {
    f"trainer.{key}" for key in ("accelerator", "devices", "num_nodes", "precision", "enable_progress_bar")
}
CHANGEABLE_KEYS = MACHINE_KEYS | {"trainer.max_epochs"}
# Lightning's parts that only watch the run, or write files where the arguments below say.
_LOCAL_PARTS = {
    *("CSVLogger", "TensorBoardLogger", "EarlyStopping", "LearningRateMonitor", "DeviceStatsMonitor"),
    *("GradientAccumulationScheduler", "Timer", "ModelSummary", "TQDMProgressBar", "RichProgressBar"),
    "ModelCheckpoint",
}
_FOLDER_ARGUMENTS = ("save_dir", "dirpath")
_NAME_ARGUMENTS = ("name", "version", "sub_dir", "filename", "filename_suffix")


def config_to_resume(folder: RunFolder) -> Section:
    if not folder.config.is_file():
        raise DartlitError(f"there is no run to resume in {folder.path}: it holds no {folder.config.name}")
    config = read_config(folder)
    trainer = config["trainer"]
    if trainer.get("num_nodes", 1) > 1:
        # The same number of processes, here, unless torchrun or an override says otherwise.
        trainer |= {"devices": trainer["devices"] * trainer["num_nodes"], "num_nodes": 1}
    return config


def without_unasked_writers(config: Section, asked: Section, folder: RunFolder) -> Section:
    """Run folders get passed around, and a logger or a callback may write anywhere, or upload.

    One is kept if it is known to stay inside the folder, or if `asked`, the user's own dotted keys and
    values, repeats all of it.
    """
    kept = copy.deepcopy(config)
    places = [("trainer", "default_root_dir")]
    places += [(section, name) for section in ("loggers", "callbacks") for name in _names(kept, section)]
    for section, name in places:
        part = kept[section].get(name)
        settings = flatten(part, f"{section}.{name}.")
        if part and not (settings.items() <= asked.items() or _stays_inside(part, folder)):
            del kept[section][name]
            overrides = [f"+{key}={json.dumps(value, ensure_ascii=False)}" for key, value in settings.items()]
            logger.warning(
                f"Leaving out the stored {section}.{name}, which might write outside the run's folder. "
                f"To use it, add: {shlex.join(overrides)}"
            )
    return kept


def _names(config: Section, section: str) -> list[str]:
    return list(config[section]) if isinstance(config.get(section), dict) else []


def _stays_inside(part: Any, folder: RunFolder) -> bool:
    if not isinstance(part, dict):
        return False
    module, _, kind = str(part.get("_target_")).rpartition(".")
    builds_more = str(part).count("_target_") > 1
    if not module.startswith("lightning.pytorch.") or kind not in _LOCAL_PARTS or builds_more:
        return False
    paths = {key: str(part[key]) for key in _FOLDER_ARGUMENTS + _NAME_ARGUMENTS if part.get(key) is not None}
    # Lightning expands a tilde and variables, and uploads to a URL.
    if any(re.search(r"[~$%]|://|::", path) for path in paths.values()):
        return False
    home = folder.path.resolve()
    places = [Path(path) if key in _FOLDER_ARGUMENTS else home / path for key, path in paths.items()]
    return all(place.resolve().is_relative_to(home) and ".." not in place.parts for place in places)
