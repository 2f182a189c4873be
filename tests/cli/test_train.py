import json
import shutil

import pytest
import torch
from omegaconf import OmegaConf
from tensorboard.plugins.hparams.metadata import SESSION_START_INFO_TAG, parse_session_start_info_plugin_data

from dartlit.data.labels.json_file import write_labels
from dartlit.models.model_file import load_model, save_model
from dartlit.models.ssd import Ssd
from tests.running import SAMPLE_MODEL, SMALL_RUN, checkpoint, dartlit, events, manifest_of, photos, scalars

FEW_RENDERS = [*SMALL_RUN, "data.train_images=8", "data.val_images=3", "data.epoch_images=8"]


def test_the_run_folder(finished_run):
    folder, done = finished_run
    assert load_model(folder / "model.safetensors")[1].input.size == 64
    assert json.loads((folder / "metrics.json").read_text())["val"]["images"] == 7
    assert (checkpoint(folder)["epoch"], checkpoint(folder)["global_step"]) == (2, 12)
    assert OmegaConf.load(folder / "config.yaml").model.width == 0.0625
    assert "Epoch 2: 100%" in done.stdout
    assert done.stdout.splitlines()[-2].startswith("val: PCS")
    assert done.stdout.splitlines()[-1] == f"model: {folder / 'model.safetensors'}"
    assert "Warning" not in done.stderr


def test_the_record(finished_run):
    record = json.loads((finished_run[0] / "run.json").read_text())
    assert (record["seed"], record["images"]) == (0, {"train": 16, "val": 7, "test": 0})
    assert torch.__version__.startswith(record["versions"]["torch"])
    assert record["hardware"]["accelerator"] == "cpu"
    assert len({record["labels_sha256"], record["split_sha256"]}) == 2


def test_tensorboard(finished_run):
    logged = events(finished_run[0])
    expected = {
        f"train/{name}"
        for name in ("loss", "loss_box", "loss_objectness", "loss_class", "lr", "images_per_second")
    }
    assert expected | {"val/pcs", "val/mase", "val/boards_found", "val/loss", "val/loss_box"} <= set(
        logged.Tags()["scalars"]
    )
    assert scalars(finished_run[0], "val/images") == [7, 7, 7]
    assert set(logged.Tags()["images"]) == {"train/augmented_batch", "val/worst"}
    start = parse_session_start_info_plugin_data(logged.PluginTagToContent("hparams")[SESSION_START_INFO_TAG])
    assert start.hparams["model.width"].number_value == 0.0625


@pytest.mark.parametrize(("keep", "epoch"), [("best", 1), ("last", 2)])
def test_which_epoch_is_saved(tmp_path, monkeypatch, keep, epoch):
    curve = iter([10.0, 30.0, 20.0])
    monkeypatch.setattr(
        "dartlit.training.module.summarise", lambda outcomes: {"pcs": next(curve), "mase": 1.0}
    )
    assert dartlit("train", *FEW_RENDERS, f"keep={keep}", f"hydra.run.dir={tmp_path}") == 0
    assert (checkpoint(tmp_path, "best")["epoch"], checkpoint(tmp_path, "last")["epoch"]) == (1, 2)
    kept = checkpoint(tmp_path, keep)
    assert kept["epoch"] == epoch
    for name, weight in load_model(tmp_path / "model.safetensors")[0].state_dict().items():
        assert torch.equal(weight, kept["state_dict"][f"average.{name}"])


def test_init_at_another_size_and_metrics_that_evaluate_repeats(rendered, tmp_path, capsys):
    start = ["experiment=quick", f"init={SAMPLE_MODEL}", "data.input_size=480", *photos(rendered)]
    brief = ["trainer.max_epochs=1", "trainer.limit_train_batches=1", "optimizer.lr=1e-6"]
    assert dartlit("train", *start, *brief, f"hydra.run.dir={tmp_path}") == 0
    capsys.readouterr()
    model, labels = tmp_path / "model.safetensors", rendered / "labels.json"
    assert dartlit("evaluate", "--model", model, "--labels", labels, "--folders", "val", "--json") == 0
    figures = json.loads(capsys.readouterr().out)
    assert json.loads((tmp_path / "metrics.json").read_text()) == {"val": figures}
    assert figures["tip_recall"] > 50
    for name in ("pcs", "mase", "tip_error_mm"):
        assert scalars(tmp_path, f"val/{name}") == pytest.approx([figures[name]], abs=0.002)


def test_without_validation_the_last_epoch_is_saved(tmp_path):
    assert dartlit("train", *FEW_RENDERS, "trainer.limit_val_batches=0", f"hydra.run.dir={tmp_path}") == 0
    assert checkpoint(tmp_path, "best")["epoch"] == 2


@pytest.mark.parametrize(
    ("overrides", "status", "message"),
    [
        ("data.input_sise=64", 2, "data.input_sise is not a config key. Did you mean data.input_size?"),
        ("+data.input_sise=64", 2, "Did you mean data.input_size?"),
        ("+sed=1", 2, "Did you mean seed?"),
        ("+trainer.max_epoch=1", 2, "trainer.max_epoch is not an option"),
        ("+augment.steps.gamma.limit=1", 2, "augment.steps.gamma.limit is not a config key"),
        ("data.input_size=-7", 2, "data.input_size=-7 is not allowed"),
        ("data.input_size=100", 2, "multiple of 32"),
        ("model.width=wide", 2, "model.width=wide is not allowed"),
        ("augment.steps.warp.rotate_p=7", 2, "augment.steps.warp.rotate_p=7 is not allowed"),
        ("augment.steps.gamma.p=7", 2, "augment.steps.gamma.p=7 is not allowed"),
        ("selection.nms_iou=3", 2, "nms_iou must lie between 0 and 1"),
        ("trainer.max_epochs=0", 2, "trainer.max_epochs=0 is not allowed"),
        ("trainer.num_nodes=2", 2, "needs torchrun"),
        ("model=huge", 2, "there is no model=huge. Choose from:"),
        ("quick", 2, "cannot read the overrides"),
        ("data=photos", 2, "add data.root="),
        ("data.root={root}", 2, "add data=photos"),
        ("experiment=deepdarts_d2", 2, "add init=MODEL"),
        ("init={model}", 2, "add model.width="),
        ("init=nothing.safetensors", 1, "no model file"),
        ("data=deepdarts_d1", 1, "IEEE DataPort"),
        ("data=photos data.root=nowhere", 1, "labels.json does not exist"),
        ("data=photos data.root={root} data.val_folders=[2024_01]", 1, "in the folder 2024_01."),
        ("data=photos data.root={root} data.val_folders=[train,val]", 1, "the training split is empty"),
        ("data=photos data.root={root} data.val_folders=[val] data.test_folders=[val]", 2, "two splits"),
        ("model._target_=torch.nn.Conv2d", 2, "return the net from its build_net()"),
        ("model._target_=dartlit.models.Family", 2, "must define build_net, coder"),
        ("model._target_=nowhere.Net", 2, "No module named 'nowhere'"),
        ("model.pretrained=true", 2, "needs model.backbone"),
        ("model.backbone=resnet0", 2, "Unknown model"),
        ("model.backbone=hf-hub:some/one", 2, "model.backbone=hf-hub:some/one is not allowed"),
        ("+optimizer._target_=torch.optim.SGD +optimizer.momentun=1", 2, "Did you mean optimizer.momentum?"),
        ("+trainer.logger=true", 2, "+loggers.NAME._target_"),
        ("trainer.strategy=fsdp", 2, "trainer.strategy=fsdp is not allowed"),
        ("resume=nowhere", 1, "no run to resume"),
    ],
)
def test_a_mistake_gets_one_message_and_leaves_nothing(
    rendered, tmp_path, monkeypatch, capsys, overrides, status, message
):
    monkeypatch.chdir(tmp_path)
    arguments = [part.format(root=rendered, model=SAMPLE_MODEL) for part in overrides.split()]
    assert dartlit("train", *arguments, *([] if "resume" in overrides else ["hydra.run.dir=run"])) == status
    printed = capsys.readouterr().err
    assert printed.startswith("error: ")
    assert printed.count("error: ") == 1
    assert message in printed
    assert list(tmp_path.iterdir()) == []


def test_a_loss_that_turns_nan_stops_the_run(tmp_path, capsys):
    assert dartlit("train", *FEW_RENDERS, "optimizer.lr=1e30", f"hydra.run.dir={tmp_path}") == 1
    assert "turned NaN or infinite at step" in capsys.readouterr().err
    assert not (tmp_path / "model.safetensors").exists()


def test_a_run_is_never_overwritten(finished_run, tmp_path, capsys):
    folder = shutil.copytree(finished_run[0], tmp_path / "run")
    assert dartlit("train", *FEW_RENDERS, f"hydra.run.dir={folder}") == 2
    assert "already holds a run" in capsys.readouterr().err
    for name in ("config.yaml", "model.safetensors"):
        assert (folder / name).read_bytes() == (finished_run[0] / name).read_bytes()


def test_the_papers_recipes(benchmark_rows, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    two_a_folder = {(row.folder, index % 2): row for index, row in enumerate(benchmark_rows)}
    write_labels(tmp_path / "few.json", two_a_folder.values())
    assert dartlit("render", "--labels", "few.json", "--size", 64, "--output", "dataset") == 0
    small = [*SMALL_RUN[:2], "trainer.max_epochs=1"]
    assert dartlit("train", "experiment=deepdarts_d1", *small, "hydra.run.dir=d1") == 0
    assert (
        dartlit("train", "experiment=deepdarts_d2", *small, "init=d1/model.safetensors", "hydra.run.dir=d2")
        == 0
    )
    assert load_model(tmp_path / "d2/model.safetensors")[1].architecture["heads"] == 2
    for name, folders in (("d1", [3, 7]), ("d2", [2, 3])):
        metrics = json.loads((tmp_path / name / "metrics.json").read_text())
        assert [len(metrics[split]["folders"]) for split in ("val", "test")] == folders


def test_init_from_an_ssd_whose_classes_lie_elsewhere(tmp_path, capsys):
    donor = Ssd(width=0.0625)
    save_model(tmp_path / "m.safetensors", donor.build_net(), manifest_of(donor, 64))
    start = ["model=ssd", "model.background_id=5", f"init={tmp_path / 'm.safetensors'}"]
    assert dartlit("train", *start, *FEW_RENDERS, f"hydra.run.dir={tmp_path / 'run'}") == 2
    assert "add model.background_id=0" in capsys.readouterr().err
