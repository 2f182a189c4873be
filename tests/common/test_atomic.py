import os
import resource
from pathlib import Path

import pytest

from dartlit.common.atomic import write_atomically
from dartlit.errors import DartlitError


def test_a_write_that_runs_out_of_room_leaves_the_previous_file(tmp_path):
    path = tmp_path / "last.ckpt"
    write_atomically(path, b"previous")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1000, limits[1]))
    try:
        with pytest.raises(DartlitError, match=r"cannot write .*last\.ckpt"):
            write_atomically(path, bytes(5000))
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert list(tmp_path.iterdir()) == [path]
    assert path.read_bytes() == b"previous"


def test_a_link_is_written_through_and_permissions_stay(tmp_path):
    target, link = tmp_path / "site" / ("n" * 255), tmp_path / "link"
    link.symlink_to(target)
    write_atomically(link, b"first")
    target.chmod(0o600)
    write_atomically(link, b"second")
    assert (link.is_symlink(), target.read_bytes(), target.stat().st_mode & 0o777) == (True, b"second", 0o600)


def test_a_pipe_is_written_to():
    reader, writer = os.pipe()
    write_atomically(Path(f"/dev/fd/{writer}"), b"rows")
    os.close(writer)
    with os.fdopen(reader, "rb") as pipe:
        assert pipe.read() == b"rows"


def test_a_file_that_windows_holds_open(tmp_path, monkeypatch):
    path, replace, refusals = tmp_path / "a.csv", Path.replace, [2]

    def as_on_windows(source, target):
        refusals[0] -= 1
        if refusals[0] < 0:
            return replace(source, target)
        error = PermissionError(13, "Access is denied")
        error.winerror = 5
        raise error

    monkeypatch.setattr(Path, "replace", as_on_windows)
    monkeypatch.setattr("time.sleep", lambda seconds: None)
    write_atomically(path, b"after a moment")
    refusals[0] = 100
    with pytest.raises(DartlitError, match="open in another program"):
        write_atomically(path, b"never")
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"after a moment"]
