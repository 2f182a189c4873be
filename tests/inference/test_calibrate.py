import json

import cv2
import numpy as np
import pytest
from PIL import Image

from dartlit import Board, Follower, Scorer
from dartlit.data.synthetic.film.camera import FilmCamera
from dartlit.data.synthetic.film.script import Script
from dartlit.domain.board import NAMED_BOARDS, polar_to_board
from dartlit.domain.homography import project
from dartlit.domain.projection import Lens, Projection
from dartlit.inference.calibrate import calibrate
from dartlit.media.files import media_in
from tests.games import darts, film_camera, words
from tests.running import dartlit
from tests.scenes import CLEAR_ROW, clutter, through_lens

# As on a large soft-tip board, scaled to a double ring of 170 mm.
WIDE_RINGS = Board(7, 19, 90.5, 107, 153, 170)


@pytest.fixture(scope="module")
def scorer():
    return Scorer.load()


@pytest.fixture(scope="module")
def wide_rings():
    """Its darts are a T20 and a D6, which a regulation board would call singles."""
    script = Script(1, 30, WIDE_RINGS)
    script.tips_mm = polar_to_board(np.array([[94, 156.5, 135]]), [0, 90, 198])
    return FilmCamera(script, 0, 640, WIDE_RINGS)


@pytest.mark.parametrize(("distortion", "beside"), [(0.15, 0), (0.3, 0), (0.2, 400)])
def test_a_wide_lens_does_not_move_the_darts(scorer, distortion, beside):
    picture = np.pad(film_camera().shoot(darts(0, 1, 2)), ((0, 0), (beside, 0), (0, 0)), mode="edge")
    plain, bent = scorer.score(picture), scorer.score(through_lens(picture, distortion))
    assert "lens" not in plain
    assert bent["lens"] == pytest.approx(distortion, rel=0.35)
    size, true_mm = picture.shape[1::-1], polar_to_board([[50], [102], [165]], np.arange(0, 360, 30))
    true_px = project(film_camera()._view.board_to_px, true_mm) + np.array([0.5 + beside, 0.5])
    fitted = Projection(np.array(bent["calibration"]) / size, lens=Lens.of(size, bent["lens"]))
    assert fitted.to_board(Lens.of(size, distortion).bend(true_px / size)) == pytest.approx(true_mm, abs=0.8)
    tips = np.array([dart["xy"] for dart in bent["darts"]]) / size
    assert fitted.to_board(tips) == pytest.approx(np.array([d["board_mm"] for d in bent["darts"]]), abs=0.05)


def test_a_followed_camera_keeps_its_lens(scorer):
    follower, moments = Follower(scorer), [darts(), darts(0), darts(0, 1), darts(), darts(1)]
    pictures = [through_lens(film_camera().shoot(moment), 0.4) for moment in moments]
    board, *_, throw = [event for picture in pictures for event in follower.feed(picture, time=None)]
    assert board["lens"] == pytest.approx(0.4, rel=0.25)
    assert throw["board_mm"] == pytest.approx([70, 0], abs=2.5)


def test_other_rings_are_measured(scorer, wide_rings):
    record = scorer.score(wide_rings.shoot(darts(0, 1)))
    assert record["rings_mm"] == pytest.approx(WIDE_RINGS.radii_mm, abs=1.5)
    assert sorted(dart["segment"] for dart in record["darts"]) == ["D6", "T20"]
    follower = Follower(scorer)
    moments = darts(), darts(0), darts(0, 1)
    events = [event for moment in moments for event in follower.feed(wide_rings.shoot(moment), time=None)]
    assert (words(events), "rings_mm" in events[0]) == (["T20", "D6"], True)


@pytest.mark.parametrize(
    ("name", "total"), [("regulation", 26), ("7,19,90.5,107,153,170", 72), ("14,38,181,214,306,340", 72)]
)
def test_a_named_board_is_not_measured(wide_rings, tmp_path, capsys, name, total):
    Image.fromarray(wide_rings.shoot(darts(0, 1))).save(tmp_path / "a.png")
    assert dartlit("predict", tmp_path, "--board", name, "--json") == 0
    assert json.loads(capsys.readouterr().out)["total"] == total
    assert dartlit("follow", tmp_path, "--board", name) == 0
    assert capsys.readouterr().out.endswith(f"total {total}\n")


@pytest.mark.parametrize("name", ["steel", "1,2,3", "6,5,4,3,2,1", "1,2,3,4,5,nan"])
def test_a_board_that_is_none_is_refused(name, capsys):
    assert dartlit("predict", "a.png", "--board", name) == 2
    assert "regulation, soft, or the six radii" in capsys.readouterr().err


@pytest.mark.parametrize("picture", [clutter(400, 400), np.zeros((400, 400, 3), np.uint8)])
def test_a_picture_that_shows_no_wires_changes_nothing(picture):
    found = Projection(CLEAR_ROW.calibration_xy, lens=Lens.of((400, 400)))
    assert calibrate(picture, found, measure_rings=True) is found


def test_real_bristle_boards_keep_their_rings_and_others_do_not(scorer, real_data):
    def measured(folder, grey=False):
        photos = [cv2.imread(str(photo), int(not grey)) for photo in media_in(real_data / folder)[::11][:3]]
        return [scorer.score(photo if grey else photo[..., ::-1]).get("rings_mm") for photo in photos]

    for folder in ("photos/faceon", "photos/cabinet", "field/single", "field/rig/cam1", "field/evening/left"):
        assert measured(folder) + measured(folder, grey=True) == [None] * 6, folder
    assert all(measured("photos/toy"))
    assert measured("field/soft")[0] == pytest.approx(NAMED_BOARDS["soft"].radii_mm, abs=1)
