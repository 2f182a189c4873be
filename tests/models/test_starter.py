import json
from dataclasses import replace

import numpy as np
import onnxruntime
import pytest
import torch
import yaml
from PIL import Image

from dartlit import Scorer, score_darts
from dartlit.cli.notebook import load_data
from dartlit.data.synthetic.scene import draw_row
from dartlit.domain.board import STANDARD_BOARD
from dartlit.domain.framing import Box
from dartlit.domain.verify import shows_board
from dartlit.inference.detector import Detector
from dartlit.models.point.coder import VoteCoder
from dartlit.models.starter import EXPORT, STARTER, model_path
from tests.games import darts, film_camera
from tests.running import SAMPLE_MODEL, checkpoint, dartlit, events, photos, scalars
from tests.scenes import CLEAR_ROW, clutter, paste

BRIEF = ["data.epoch_images=6", "trainer.max_epochs=1", "trainer.accelerator=cpu"]


@pytest.fixture(scope="module")
def lifelike(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lifelike")
    assert dartlit("render", "--lifelike", "--output", folder, "--count", 20, "--size", 640, "--seed", 9) == 0
    return folder


def test_it_is_small_and_says_how_it_was_made():
    assert model_path(STARTER).stat().st_size < 8e6
    assert "experiment=starter" in Detector.load(STARTER).manifest.origin


def test_predict_needs_no_model(tmp_path, capsys):
    scenes = ["--count", 100, "--size", 640, "--seed", 9]
    assert dartlit("render", "--lifelike", "--output", tmp_path, *scenes) == 0
    capsys.readouterr()
    assert dartlit("predict", tmp_path / "train", "--json") == 0
    records = [json.loads(line) for line in capsys.readouterr().out.splitlines()]
    assert records[0] == Scorer.load().score(records[0]["image"])
    rows = json.loads((tmp_path / "labels.json").read_bytes()).values()
    totals = {
        str(tmp_path / row["img_folder"] / row["img_name"]): sum(
            score.value for score in score_darts(row["xy"][:4], row["xy"][4:])
        )
        for row in rows
        if any(row["xy"][0])
    }
    assert sum(record["total"] == totals.get(record["image"]) for record in records) >= 44


@pytest.mark.parametrize("name", ["faceon", "cabinet", "toy"])
def test_it_finds_real_boards(real_data, name):
    files = sorted((real_data / "photos" / name).glob("*/*"))[::20]
    scorer = Scorer.load()
    assert {scorer.score(file)["status"] for file in files} == {"ok"}


@pytest.mark.parametrize(
    ("name", "folders", "images", "right", "recall"),
    [
        ("faceon", "d1_03_31_2020", 42, 36, 98.8),
        ("cabinet", "utrecht_01_07_2023_2", 53, 39, 91.5),
        ("toy", "utrecht_07_09_2024_2,utrecht_07_11_2024", 30, 19, 98.7),
    ],
)
def test_it_is_as_accurate_on_real_photos_as_the_docs_say(
    real_data, capsys, name, folders, images, right, recall
):
    labels = real_data / "photos" / name / "labels.json"
    assert dartlit("evaluate", "--model", "starter", "--labels", labels, "--folders", folders, "--json") == 0
    figures = json.loads(capsys.readouterr().out)
    assert (figures["images"], figures["boards_found"]) == (images, 100)
    assert round(figures["pcs"] * images / 100) >= right
    assert figures["tip_recall"] >= recall


@pytest.mark.parametrize("output", ["starter.onnx", "starter.param"])
def test_it_exports(tmp_path, lifelike, output):
    assert dartlit("export", "starter", "--output", tmp_path / output, "--photos", lifelike / "val") == 0
    photo = next((lifelike / "val").iterdir())
    assert Scorer.load(tmp_path / output).score(photo)["total"] == Scorer.load().score(photo)["total"]
    # It keeps the second input, for any part of a pair.
    pair = np.dstack([film_camera().shoot(shown) for shown in (darts(0, 1), darts(0))])[
        64:320, 128:480
    ].copy()
    maps, wanted = (np.vstack(Detector.load(model).run(pair)) for model in (tmp_path / output, STARTER))
    np.testing.assert_allclose(maps, wanted, atol=0.01)


def test_another_program_sees_one_input_and_one_output_in_a_default_export():
    session = onnxruntime.InferenceSession(EXPORT)
    assert [(end.name, end.shape) for end in session.get_inputs()] == [("image", [1, 3, 640, 640])]
    [votes] = session.run(None, {"image": np.zeros((1, 3, 640, 640), np.float32)})
    assert votes.shape[2:] == (80, 80)


def test_the_packaged_export_is_of_the_packaged_weights():
    weights, export = Detector.load(model_path(STARTER)), Detector.load(STARTER)
    pair = np.dstack([film_camera().shoot(own) for own in (darts(0, 1), darts(0))])
    for image in pair, pair[..., :3].copy():
        np.testing.assert_allclose(np.vstack(export.run(image)), np.vstack(weights.run(image)), atol=0.01)


@pytest.mark.parametrize("flags", [[], ["--any-size"], ["--any-size", "--layout=nhwc", "--dtype=uint8"]])
def test_a_part_of_a_pair_gives_the_tip_that_the_whole_does(tmp_path, flags):
    assert dartlit("export", "starter", "--before", *flags, "--output", tmp_path / "a.onnx") == 0
    model = Detector.load(tmp_path / "a.onnx")
    pair = np.dstack([film_camera().shoot(own) for own in (darts(0, 1), darts(0))])
    (tip,) = model.select(model.detect_new(pair, model.run_pair(pair))).tips
    part = Box.around(tip + np.array([[-0.2, -0.25], [0.15, 0.15]]))
    seen = model.select(model.detect_new(pair, model.run_pair(pair, part)))
    np.testing.assert_allclose(seen.tips, [tip], atol=1 / 640)
    # An export of one size sees the whole board all the same.
    assert (seen.calibration is None) == bool(flags)


def test_only_the_last_pass_over_an_uncropped_photo_takes_a_second_look(monkeypatch):
    refined = []
    monkeypatch.setattr(VoteCoder, "refine", lambda coder, found, *_: refined.append(found) or found)
    board = film_camera().shoot(darts(0))
    for photo in board, paste(clutter(1500, 900), board, (600, 90)):
        refined.clear()
        assert Scorer.load().score(photo)["total"] == 20
        assert len(refined) == 1


def test_an_int8_export_keeps_the_second_input(tmp_path, capsys):
    Image.fromarray(film_camera().shoot(darts(1))).save(photo := tmp_path / "a.png")
    small = ["--int8", "--photos", photo, "--output", tmp_path / "small.onnx"]
    assert dartlit("export", "starter", *small) == 0
    scorer = Scorer.load(tmp_path / "small.onnx")
    assert scorer._model.manifest.input.before
    assert scorer.score(film_camera().shoot(darts(1, 2)), before=photo)["total"] == 19
    assert dartlit("export", SAMPLE_MODEL, "--before", *small) == 2
    assert "needs a model with a second input" in capsys.readouterr().err


def test_it_has_no_detection_layer(tmp_path, capsys):
    assert dartlit("export", "starter", "--output", tmp_path / "a.param", "--detection-layer") == 2
    assert "no detection layer for model=point" in capsys.readouterr().err


def test_finetuning_starts_from_it(tmp_path, lifelike):
    assert (
        dartlit("train", "experiment=finetune", *photos(lifelike), *BRIEF, f"hydra.run.dir={tmp_path}") == 0
    )
    assert json.loads((tmp_path / "metrics.json").read_bytes())["val"]["boards_found"] == 100
    assert yaml.safe_load((tmp_path / "config.yaml").read_bytes())["init"] == "starter"


def test_its_recipe_learns_and_a_run_that_is_carried_on_ends_as_if_planned_so(tmp_path):
    small = ["experiment=starter", "data.train_images=8", "data.val_images=2", "data.epoch_images=16"]
    small += ["data.input_size=256", "data.patches=6", "data.patch_size=96", "model.width=0.25"]
    small += ["schedule.warmup_steps=2", "schedule.cooldown=0.4", "trainer.log_every_n_steps=1"]
    small += ["trainer.check_val_every_n_epoch=1"]
    planned, stopped = tmp_path / "planned", tmp_path / "stopped"
    assert dartlit("train", *small, "trainer.max_epochs=2", f"hydra.run.dir={planned}") == 0
    losses = scalars(planned, "train/loss")
    assert np.mean(losses[-4:]) < np.mean(losses[:4])

    stop = "+callbacks.stop={_target_:lightning.pytorch.callbacks.EarlyStopping,"
    stop += "monitor:val/pcs,mode:max,stopping_threshold:-1}"
    assert dartlit("train", *small, "trainer.max_epochs=50", stop, f"hydra.run.dir={stopped}") == 0
    assert checkpoint(stopped)["epoch"] == 0
    assert dartlit("train", f"resume={stopped}", "trainer.max_epochs=2") == 0
    torch.testing.assert_close(checkpoint(stopped)["state_dict"], checkpoint(planned)["state_dict"])

    # Fine-tuning takes the design of the model that it starts from.
    tuned = ["experiment=finetune", f"init={planned / 'model.safetensors'}", "model.width=0.25"]
    assert load_data([*tuned, "data=lifelike", "data.train_images=1"]).coder.outputs["votes"][0] == 11


def test_another_width_is_told_to_change_only_that(tmp_path, lifelike, capsys):
    narrow = ["experiment=finetune", "model.width=0.5", "model.second_look=false", *photos(lifelike)]
    assert dartlit("train", *narrow, f"hydra.run.dir={tmp_path}") == 2
    assert "To match it, add model.width=1.0\n" in capsys.readouterr().err


def test_patches_are_refused_for_a_net_that_needs_the_whole_board(tmp_path, capsys):
    assert dartlit("train", "model=ssd", "+data.patches=4", f"hydra.run.dir={tmp_path}") == 2
    assert "data.patches needs model=point" in capsys.readouterr().err


def test_it_adapts_to_photos_of_an_empty_board_with_no_labels(tmp_path, capsys):
    (tmp_path / "empty").mkdir()
    board = draw_row(replace(CLEAR_ROW, tips=()), 640, 0, STANDARD_BOARD)
    Image.fromarray(paste(clutter(1200, 800), board, (400, 90))).save(tmp_path / "empty/a.jpg")
    Image.fromarray(clutter(64, 64)).save(tmp_path / "empty/wall.jpg")
    overrides = [
        "experiment=adapt",
        f"data.root={tmp_path / 'empty'}",
        "data.val_images=2",
        *BRIEF,
    ]
    assert dartlit("train", *overrides, f"hydra.run.dir={tmp_path / 'run'}") == 0
    assert "wall.jpg, in which no board was found" in capsys.readouterr().err
    assert "train/loss_new_tip_offset" in events(tmp_path / "run").Tags()["scalars"]
    data = load_data(overrides)
    (row,) = data.splits.train
    assert (row.tips, shows_board(data.images.read(row, 400), row.calibration_xy)) == ((), True)
