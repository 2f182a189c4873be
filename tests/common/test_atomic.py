import resource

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
