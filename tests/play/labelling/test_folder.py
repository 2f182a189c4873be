import json

import pytest
from PIL import Image

from dartlit.errors import DartlitError
from dartlit.inference.detector import Detector
from dartlit.models.starter import STARTER
from dartlit.play.labelling.folder import Labelling, Marks

CORNERS = [[0.45, 0.1], [0.55, 0.9], [0.1, 0.55], [0.9, 0.45]]


@pytest.fixture(scope="module")
def model():
    return Detector.load(STARTER)


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "día 1").mkdir()
    for name in "a.png", "día 1/b.png":
        Image.new("RGB", (64, 64)).save(tmp_path / name)
    return tmp_path


def test_other_rows_and_keys_stay_and_undo_restores_them(folder, model):
    rows = {
        "0": {"img_folder": "gone", "img_name": "z.jpg", "xy": CORNERS},
        "7": {"img_folder": "día 1", "img_name": "b.png", "xy": CORNERS, "split": "val", "mine": [1]},
    }
    (file := folder / "labels.json").write_text(json.dumps(rows), "utf-8-sig")
    labelling = Labelling(folder, model)
    assert (labelling.labelled(), labelling.marks(0)["xy"], labelling.marks(1)["xy"]) == (
        [False, True],
        [],
        CORNERS,
    )
    labelling.save(0, Marks(xy=[]))
    labelling.save(1, Marks(xy=[*CORNERS, [0.5, 0.4]]))
    saved = json.loads(file.read_bytes())
    assert (saved["0"], saved["1"]["labelled_by"]) == (rows["0"], "model-labelled, accepted in dartlit label")
    assert saved["7"] == rows["7"] | {"xy": [*CORNERS, [0.5, 0.4]], "labelled_by": "edited in dartlit label"}
    assert (labelling.undo(), labelling.undo(), json.loads(file.read_bytes())) == (1, 0, rows)


def test_points_that_make_no_board_are_not_saved(folder, model):
    with pytest.raises(DartlitError):
        Labelling(folder, model).save(0, Marks(xy=[[0.5, 0.5]] * 4))
    assert not (folder / "labels.json").exists()


@pytest.mark.parametrize("text", ["{", '{"0": {"img_name": "a.png"}}', '"mine"'])
def test_a_file_that_cannot_be_read_is_not_overwritten(folder, model, text):
    (folder / "labels.json").write_text(text)
    with pytest.raises(DartlitError, match=r"labels\.json"):
        Labelling(folder, model)
