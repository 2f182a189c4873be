import json
import os
from pathlib import Path

import av
import numpy as np
import pytest
from PIL import Image

from dartlit.inference.pipeline import Scored, score_path
from dartlit.media.encode import encode_image
from dartlit.media.files import holds_video, is_video, media_in
from tests.other_tools import put_photos
from tests.running import SAMPLE_MODEL, dartlit
from tests.videos import write_video


def names_in(folder):
    return [path.relative_to(folder).as_posix() for path in media_in(folder)]


def notes_of(folder, capsys):
    status = dartlit("predict", folder, "--model", SAMPLE_MODEL, "--json")
    out, err = capsys.readouterr()
    return status, [json.loads(line) for line in out.splitlines()], err


def test_links_are_followed_and_loops_are_not(tmp_path, capsys):
    put_photos(tmp_path / "photos/z", ["img10.jpg", "img2.jpg", "._img2.jpg"])
    put_photos(tmp_path / "drive", ["a.jpg"])
    put_photos(tmp_path / "unrelated", ["b.jpg"])
    links = {"photos/day": "../drive", "photos/again": "z", "photos/z/up": "../..", "drive/back": "../photos"}
    for link, target in links.items():
        (tmp_path / link).symlink_to(target)
    assert names_in(tmp_path / "photos") == ["day/a.jpg", "z/img2.jpg", "z/img10.jpg"]
    assert "links to a folder that is read already" in notes_of(tmp_path / "photos", capsys)[2]


def test_a_folder_that_cannot_be_read_is_an_error_and_stops_nothing(tmp_path, monkeypatch, capsys):
    for name in ("locked", "open"):
        put_photos(tmp_path / name, ["a.jpg"])
    (tmp_path / "unmounted").symlink_to("nowhere")

    # No mode keeps root out.
    def scandir(path, real=os.scandir):
        if str(path).endswith("locked"):
            raise PermissionError(13, "Permission denied")
        return real(path)

    monkeypatch.setattr(os, "scandir", scandir)
    status, records, _ = notes_of(tmp_path, capsys)
    assert (status, [own.get("error") for own in records]) == (
        1,
        ["Permission denied", None, "No such file or directory"],
    )


def test_pipes_and_our_own_pictures_are_not_photos(tmp_path, capsys):
    put_photos(tmp_path, ["a.jpg", "a.scored.jpg", "a.scored-2.jpg"])
    put_photos(tmp_path / "tasks/previews", ["mine.jpg"])
    (tmp_path / "tasks/previews/a.jpg.jpg").write_bytes(encode_image(np.zeros((8, 8, 3), np.uint8)))
    os.mkfifo(tmp_path / "pipe.jpg")
    assert names_in(tmp_path) == ["a.jpg", "tasks/previews/mine.jpg"]
    notes = notes_of(tmp_path, capsys)[2]
    assert all(words in notes for words in ("pipe.jpg", "that dartlit drew", "and 2 more"))


@pytest.mark.parametrize("name", ["a.flv", "a.m2ts", "a.mp4.part", "a"])
def test_a_video_is_known_by_its_suffix_or_else_by_its_content(tmp_path, monkeypatch, name):
    frames = [av.VideoFrame(64, 48, "yuv420p")] * 2
    write_video(tmp_path / (name if is_video(Path(name)) else "a.mp4"), frames).rename(tmp_path / name)
    monkeypatch.setattr("dartlit.inference.pipeline.score_image", lambda *_: Scored({}))
    assert [scored.record["frame"] for scored in score_path(None, str(tmp_path / name))] == [0, 1]


def test_an_image_or_a_text_with_another_suffix_is_no_video(tmp_path):
    Image.new("RGB", (8, 8)).save(tmp_path / "upload.tmp", "JPEG")
    (tmp_path / "notes.txt").write_text("Buy flights.\n" * 200)
    assert [holds_video(tmp_path / name) for name in ("upload.tmp", "notes.txt", "absent")] == [False] * 3
