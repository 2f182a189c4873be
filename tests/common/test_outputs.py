import os
from pathlib import Path

import pytest

from dartlit.common.outputs import Outputs, never
from dartlit.errors import DartlitError, UsageError


@pytest.mark.parametrize("link", [Path.symlink_to, Path.hardlink_to])
def test_an_input_is_kept_under_any_name_even_if_we_wrote_it(tmp_path, link):
    (tmp_path / "input").write_text("ours")
    link(tmp_path / "other", tmp_path / "input")
    with pytest.raises(UsageError, match="would overwrite"):
        Outputs([tmp_path / "input", None]).claim(tmp_path / "other", lambda path: True)


def test_what_holds_nothing_may_be_written_once(tmp_path):
    (tmp_path / "empty").touch()
    outputs = Outputs()
    for path in (tmp_path / "new", tmp_path / "empty"):
        assert outputs.claim(path, never) == path
        with pytest.raises(UsageError):
            outputs.claim(path, never)
    assert outputs.claim(Path(os.devnull), never) == outputs.claim(Path(os.devnull), never)
    with pytest.raises(DartlitError, match="is a folder"):
        outputs.claim(tmp_path, never)
