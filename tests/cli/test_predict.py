import json
import os
import subprocess

import av
import numpy as np
import pytest
from PIL import Image

from dartlit.data.synthetic.scene import draw_row
from dartlit.domain.board import STANDARD_BOARD
from tests.running import SAMPLE_MODEL, dartlit, run_module
from tests.scenes import CLEAR_ROW, clutter
from tests.videos import write_video

PICTURE = draw_row(CLEAR_ROW, 512, 0, STANDARD_BOARD)


@pytest.fixture(autouse=True)
def photos(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Image.fromarray(PICTURE).save("board.png")
    Image.fromarray(PICTURE).save("board.jpg")
    Image.fromarray(clutter(300, 200)).save("wall.jpg")
    (tmp_path / "cut.jpg").write_bytes((tmp_path / "board.jpg").read_bytes()[:9000])
    (tmp_path / "empty").mkdir()


def predict(*arguments):
    return dartlit("predict", "--model", SAMPLE_MODEL, *arguments)


def test_bad_files_are_named_and_the_rest_go_on(capsys):
    paths = ["cut.jpg", "./board.png", "absent.jpg", "empty", "wall.jpg"]
    assert predict(*paths, "--json") == 1
    records = [json.loads(line) for line in capsys.readouterr().out.splitlines()]
    assert [record["image"] for record in records] == paths
    assert [record["status"] for record in records] == ["error", "ok", "error", "error", "no_board"]
    assert "truncated" in records[0]["error"]
    assert (records[0]["total"], records[0]["calibration"], records[0]["darts"]) == (None, None, [])


def test_the_table(capsys):
    assert predict("board.png", "wall.jpg") == 0
    header, board, wall = (line.split() for line in capsys.readouterr().out.splitlines())
    assert (header, board[:2], wall) == (
        ["image", "total", "darts"],
        ["board.png", "23"],
        ["wall.jpg", "-", "no", "board"],
    )


def test_overlays_overwrite_no_input_and_not_each_other(tmp_path):
    before = (tmp_path / "board.jpg").read_bytes()
    assert predict("board.png", "board.jpg", "--overlay", ".") == 0
    assert (tmp_path / "board.jpg").read_bytes() == before
    assert sorted(path.name for path in tmp_path.glob("board?*.jpg")) == [
        "board.scored-2.jpg",
        "board.scored.jpg",
    ]
    assert (np.abs(np.asarray(Image.open("board.scored.jpg")) - PICTURE.astype(int)) > 100).sum() > 5000


def test_overlays_replace_their_own_and_go_round_anothers(tmp_path):
    Image.fromarray(PICTURE).save("wall.scored.jpg", quality=92)
    theirs = (tmp_path / "wall.scored.jpg").read_bytes()
    for _ in range(2):
        assert predict("wall.jpg", "--overlay", ".") == 0
    assert (tmp_path / "wall.scored.jpg").read_bytes() == theirs
    assert {path.name for path in tmp_path.glob("wall.s*")} == {"wall.scored.jpg", "wall.scored-2.jpg"}


def test_a_name_that_the_terminal_cannot_show(tmp_path):
    (tmp_path / "board.png").rename("día.png")
    ascii_only = {**os.environ, "PYTHONIOENCODING": "ascii"}
    done = run_module("dartlit", "predict", "--model", SAMPLE_MODEL, "día.png", env=ascii_only)
    assert (done.returncode, done.stdout.splitlines()[1].split()[:2]) == (0, [r"d\xeda.png", "23"])


def test_video(tmp_path, capsys):
    pictures = [PICTURE, PICTURE, clutter(512, 512)]
    frames = [av.VideoFrame.from_ndarray(picture, "rgb24").reformat(format="yuv420p") for picture in pictures]
    write_video(tmp_path / "GAME.MOV", frames)
    assert predict("GAME.MOV", "--json", "--every", 2) == 0
    records = [json.loads(line) for line in capsys.readouterr().out.splitlines()]
    seen = [(record["image"], record["frame"], record["time"], record["total"]) for record in records]
    assert seen == [("GAME.MOV", 0, 0, 23), ("GAME.MOV", 2, pytest.approx(0.2), None)]


@pytest.mark.parametrize("name", ["a.onnx", "a.param", "a.safetensors"])
def test_a_file_that_is_no_model(tmp_path, capsys, name):
    for path in (tmp_path / name, tmp_path / "a.bin"):
        path.write_text("not a model")
    assert dartlit("predict", "--model", name, "board.png") == 1
    assert capsys.readouterr().err.startswith("error: a.")


def test_a_photo_that_a_shell_pipes_in(capsys):
    with subprocess.Popen(["cat", "board.png"], stdout=subprocess.PIPE) as writer:
        assert predict(f"/dev/fd/{writer.stdout.fileno()}", "--json") == 0
    assert json.loads(capsys.readouterr().out)["total"] == 23
