"""From a stored run and the overrides of its resume to a plan."""

from collections.abc import Sequence
from dataclasses import replace

from dartlit.cli.config.overrides import parse_override, quote_paths
from dartlit.cli.config.planning import plan_run, with_absolute_paths
from dartlit.common.nested import Section, flatten
from dartlit.errors import UsageError
from dartlit.training.runs.folder import RunFolder
from dartlit.training.runs.plan import Plan
from dartlit.training.runs.resuming import CHANGEABLE_KEYS, config_to_resume, without_unasked_writers


def plan_resume(folder: RunFolder, overrides: Sequence[str], asked: Section | None = None) -> Plan:
    """`asked` is a config that the user has composed, whose loggers and callbacks are therefore wanted."""
    config, wanted = config_to_resume(folder), flatten(asked or {})
    stored = flatten(config)
    for override in overrides:
        key, value = parse_override(override)
        settings = flatten(value, f"{key}.")
        wanted |= settings
        if key in CHANGEABLE_KEYS:
            section, name = key.split(".")
            config[section][name] = value
        elif (
            quote_paths(override) not in config.get("overrides", [])
            and not settings.items() <= stored.items()
        ):
            raise UsageError(
                f"{override} cannot change in a resumed run. "
                f"For a new run from its weights, use init={folder.model}"
            )
    config = with_absolute_paths(config)
    # The folder keeps the parts that are left out, so that a later resume can ask for them.
    return replace(plan_run(without_unasked_writers(config, wanted, folder), folder.path), config=config)
