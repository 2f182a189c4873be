"""The package as users install it: in a fresh environment, run from another folder."""

import json
import re
import subprocess
import sys
import sysconfig
import tomllib
import venv
from importlib import metadata
from pathlib import Path

import pytest
from packaging.requirements import Requirement

from tests.running import ROOT, SAMPLE_MODEL, SMALL_RUN, dartlit


def run(*command, cwd):
    done = subprocess.run(list(map(str, command)), cwd=cwd, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    run(sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", folder, cwd=ROOT)
    return next(folder.glob("*.whl"))


def environment_with(wheel, packages, folder):
    """Links the packages, and what they require, from this environment, so that nothing is downloaded."""
    venv.create(folder)
    site, tools = (Path(sysconfig.get_path(own, "venv", {"base": folder})) for own in ("purelib", "scripts"))
    run(
        sys.executable,
        "-m",
        "pip",
        "--python",
        tools / "python",
        "install",
        "--no-deps",
        "--no-index",
        wheel,
        cwd=folder,
    )
    wanted, seen = [(name, "") for name in packages], set()
    while wanted:
        name, extra = wanted.pop()
        if (name, extra) in seen:
            continue
        seen.add((name, extra))
        package = metadata.distribution(name)
        for top in {file.parts[0] for file in package.files} - {"..", "__pycache__"}:
            if not (site / top).exists():
                (site / top).symlink_to(package.locate_file(top))
        for need in map(Requirement, package.requires or []):
            if not need.marker or need.marker.evaluate({"extra": extra}):
                wanted += [(need.name, own) for own in ("", *need.extras)]
    return tools


def test_a_plain_install_trains(wheel, tmp_path):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    needs = [Requirement(need).name for need in project["dependencies"]]
    tools = environment_with(wheel, needs, tmp_path / "env")
    brief = ["data.train_images=4", "data.val_images=2", "data.epoch_images=4"]
    run(tools / "dartlit", "train", "experiment=quick", "model=ssd", *SMALL_RUN, *brief, cwd=tmp_path)
    assert len(list(tmp_path.glob("runs/*/model.safetensors"))) == 1


def test_the_documented_light_install_scores_without_torch(wheel, rendered, tmp_path):
    packages = re.search(r"^pip install (numpy .*)$", (ROOT / "docs/export.md").read_text(), re.MULTILINE)[
        1
    ].split()
    tools = environment_with(wheel, packages, tmp_path / "env")
    assert (
        run(tools / "python", "-c", "import importlib.util as u; print(u.find_spec('torch'))", cwd=tmp_path)
        == "None\n"
    )
    assert dartlit("export", SAMPLE_MODEL, "--output", tmp_path / "m.onnx") == 0
    photo = rendered / "val/000001.jpg"
    printed = run(
        tools / "dartlit", "predict", "--model", "m.onnx", photo, "--json", "--overlay", "out", cwd=tmp_path
    )
    assert json.loads(printed)["status"] == "ok"
    assert "PCS" in run(
        tools / "dartlit", "evaluate", "--model", "m.onnx", "--labels", rendered / "labels.json", cwd=tmp_path
    )
    refused = subprocess.run(
        [tools / "dartlit", "predict", "--model", SAMPLE_MODEL, photo], capture_output=True, text=True
    )
    assert (refused.returncode, "which is not installed" in refused.stderr) == (1, True)
