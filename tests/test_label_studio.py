"""The launcher, around a stand-in: `scripts/label_studio_round_trip.py` runs the real Label Studio."""

import os
import signal
import subprocess

import pytest

from tests.playing import until
from tests.running import ROOT, module_command

NEVER_ANSWERS = """#!/usr/bin/env python3
import os, pathlib, socket, sys, time
connection = socket.create_server(("127.0.0.1", int(sys.argv[-1]))).accept()
pathlib.Path(os.environ["LABEL_STUDIO_BASE_DATA_DIR"], "pid").write_text(str(os.getpid()))
time.sleep(60)
"""


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_stopping_the_launcher_stops_the_server(tmp_path, number):
    environment, pid = tmp_path / ".cache/dartlit/label-studio", tmp_path / "label-studio" / "pid"
    (environment / "bin").mkdir(parents=True)
    (environment / ".installed").touch()
    (environment / "bin" / "label-studio").write_text(NEVER_ANSWERS)
    (environment / "bin" / "label-studio").chmod(0o755)
    (tmp_path / "tasks.json").write_text("[]")

    command = module_command("dartlit.label_studio", tmp_path)
    with subprocess.Popen(command, cwd=ROOT, env=os.environ | {"HOME": str(tmp_path)}) as launcher:
        until(lambda: pid.exists() and pid.read_text())
        launcher.send_signal(number)
        assert launcher.wait(timeout=30) == 0

    with pytest.raises(ProcessLookupError):
        os.kill(int(pid.read_text()), 0)
