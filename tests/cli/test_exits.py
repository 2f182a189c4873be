import logging
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from dartlit.cli.exits import run_command
from dartlit.errors import DartlitError
from tests.running import dartlit, module_command

NAME = "a\x1b]0;title\x07\x9b2J\r\u202e\udce9é.jpg"
SHOWN = r"a\x1b]0;title\x07\x9b2J\r\u202e\xe9é.jpg"


def test_no_escape_code_reaches_the_terminal(capsys):
    def command():
        print(NAME)
        logging.getLogger("dartlit.any").warning("%s", NAME)
        raise DartlitError(NAME)

    assert run_command(command) == 1
    assert capsys.readouterr() == (f"{SHOWN}\n", f"{SHOWN}\nerror: {SHOWN}\n")
    assert dartlit("render", "--output", "out", NAME) == 2
    assert SHOWN in capsys.readouterr().err


def test_a_write_that_fails_in_a_thread_gets_one_line(tmp_path, capsys):
    writer = threading.Thread(target=(tmp_path / "absent/events").touch)
    run_command(lambda: (writer.start(), writer.join()))
    assert (
        capsys.readouterr().err == f"error: [Errno 2] No such file or directory: '{tmp_path}/absent/events'\n"
    )


def test_progress_bars_still_move(capsys):
    moves = ["\r 50%", "\n", "\x1b[A"]
    run_command(lambda: sum(map(sys.stderr.write, moves)))
    assert capsys.readouterr().err == "".join(moves)


@pytest.mark.parametrize("module", ["dartlit", "dartlit.train"])
def test_ctrl_c_during_the_first_import_of_a_library(module):
    script = f"""
import runpy, signal, sys
def press(event, details):
    if event == "import" and details[0] == "numpy":
        signal.raise_signal(signal.SIGINT)
sys.addaudithook(press)
sys.argv[1:] = ["predict", "a.jpg"]
runpy.run_module("{module}", run_name="__main__")
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (130, "")


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs Linux's /dev/full")
def test_standard_output_on_a_full_disk():
    with Path("/dev/full").open("w") as full:
        done = subprocess.run(module_command("dartlit", "--version"), stdout=full, stderr=subprocess.PIPE)
    assert (done.returncode, done.stderr) == (1, b"error: [Errno 28] No space left on device\n")
