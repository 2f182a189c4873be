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

from dartlit import __version__
from tests.games import darts, film
from tests.playing import serving, until
from tests.running import ROOT, SAMPLE_MODEL, SMALL_RUN, dartlit


def run(*command, cwd):
    done = subprocess.run(list(map(str, command)), cwd=cwd, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stderr
    return done.stdout


def build(project, folder):
    run(sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", folder, cwd=project)
    return next(folder.glob("*.whl"))


def project_in(folder):
    return tomllib.loads((folder / "pyproject.toml").read_text("utf-8"))["project"]


def needs_of(folder):
    return [Requirement(need).name for need in project_in(folder)["dependencies"]]


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    return build(ROOT, tmp_path_factory.mktemp("wheel"))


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
    tools = environment_with(wheel, needs_of(ROOT), tmp_path / "env")
    assert run(tools / "dartlit", "--version", cwd=tmp_path) == f"{__version__}\n"
    assert f"## {__version__}\n" in (ROOT / "CHANGELOG.md").read_text("utf-8")
    assert "prelabel" in run(tools / "python", "-m", "dartlit.label_studio", "--help", cwd=tmp_path)
    brief = ["data.train_images=4", "data.val_images=2", "data.epoch_images=4"]
    run(tools / "dartlit", "train", "experiment=quick", "model=ssd", *SMALL_RUN, *brief, cwd=tmp_path)
    assert len(list(tmp_path.glob("runs/*/model.safetensors"))) == 1


def test_the_light_install_plays_without_torch(tmp_path):
    assert set(needs_of(ROOT / "light")) < set(needs_of(ROOT))
    tools = environment_with(build(ROOT / "light", tmp_path), needs_of(ROOT / "light"), tmp_path / "env")
    assert run(tools / "dartlit", "--version", cwd=tmp_path) == f"{__version__}+light\n"
    video = film(tmp_path / "a.mp4", [darts(), darts(0)])
    with serving("play", video, "--home", "home", python=tools / "python", cwd=tmp_path) as served:
        assert until(lambda: served.get("state")["game"])["players"][0]["score"] == 20
        assert "full install" in served.get("state")["learning"]["why_not"]
        assert served.ask("/page/play/main.js")[0] == 200
    for command in [tools / "dartlit", "train"], [tools / "python", "-m", "dartlit.train"]:
        refused = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path)
        assert (refused.returncode, "run `pip install .`" in refused.stderr) == (1, True)


def test_the_fewest_documented_packages_score_without_torch(wheel, rendered, tmp_path):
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
