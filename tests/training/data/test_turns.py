import json
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from dartlit import Scorer
from dartlit.data.sample import Sample
from dartlit.data.synthetic.scene import draw_row
from dartlit.domain.board import STANDARD_BOARD
from dartlit.domain.orientation import Turn
from dartlit.training.data.turns import UsualTurn
from tests.running import dartlit, photos
from tests.scenes import CLEAR_ROW, turned, without_numerals


def row_at(turn):
    return replace(CLEAR_ROW, calibration=tuple(map(tuple, turn.of(CLEAR_ROW.calibration_xy))))


@pytest.mark.parametrize("usual", [Turn(), Turn(7), Turn(10, mirrored=True)])
def test_boards_that_look_alike_get_the_same_targets(usual):
    turn = UsualTurn([row_at(usual)])
    for more, mirrored in [(0, False), (0, True), (2, False), (12, True)]:
        sample = Sample.of(
            np.zeros((8, 8, 3), np.uint8), row_at(Turn(usual.sectors + more, mirrored)).keypoints
        )
        taught = turn(sample, np.random.default_rng(0)).keypoints.xy
        np.testing.assert_allclose(taught, row_at(Turn(usual.sectors)).keypoints.xy, atol=1e-9)


def test_a_model_tuned_on_a_turned_selfie_camera_needs_no_numerals(tmp_path):
    bare = without_numerals(draw_row(CLEAR_ROW, 640, 0, STANDARD_BOARD), CLEAR_ROW.calibration_xy)
    picture, points = turned(bare, CLEAR_ROW.keypoints.xy, 131, mirrored=True)
    rows = {}
    for split in ("train", "val"):
        (tmp_path / split).mkdir()
        Image.fromarray(picture).save(tmp_path / split / "a.png")
        rows[split] = {"img_folder": split, "img_name": "a.png", "xy": points.tolist(), "split": split}
    (tmp_path / "labels.json").write_text(json.dumps(rows))
    brief = [
        "data.epoch_images=3",
        "trainer.max_epochs=1",
        "trainer.accelerator=cpu",
        "data.trust_split=true",
    ]
    run = tmp_path / "run"
    assert dartlit("train", "experiment=finetune", *photos(tmp_path), *brief, f"hydra.run.dir={run}") == 0
    record = Scorer.load(run / "model.safetensors").score(picture)
    assert record["warnings"] == ["numerals_unread"]
    np.testing.assert_allclose(record["calibration"], points[:4] * 640, atol=4)
