"""A recipe is written for one family, and may be used with another."""

from collections.abc import Sequence
from functools import cache
from inspect import signature

import yaml

from dartlit.cli.config import targets
from dartlit.cli.config.overrides import config_folder
from dartlit.common.nested import Section, flatten
from dartlit.models.registry import packaged_families


@cache
def _family_keys() -> set[str]:
    files = (config_folder() / "model").glob("*.yaml")
    listed = {key for file in files for key in flatten(yaml.safe_load(file.read_bytes()))}
    return listed | {f"model.{key}" for family in packaged_families().values() for key in family.model_fields}


def suited_to_family(values: Section, overrides: Sequence[str]) -> Section:
    """Less the settings that only another family has. One that was typed stays, and is then refused."""
    inherited = _family_keys() - {override.lstrip("+").partition("=")[0] for override in overrides}
    family, _ = targets.split_target("model", values.get("model"), targets.FAMILY)
    loss, _ = targets.split_target("loss", values.get("loss"), targets.LOSS)
    known = {"model": family.model_fields, "loss": signature(loss).parameters}
    suited = {
        section: {
            key: value
            for key, value in values[section].items()
            if key in keys or key == "_target_" or f"{section}.{key}" not in inherited
        }
        for section, keys in known.items()
    }
    if not family.patch_stride and "data.patches" in inherited and values.get("data", {}).get("patches"):
        suited["data"] = values["data"] | {"patches": 0}
    return values | suited
