import shlex
import signal
from pathlib import Path

import pytest
from hydra.core.override_parser.overrides_parser import OverridesParser

from dartlit.play.labelling.next_steps import training_commands
from tests.games import darts, film
from tests.playing import serving


def test_a_video_gives_its_settled_pictures_and_ends_with_how_to_train(tmp_path):
    moments = [darts(), darts(0), darts(0, 1), darts(0, 1, hand=(0, 1.0)), darts()]
    with serving("label", film(tmp_path / "game.mp4", moments, rate=3)) as served:
        photos = served.get("photos")["photos"]
        assert [int(Path(photo["name"]).stem) // 3 for photo in photos] == [0, 1, 2]
        xy = served.get(f"points/{photos[2]['id']}")["xy"]
        assert (len(xy), served.ask(f"/api/tabs/a/points/{photos[2]['id']}", {"xy": xy})[0]) == (6, 200)
        served.process.send_signal(signal.SIGINT)
        said = served.process.communicate()[1]
    assert "1 of 3 photos are labelled" in said
    assert training_commands(tmp_path / "game-pictures")[0] in said


@pytest.mark.parametrize("folder", ["my_board/day-1", "2024", "día 1, (a=b)", 'Ann\'s "best"'])
def test_the_command_names_any_folder(folder):
    override = shlex.split(training_commands(Path(folder))[0])[4]
    assert OverridesParser.create().parse_override(override).value() == folder
