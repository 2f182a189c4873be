"""Starts a run in a folder, or carries on the one that is there."""

import logging
import shlex
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout
from hydra.core.override_parser.overrides_parser import OverridesParser
from lightning import Callback
from omegaconf import OmegaConf

from dartlit.cli.config.overrides import changes_results, quote_paths
from dartlit.cli.config.planning import Section, plan_run, resolve
from dartlit.cli.config.stored import read_config
from dartlit.common.atomic import write_atomically
from dartlit.errors import DartlitError, UsageError
from dartlit.reports.results import Figures
from dartlit.training.distributed.ranks import Ranks
from dartlit.training.runs.folder import LOCK_WAIT_SECONDS, RunFolder
from dartlit.training.runs.run import run


def train_in(
    path: Path, values: Section, resuming: bool = False, callbacks: Sequence[Callback] = ()
) -> dict[str, Figures]:
    """Under torchrun, every rank trains in the folder that rank 0 was given."""
    ranks = Ranks.from_environment()
    plan_run(values, path)
    if ranks.total > 1:
        values["trainer"] |= {"devices": ranks.on_this_node, "num_nodes": ranks.nodes}
    with ExitStack() as stack:
        if ranks.rank == 0:
            stack.enter_context(_claim(RunFolder(path), values, resuming))
        else:
            logging.getLogger("dartlit").setLevel(logging.ERROR)
        return run(plan_run(values, Path(ranks.from_rank_zero(str(path)))), callbacks)


@contextmanager
def _claim(folder: RunFolder, values: Section, resuming: bool) -> Iterator[None]:
    """Keeps other runs out, and leaves the folder as it was if the run fails before it starts."""
    folder.path.mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder.lock, timeout=LOCK_WAIT_SECONDS)
    try:
        lock.acquire()
    except Timeout as error:
        raise DartlitError(f"another process is training in {folder.path}") from error
    resume = f"resume={shlex.quote(str(folder.path))}"
    previous = folder.config.read_bytes() if folder.config.exists() else None
    recorded = _modified(folder.record)
    try:
        if not resuming and (folder.last_checkpoint.exists() or folder.model.exists()):
            raise UsageError(
                f"{folder.path} already holds a run. Use another folder, or carry it on: {resume}"
            )
        if (
            resuming
            and folder.model.exists()
            and not (folder.last_checkpoint.exists() or folder.first_save.exists())
        ):
            raise DartlitError(
                f"{folder.last_checkpoint} is missing, and starting again would overwrite the run's model. "
                f"For a new run from its weights, use init={shlex.quote(str(folder.model))}"
            )
        if not resuming and previous is not None and b"format_version" not in previous:
            raise UsageError(f"the run would overwrite {folder.config}. Use another folder")
        write_atomically(folder.config, OmegaConf.to_yaml(values).encode())
        yield
    except DartlitError:
        if _modified(folder.record) == recorded:
            if previous is None:
                folder.config.unlink(missing_ok=True)
            elif folder.config.read_bytes() != previous:
                write_atomically(folder.config, previous)
        raise
    finally:
        lock.release()
        if not folder.config.exists():
            with suppress(OSError):
                folder.lock.unlink(missing_ok=True)


def _modified(path: Path) -> int | None:
    return path.stat().st_mtime_ns if path.exists() else None


def saved_config(folder: RunFolder, overrides: Sequence[str]) -> Section:
    """The run's config, with the overrides that a resumed run may take."""
    if not folder.config.is_file():
        raise DartlitError(f"there is no run to resume in {folder.path}: it holds no {folder.config.name}")
    config = read_config(folder)
    if config.trainer.num_nodes > 1:
        # The same number of processes, here, unless torchrun or an override says otherwise.
        config.trainer.devices *= config.trainer.num_nodes
        config.trainer.num_nodes = 1
    for override in map(quote_paths, overrides):
        if not changes_results(override) or override.startswith("trainer.max_epochs="):
            parsed = OverridesParser.create().parse_override(override)
            OmegaConf.update(config, parsed.key_or_group, parsed.value())
        elif override not in config.get("overrides", []):
            raise UsageError(
                f"{override} cannot change in a resumed run. "
                f"For a new run from its weights, use init={folder.model}"
            )
    return resolve(config)
