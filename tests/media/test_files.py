import json
import os

import numpy as np

from dartlit.media.encode import encode_image
from dartlit.media.files import media_in
from tests.other_tools import put_photos
from tests.running import SAMPLE_MODEL, dartlit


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
