import numpy as np
import pytest
import torch

from dartlit.cli.notebook import load_data
from dartlit.models.model_file import load_model
from dartlit.models.point.whole_dart import encode_parts, whole_dart_loss
from tests.running import checkpoint, dartlit, events

LIFELIKE = ["model=point", "data=lifelike", "data.train_images=8", "data.val_images=2", "data.epoch_images=8"]
SMALL = [
    *LIFELIKE,
    "data.input_size=128",
    "data.patch_size=64",
    "model.width=0.25",
    "trainer.accelerator=cpu",
]
# Along row 4 of a grid of 20, with its tip in column 2.
LEVEL_DART = np.array([[(2.5, 4.5), (5.5, 4.5), (11.5, 4.5), (17.5, 4.5)]]) / 20


def test_each_part_marks_its_own_cells():
    target = encode_parts(LEVEL_DART, 20)
    assert [np.flatnonzero(part[4] == 1)[[0, -1]].tolist() for part in target[:3]] == [
        [2, 5],
        [5, 11],
        [11, 17],
    ]
    assert not target[:, :3].any()
    assert not target[:, 6:].any()
    np.testing.assert_allclose(target[3:, 4, 7], [-5, 0, 1], atol=1e-6)


@pytest.mark.parametrize(
    ("joints", "marked"),
    [(np.empty((0, 4, 2)), False), (LEVEL_DART - 5, False), (np.full((1, 4, 2), 0.5), True)],
    ids=["none", "outside", "head-on"],
)
def test_odd_darts_give_a_finite_loss(joints, marked):
    target = torch.from_numpy(encode_parts(joints, 20))[None]
    assert target.any() == marked
    assert 0 < whole_dart_loss(torch.zeros(1, 5, 20, 20), target) < torch.inf


def test_barrels_lead_to_the_labelled_tips_through_flips_and_patches():
    loader = load_data([*LIFELIKE, "augment.p=1", "augment.steps.warp.rotate_p=1"]).train_dataloader()
    points, darts = next(iter(loader)).targets
    both = (points[:, 0] == 1) & (darts[:, 5] == 1)
    apart = (points[:, 4:6] - darts[:, 3:5]).norm(dim=1)[both]
    assert len(apart) > 30
    # The rest are under another dart's barrel.
    assert (apart < 1e-3).float().mean() > 0.8


def test_a_run_resumes_and_saves_a_plain_model(tmp_path):
    assert dartlit("train", *SMALL, "trainer.max_epochs=2", f"hydra.run.dir={tmp_path}") == 0
    assert "train/loss_whole_dart" in events(tmp_path).Tags()["scalars"]
    net, _ = load_model(tmp_path / "model.safetensors")
    assert [head.shape for head in net(torch.zeros(1, 3, 64, 64))] == [(1, 8, 8, 8)]
    assert dartlit("train", f"resume={tmp_path}", "trainer.max_epochs=3") == 0
    assert checkpoint(tmp_path)["epoch"] == 2


@pytest.mark.parametrize("override", ["loss.whole_dart=0", "paste.rendered_darts=2"])
def test_it_is_left_out_where_it_is_not_wanted_or_not_known(override):
    assert len(next(iter(load_data([*SMALL, override]).train_dataloader())).targets) == 1


def test_a_step_that_hides_joints_does_not_drop_them():
    holes = "+augment.steps.holes={_target_:albumentations.CoarseDropout,num_holes_range:[30,30],p:1}"
    assert next(iter(load_data([*SMALL, "augment.p=1", holes]).train_dataloader())).targets[1].any()
