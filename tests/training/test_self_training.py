import json

import numpy as np
import pytest

from dartlit.data.labels.json_file import read_labels, write_labels
from dartlit.data.labels.rows import Row
from dartlit.data.sample import DartState, Sample
from dartlit.inference.detector import Detector
from dartlit.media.encode import encode_image
from dartlit.models.starter import STARTER
from dartlit.play.labelling.folder import Labelling
from dartlit.training.data.real_pairs import RealPairs
from tests.games import darts, film, rendered_visits
from tests.running import SMALL_RUN, dartlit, scalars

BRIEF = ["trainer.max_epochs=1", "data.epoch_images=3", "data.patches=2", "data.val_images=1"]


def rows_of_a_visit(folder):
    rows, visit = [], rendered_visits(0)[6]
    for count, (_, crop) in enumerate(visit, 1):
        tips = crop.projection.to_image(np.array([place for place, _ in visit[:count]]))
        points = (tuple(map(tuple, xy.round(5).tolist())) for xy in (crop.projection.calibration, tips))
        rows.append(Row(str(count), "a/day", f"{count}.jpg", *points))
        (folder / "a/day").mkdir(parents=True, exist_ok=True)
        (folder / rows[-1].path).write_bytes(encode_image(crop.image))
    return rows


def test_it_labels_photos_and_videos_keeps_a_persons_row_and_label_opens_the_rest_first(tmp_path):
    root = tmp_path / "board"
    persons, *_ = rows_of_a_visit(root)
    write_labels(root / "labels.json", [persons])
    film(root / "game.mp4", [darts(), darts(0)])
    run = f"hydra.run.dir={tmp_path / 'run'}"
    assert dartlit("train", "experiment=self_train", f"data.root={root}", *BRIEF, run) == 0
    rows, bad = read_labels(root / "labels.json")
    taught = [row for row in rows if row.is_model_labelled]
    assert (bad, [row for row in rows if row not in taught]) == ([], [persons])
    assert sorted(len(row.tips) for row in taught) == [0, 1, 2, 3]
    assert json.loads((tmp_path / "run/progress.json").read_bytes()) == {"stage": "training", "done": 1}
    labelling = Labelling(root, Detector.load(STARTER))
    order = list(labelling.paths.values())
    certainties = {row.path: row.certainty for row in taught}
    assert [certainties.get(path) for path in order] == [*sorted(certainties.values()), None]
    assert [labelling.paths[photo] for photo in labelling.labelled()] == [persons.path]


@pytest.mark.parametrize("is_labelled", [True, False])
def test_two_teachers_distil_into_another_family_and_leave_the_folder_as_it_was(tmp_path, is_labelled):
    root = tmp_path / "board"
    rows = rows_of_a_visit(root)
    if is_labelled:
        write_labels(root / "labels.json", rows)
    files = sorted(root.rglob("*"))
    data = ["data=taught", f"data.root={root}", "data.teachers=[starter,starter]", "data.val_fraction=0"]
    assert (
        dartlit(
            "train", "model=ssd", *data, *SMALL_RUN, "data.val_images=1", f"hydra.run.dir={tmp_path / 'run'}"
        )
        == 0
    )
    said = json.loads((tmp_path / "run/lessons/board/lessons.json").read_bytes())
    assert (len(said["second_opinions"]), len(said["unsure"])) == ((3, 0) if is_labelled else (0, 3))
    assert (sorted(root.rglob("*")), len(scalars(tmp_path / "run", "val/pcs"))) == (files, 3)


def test_neighbouring_photos_become_pairs_in_which_a_dart_came_or_went(tmp_path):
    rows, visit = rows_of_a_visit(tmp_path), rendered_visits(0)[6]

    def read(row, rng):
        return Sample.of(visit[rows.index(row)][1].image, row.keypoints)

    def states(row, share):
        sample = RealPairs(read, rows, share)(row, np.random.default_rng(0))
        return sample.before is not None, sorted(sample.darts.states.tolist())

    stands, came, went = DartState.STANDS, DartState.CAME, DartState.WENT
    assert states(rows[2], 1) == (True, [stands, stands, came])
    assert states(rows[0], 1) == (True, [stands, went])
    assert states(rows[2], 0) == (False, [stands] * 3)
