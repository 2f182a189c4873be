"""Runs `yolo11n.py` in an environment that adds Ultralytics to this one, so that both have the same torch."""

import os
import subprocess
import sys
import sysconfig
from pathlib import Path

ENVIRONMENT = Path("runs/ultralytics")


def run_yolo(environment: Path, folder: Path, *arguments: object) -> None:
    """The first call installs it."""
    offline = {"YOLO_OFFLINE": "1", "YOLO_AUTOINSTALL": "false", "YOLO_CONFIG_DIR": str(folder.absolute())}
    command = [_python_of(environment.absolute()), Path(__file__).absolute().with_name("yolo11n.py")]
    subprocess.run(
        [*command, *map(str, arguments)], check=True, cwd=folder, env=os.environ | offline, stdout=sys.stderr
    )


def _python_of(environment: Path) -> Path:
    paths = sysconfig.get_paths("venv", {"base": str(environment)})
    python = Path(paths["scripts"], "python")
    if not (environment / ".installed").exists():
        subprocess.run([sys.executable, "-m", "venv", environment], check=True)
        Path(paths["purelib"], "dartlit.pth").write_text(sysconfig.get_path("purelib"))
        # Without its dependencies, which would bring an OpenCV that needs a display.
        needs = ["--no-warn-conflicts", "matplotlib", "polars", "psutil", "requests", "scipy"]
        for packages in (["--no-deps", "ultralytics>=8.4,<8.5"], needs):
            subprocess.run([python, "-m", "pip", "install", "--quiet", *packages], check=True)
        (environment / ".installed").touch()
    return python
