import json
import os
import socket

import pytest
import torch
from omegaconf import OmegaConf

from dartlit.data.labels.json_file import read_labels
from dartlit.media.read import read_image
from dartlit.models.model_file import load_model
from dartlit.models.tiny import Tiny
from dartlit.models.tiny.loss import GridLoss
from tests.running import (
    SAMPLE_MODEL,
    SMALL_RUN,
    assert_same_weights,
    checkpoint,
    dartlit,
    photos,
    run_module,
    scalars,
    started,
    wait_for,
)

RUN = [*SMALL_RUN[:2], "trainer.max_epochs=8", "trainer.accelerator=cpu"]
ONE_THREAD = {**os.environ, "OMP_NUM_THREADS": "1", "GLOO_SOCKET_IFNAME": "lo"}


@pytest.fixture(scope="module")
def grid(rendered, tmp_path_factory):
    folder = tmp_path_factory.mktemp("grid")
    overrides = [*RUN, *photos(rendered), "trainer.devices=2", "seed=0,1", f"hydra.sweep.dir={folder}"]
    done = run_module("dartlit.train", "--multirun", *overrides, env=ONE_THREAD)
    assert done.returncode == 0, done.stderr
    assert done.stdout.count("val: PCS") == 2
    header, line = (line.split() for line in done.stdout.splitlines()[-3:-1])
    assert (header[:3], line[:6]) == (
        ["run", "seeds", "images"],
        [str(folder / "0"), "and", "1", "more", "2", "7"],
    )
    return folder


def test_a_grid_with_two_ranks(grid):
    for seed in (0, 1):
        folder = grid / str(seed)
        assert OmegaConf.load(folder / "config.yaml").seed == seed
        assert checkpoint(folder)["global_step"] == 8 * 2
        assert scalars(folder, "val/images") == [7] * 8
        assert len(list(folder.glob("events.*"))) == 1
    assert (grid / "0/model.safetensors").read_bytes() != (grid / "1/model.safetensors").read_bytes()


def test_two_ranks_log_the_figures_that_one_process_finds(rendered, tmp_path):
    brief = [
        "trainer.max_epochs=1",
        "trainer.limit_train_batches=2",
        "optimizer.lr=1e-5",
        "trainer.accelerator=cpu",
    ]
    start = ["experiment=quick", f"init={SAMPLE_MODEL}", *photos(rendered)]
    assert dartlit("train", *start, *brief, "trainer.devices=2", f"hydra.run.dir={tmp_path}") == 0
    alone = json.loads((tmp_path / "metrics.json").read_text())["val"]
    assert alone["pcs"] > 0
    for name in ("images", "pcs", "mase", "tip_recall", "tip_error_mm", "calibration_error_mm"):
        assert scalars(tmp_path, f"val/{name}") == pytest.approx([alone[name]], abs=0.002)
    family, (net, _) = Tiny(width=0.25), load_model(tmp_path / "model.safetensors")
    coder, loss, losses = family.coder(512), GridLoss(2, 2, 0.5, 0.3, 0.3), []
    for row in read_labels(rendered / "labels.json")[0]:
        if row.split == "val":
            image = torch.tensor(read_image(rendered / row.path).pixels).permute(2, 0, 1)[None] / 255
            targets = [torch.tensor(target)[None] for target in coder.encode(row.keypoints)]
            losses.append(sum(loss(net(image), targets, coder).values()).item())
    assert scalars(tmp_path, "val/loss") == pytest.approx([sum(losses) / 7], rel=1e-3)


def test_two_ranks_resume_bit_for_bit_after_a_kill(rendered, grid, tmp_path):
    overrides = [*RUN, *photos(rendered), "trainer.devices=2", f"hydra.run.dir={tmp_path}"]
    with started("dartlit.train", *overrides, env=ONE_THREAD) as process:
        wait_for(tmp_path / "checkpoints/last.ckpt", process)
        process.kill()
        # The ranks share this pipe, so it closes only when they too are gone.
        process.communicate(timeout=60)
    assert checkpoint(tmp_path)["epoch"] < 7
    assert run_module("dartlit.train", f"resume={tmp_path}", env=ONE_THREAD).returncode == 0
    assert_same_weights(tmp_path, grid / "0")


def test_two_torchrun_nodes_share_one_folder(rendered, grid, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]

    def node(rank):
        launcher = ["--nnodes=2", f"--node-rank={rank}", "--master-addr=127.0.0.1", f"--master-port={port}"]
        command = [*launcher, "-m", "dartlit.train", *RUN, *photos(rendered)]
        return started("torch.distributed.run", *command, cwd=tmp_path, env=ONE_THREAD)

    with node(0) as first, node(1) as second:
        for process in (first, second):
            printed = process.communicate(timeout=400)[1]
            assert process.returncode == 0, printed
    [folder] = (tmp_path / "runs").iterdir()
    assert json.loads((folder / "run.json").read_text())["hardware"]["num_nodes"] == 2
    assert_same_weights(folder, grid / "0")


@pytest.mark.skipif(torch.cuda.is_available(), reason="needs a machine with no GPU")
def test_more_gpus_than_there_are(tmp_path, capsys):
    assert (
        dartlit("train", "trainer.accelerator=cuda", "trainer.precision=32", f"hydra.run.dir={tmp_path}") == 2
    )
    assert "there are 0" in capsys.readouterr().err
