import json
from dataclasses import replace
from unittest import mock

import cv2
import numpy as np
import pytest
from PIL import Image

from dartlit import DartlitError, Scorer, score_darts
from dartlit.data.synthetic.scene import draw_row
from dartlit.domain.board import STANDARD_BOARD
from dartlit.domain.detections import Detections
from dartlit.domain.framing import WHOLE, ring_box
from dartlit.domain.orientation import Turn
from dartlit.domain.selection import Prediction
from dartlit.inference import orient as orienting
from dartlit.inference.detector import Detector
from dartlit.inference.see import see
from dartlit.media.photo import Photo
from dartlit.models.numerals.reader import Reading
from dartlit.models.point import Point
from tests.running import SAMPLE_MODEL, dartlit, manifest_of
from tests.scenes import CLEAR_ROW, clutter, paste, turned, without_numerals

SIDE = 512
PICTURE = draw_row(CLEAR_ROW, SIDE, 0, STANDARD_BOARD)
BARE = without_numerals(PICTURE, CLEAR_ROW.calibration_xy)
SEGMENTS = sorted(score.segment for score in score_darts(CLEAR_ROW.calibration, CLEAR_ROW.tips))


@pytest.fixture(scope="module")
def scorer():
    """A `tiny` of the first release, which knows only upright boards."""
    return Scorer.load(SAMPLE_MODEL)


def assert_board(record, calibration_px, warnings=()):
    assert record["warnings"] == list(warnings)
    np.testing.assert_allclose(record["calibration"], calibration_px, atol=6)
    # The sample model is weak, and invents the odd dart.
    assert {dart["segment"] for dart in record["darts"]} >= set(SEGMENTS)


@pytest.mark.parametrize(
    ("degrees", "mirrored"), [(0, False), (20, False), (90, False), (180, False), (0, True), (233, True)]
)
def test_a_turned_board_scores_as_an_upright_one(scorer, degrees, mirrored):
    picture, calibration = turned(PICTURE, CLEAR_ROW.calibration, degrees, mirrored)
    assert_board(scorer.score(picture), calibration * SIDE)
    # As validation and `evaluate` ask.
    seen = see(Detector.load(SAMPLE_MODEL), Photo(picture), cropped=True).prediction
    np.testing.assert_allclose(seen.calibration, calibration, atol=6 / SIDE)


def test_a_turned_board_in_a_wide_photo(scorer):
    picture, calibration = turned(PICTURE, CLEAR_ROW.calibration, 126)
    record = scorer.score(paste(clutter(1400, 800), picture, (700, 100)))
    np.testing.assert_allclose(record["calibration"], calibration * SIDE + (700, 100), atol=6)


def test_the_ring_is_read_beyond_the_nets_crop():
    """The stand-in for a net was trained on crops that end at the double ring, and always sees the same."""
    picture, calibration = turned(PICTURE, CLEAR_ROW.calibration, 72)
    wide = paste(np.zeros((SIDE, 2 * SIDE, 3), np.uint8), picture, (0, 0))
    fitted = Turn(-4).of(calibration) * (0.5, 1)
    window = ring_box(fitted)
    model = Detector(manifest_of(Point(), SIDE, framing=WHOLE), Point(), run=None)
    model.detect = lambda *_: Detections((fitted - window.corner) / window.size, np.ones(4), np.arange(1, 5))
    with mock.patch("dartlit.inference.locate.propose_rings", return_value=[window]):
        record = Scorer(model).score(wide)
    assert record["warnings"] == []
    np.testing.assert_allclose(record["calibration"], calibration * SIDE, atol=1)


def test_without_numerals_the_board_is_as_the_model_says(scorer):
    assert_board(scorer.score(BARE), CLEAR_ROW.calibration_xy * SIDE, ["numerals_unread"])


@pytest.mark.parametrize(
    ("reading", "turn", "warnings"),
    [
        (Reading(Turn(4), 6.0), Turn(), ("numerals_unread",)),
        (Reading(Turn(0, mirrored=True), 6.0), Turn(), ("numerals_unread",)),
        (Reading(Turn(), 6.0), Turn(), ()),
        (Reading(Turn(), 1.0), Turn(), ("numerals_unread",)),
        (Reading(Turn(4), 20.0), Turn(4), ()),
    ],
)
def test_a_weak_reading_never_overrules_the_model(monkeypatch, reading, turn, warnings):
    monkeypatch.setattr(orienting, "read_numerals", lambda *_: reading)
    seen = orienting.orient(Prediction(CLEAR_ROW.calibration_xy, np.empty((0, 2)), np.empty(0)), PICTURE)
    assert seen.warnings == warnings
    np.testing.assert_array_equal(seen.calibration, turn.of(CLEAR_ROW.calibration_xy))


def test_twenty_is_in_the_pixels_of_the_photo(tmp_path, capsys):
    picture, calibration = turned(BARE, CLEAR_ROW.calibration, 36)
    # Twice as wide, which takes the 20 from 39° to 58°.
    Image.fromarray(cv2.resize(picture, (2 * SIDE, SIDE))).save(tmp_path / "a.png")
    assert dartlit("predict", "--model", SAMPLE_MODEL, tmp_path / "a.png", "--twenty", 58, "--json") == 0
    assert_board(json.loads(capsys.readouterr().out), calibration * (2 * SIDE, SIDE))
    assert dartlit("predict", "--model", SAMPLE_MODEL, tmp_path / "a.png") == 0
    assert capsys.readouterr().out.endswith("[numerals_unread]\n")


@pytest.mark.parametrize("model", ["starter", SAMPLE_MODEL], ids=["point", "tiny"])
def test_a_board_that_is_seen_to_be_turned_gets_no_score_without_numerals(tmp_path, capsys, model):
    picture, calibration = turned(BARE, CLEAR_ROW.calibration, 90)
    Image.fromarray(picture).save(photo := tmp_path / "a.png")
    assert dartlit("predict", "--model", model, photo, "--json", "--overlay", tmp_path) == 1
    record = json.loads(capsys.readouterr().out)
    assert (record["status"], record["total"], record["darts"]) == ("error", None, [])
    assert "--twenty" in record["error"]
    assert_board(Scorer.load(model, twenty=93).score(photo), calibration * SIDE)


def test_real_upright_photos_whose_ring_is_cut_off_still_score(real_data):
    scorer = Scorer.load()
    assert {scorer.score(file)["status"] for file in sorted(real_data.glob("field/single/*.jpg"))[::9]} == {
        "ok"
    }


def test_twenty_leaves_the_mirror_to_the_numerals():
    picture, calibration = turned(PICTURE, CLEAR_ROW.calibration, 108, mirrored=True)
    assert_board(Scorer.load(SAMPLE_MODEL, twenty=-260).score(picture), calibration * SIDE)


def test_twenty_is_obeyed_against_the_numerals_with_a_warning():
    record = Scorer.load(SAMPLE_MODEL, twenty=180).score(PICTURE)
    assert record["warnings"] == ["numerals_disagree"]
    np.testing.assert_allclose(record["calibration"], CLEAR_ROW.calibration_xy[[1, 0, 3, 2]] * SIDE, atol=6)


def test_twenty_must_be_a_number():
    with pytest.raises(DartlitError, match="number of degrees, got nan"):
        Scorer.load(SAMPLE_MODEL, twenty=float("nan"))


def test_a_second_board_is_warned_of(scorer):
    one = paste(clutter(1400, 800), PICTURE, (60, 100))
    assert scorer.score(one)["warnings"] == []
    record = scorer.score(paste(one, PICTURE, (800, 200)))
    corner = (60, 100) if record["calibration"][0][0] < 700 else (800, 200)
    assert_board(record, CLEAR_ROW.calibration_xy * SIDE + corner, ["second_board"])


def test_more_darts_than_are_scored_are_warned_of():
    model = Detector.load(SAMPLE_MODEL)
    selection = replace(model.manifest.selection, max_darts=1)
    model.manifest = model.manifest.model_copy(update={"selection": selection})
    record = Scorer(model).score(PICTURE)
    assert (len(record["darts"]), record["warnings"]) == (1, ["more_darts"])
