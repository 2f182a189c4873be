"""Asks the package index whether the light install has all its wheels, on each system that it is for."""

import subprocess
import sys
import tomllib
from pathlib import Path
from tempfile import TemporaryDirectory

# pip takes only the manylinux tags that are named, and any macOS up to the one that is.
SYSTEMS = {
    "Raspberry Pi OS 12, 64-bit": [f"manylinux_2_{minor}_aarch64" for minor in range(17, 37)]
    + ["manylinux2014_aarch64"],
    "macOS 14 on Apple silicon": ["macosx_14_0_arm64"],
    "Windows on x86-64": ["win_amd64"],
}
PYTHONS = ("3.11", "3.13")


def main() -> int:
    project = tomllib.loads((Path(__file__).parents[1] / "light/pyproject.toml").read_text("utf-8"))[
        "project"
    ]
    failures = 0
    for system, platforms in SYSTEMS.items():
        for python in PYTHONS:
            with TemporaryDirectory() as target:
                command = [sys.executable, "-m", "pip", "install", "--dry-run", "--only-binary=:all:"]
                command += [f"--target={target}", f"--python-version={python}"]
                command += [*(f"--platform={platform}" for platform in platforms), *project["dependencies"]]
                done = subprocess.run(command, capture_output=True, text=True)
            failures += bool(done.returncode)
            verdict = (done.stderr if done.returncode else done.stdout).strip().splitlines()[-1]
            print(f"{system}, Python {python}: {verdict}", flush=True)
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
