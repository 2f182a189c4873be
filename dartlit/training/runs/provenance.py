"""`run.json`: what a run was trained on, and with what."""

import hashlib
import json
import platform
import subprocess
from collections.abc import Iterable
from datetime import UTC, datetime
from importlib import metadata
from pathlib import Path
from typing import Any

import torch

from dartlit.common.atomic import write_atomically
from dartlit.data.labels.splits import Splits
from dartlit.errors import DartlitError
from dartlit.training.distributed.hardware import Hardware
from dartlit.training.runs.folder import RUN_FORMAT_VERSION, RunFolder

_PACKAGES = (
    "dartlit",
    "torch",
    "torchvision",
    "lightning",
    "albumentations",
    "hydra-core",
    "numpy",
    "pillow",
    *(f"opencv{contrib}-python{headless}" for contrib in ("", "-contrib") for headless in ("", "-headless")),
)


def record_start(folder: RunFolder, splits: Splits, seed: int, hardware: Hardware) -> None:
    """Writes the record, or adds to that of a resumed run, whose data must be what it was."""
    fingerprints = {
        "labels_sha256": _digest(
            [row.path, row.calibration, row.tips, row.crop] for rows in splits for row in rows
        ),
        "split_sha256": _digest([name, row.path] for name, rows in splits._asdict().items() for row in rows),
    }
    if folder.last_checkpoint.exists() and folder.record.exists():
        try:
            record = json.loads(folder.record.read_bytes())
        except ValueError as error:
            raise DartlitError(f"{folder.record} is damaged: {error}") from error
        if any(record.get(name) != digest for name, digest in fingerprints.items()):
            raise DartlitError(
                f"the labels or their split have changed since {folder.path} was started. "
                f"Restore them, or start a new run with init={folder.model}"
            )
        record["resumes"].append(_circumstances(hardware))
    else:
        record = {"format_version": RUN_FORMAT_VERSION, "seed": seed, **fingerprints}
        record["images"] = {name: len(rows) for name, rows in splits._asdict().items()}
        record |= {**_circumstances(hardware), "resumes": []}
    write_atomically(folder.record, (json.dumps(record, indent=2) + "\n").encode())


def _digest(items: Iterable[object]) -> str:
    """Of the content, so that saving the labels with other spacing or order changes nothing."""
    return hashlib.sha256("\n".join(sorted(map(json.dumps, items))).encode()).hexdigest()


def _circumstances(hardware: Hardware) -> dict[str, Any]:
    versions = {
        name: found.version for name in sorted(_PACKAGES) for found in metadata.distributions(name=name)
    }
    return {
        "started": datetime.now(UTC).isoformat(timespec="seconds"),
        "commit": _commit(),
        "versions": {"python": platform.python_version(), **versions},
        "hardware": {
            "system": platform.platform(),
            "cpu": _cpu_name(),
            "threads": torch.get_num_threads(),
            "gpu": torch.cuda.get_device_name() if hardware.accelerator == "cuda" else None,
            **hardware._asdict(),
        },
    }


def _cpu_name() -> str:
    info = Path("/proc/cpuinfo")
    lines = info.read_text().splitlines() if info.exists() else []
    names = (line.partition(":")[2].strip() for line in lines if line.startswith("model name"))
    return next(names, platform.processor() or platform.machine())


def _commit() -> str | None:
    """dartlit's own: that of its checkout, or of the git URL that pip installed it from."""
    try:
        checkout = Path(__file__).parents[3]
        if (checkout / ".git").exists():
            describe = ["git", "describe", "--always", "--dirty", "--abbrev=40", "--exclude=*"]
            return (
                subprocess.run(describe, cwd=checkout, capture_output=True, text=True).stdout.strip() or None
            )
        origin = json.loads(metadata.distribution("dartlit").read_text("direct_url.json") or "{}")
    except (FileNotFoundError, metadata.PackageNotFoundError):
        return None
    commit: str | None = origin.get("vcs_info", {}).get("commit_id")
    return commit
