import json
from concurrent.futures import ThreadPoolExecutor
from unittest import mock

import pytest
from PIL import Image

from dartlit.data.labels import shared_file
from dartlit.data.labels.json_file import read_labels
from dartlit.errors import DartlitError
from dartlit.models.starter import STARTER
from dartlit.play.labelling.folder import Edit, Labelling
from dartlit.play.refusals import RefusedError, UnconfirmedError
from tests.homes import load

CORNERS = [[0.45, 0.1], [0.55, 0.9], [0.1, 0.55], [0.9, 0.45]]


@pytest.fixture(scope="module")
def model():
    return load(STARTER)


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "día 1").mkdir()
    for name in "a.png", "día 1/b.png":
        Image.new("RGB", (64, 64)).save(tmp_path / name)
    return tmp_path


def save(labelling, photo, xy, tab="tab"):
    labelling.save(photo, Edit(xy=xy, revision=labelling.points(photo)["revision"]), tab)


def test_other_rows_and_keys_stay_and_undo_restores_them(folder, model):
    rows = {
        "0": {"img_folder": "gone", "img_name": "z.jpg", "xy": CORNERS},
        "7": {"img_folder": "día 1", "img_name": "b.png", "xy": CORNERS, "split": "val", "mine": [1]},
    }
    (file := folder / "labels.json").write_text(json.dumps(rows), "utf-8-sig")
    labelling = Labelling(folder, model)
    first, second = labelling.paths
    assert labelling.labelled() == {second}
    assert (labelling.points(first)["xy"], labelling.points(second)["xy"]) == ([], CORNERS)
    save(labelling, first, [])
    save(labelling, second, [*CORNERS, [0.5, 0.4]])
    saved = json.loads(file.read_bytes())
    assert (saved["0"], saved["1"]["labelled_by"]) == (rows["0"], "model-labelled, accepted in dartlit label")
    assert saved["7"] == rows["7"] | {"xy": [*CORNERS, [0.5, 0.4]], "labelled_by": "edited in dartlit label"}
    assert (labelling.undo("tab"), labelling.undo("tab"), json.loads(file.read_bytes())) == (
        second,
        first,
        rows,
    )


def test_a_photo_keeps_its_id_when_others_come_and_loses_it_when_it_is_replaced(folder, model):
    first, second = Labelling(folder, model).paths
    Image.new("RGB", (64, 64)).save(folder / "0.png")
    Image.new("RGB", (32, 32), "red").save(folder / "a.png")
    labelling = Labelling(folder, model)
    labelling.save(second, Edit(xy=CORNERS), "tab")
    with pytest.raises(RefusedError, match="moved or replaced"):
        labelling.save(first, Edit(xy=CORNERS), "tab")
    assert [row.path for row in read_labels(folder / "labels.json")[0]] == ["día 1/b.png"]


def test_a_tab_cannot_undo_or_overwrite_anothers_edit_unasked(folder, model):
    labelling = Labelling(folder, model)
    photo, _ = labelling.paths
    save(labelling, photo, CORNERS, "stale")
    seen = labelling.points(photo)["revision"]
    save(labelling, photo, theirs := [*CORNERS, [0.5, 0.4]])
    with pytest.raises(UnconfirmedError):
        labelling.save(photo, Edit(xy=CORNERS, revision=seen), "stale")
    with pytest.raises(RefusedError, match="changed elsewhere"):
        labelling.undo("stale")
    assert labelling.points(photo)["xy"] == theirs


def test_two_servers_on_one_folder_lose_no_save(tmp_path, model):
    for number in range(40):
        Image.new("RGB", (8, 8)).save(tmp_path / f"{number}.png")
    servers = [Labelling(tmp_path, model) for _ in range(2)]

    def save_half(half):
        for photo in list(servers[half].paths)[half::2]:
            servers[half].save(photo, Edit(xy=CORNERS, revision=0, confirmed=True), "tab")

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(save_half, range(2)))
    assert len(read_labels(tmp_path / "labels.json")[0]) == 40


def test_a_save_parses_only_its_own_row(folder, model):
    rows = {str(number): {"img_folder": "", "img_name": f"{number}.png", "xy": []} for number in range(9)}
    (folder / "labels.json").write_text(json.dumps(rows))
    labelling = Labelling(folder, model)
    with mock.patch.object(shared_file, "parse_rows", wraps=shared_file.parse_rows) as parsed:
        for photo in labelling.paths:
            save(labelling, photo, CORNERS)
    assert [len(call.args[0]) for call in parsed.call_args_list] == [1, 1]


def test_points_that_make_no_board_are_not_saved(folder, model):
    labelling = Labelling(folder, model)
    with pytest.raises(DartlitError, match="repeated"):
        save(labelling, next(iter(labelling.paths)), [[0.5, 0.5]] * 4)
    assert not (folder / "labels.json").exists()


@pytest.mark.parametrize("text", ["{", '{"0": {"img_name": "a.png"}}', '"mine"'])
def test_a_file_that_cannot_be_read_is_not_overwritten(folder, model, text):
    (folder / "labels.json").write_text(text)
    with pytest.raises(DartlitError, match=r"labels\.json"):
        Labelling(folder, model)
