import shutil
from itertools import chain

import cv2
import numpy as np
import pytest
import torch

from dartlit.cli.config.overrides import compose_config
from dartlit.cli.notebook import load_data
from dartlit.data.datasets.image_folder import ImageFolder
from dartlit.domain.detections import Keypoints
from dartlit.errors import DartlitError
from dartlit.models.tiny import Tiny
from dartlit.models.tiny.coder import GridCoder
from dartlit.training.data.samples import DrawSampler
from tests.running import photos


def data_module(*overrides):
    return load_data(["data.train_images=1", "data.val_images=1", *overrides])


def two_epochs(*overrides):
    """Draws of a single row, which only augmentation tells apart."""
    small = ["data.input_size=64", "data.epoch_images=8", "data.batch_size=2", "augment.p=1"]
    loader = data_module(*small, *overrides).train_dataloader()
    images = []
    for epoch in range(2):
        loader.sampler.set_epoch(epoch)
        images += [image.numpy().tobytes() for batch in loader for image in batch.images]
    return images


def first_batch(*overrides):
    return next(iter(data_module("data.mixed_batches=1", *overrides).train_dataloader()))


class OwnTiny(Tiny):
    pass


@pytest.mark.parametrize(
    "overrides",
    [
        "data.patches=0",
        "+data.patches=0",
        "experiment=quick",
        "model=tiny_plain",
        f"model._target_={__name__}.OwnTiny",
    ],
)
def test_a_batch_at_800(overrides):
    batch = first_batch(overrides, "data.input_size=800", "data.batch_size=4")
    assert (batch.images.shape, batch.images.dtype) == ((4, 800, 800, 3), torch.uint8)
    assert [target.shape for target in batch.targets] == [(4, 30, 50, 50)]


def test_the_default_run_trains_on_patches_and_validates_on_the_same_whole_images():
    assert first_batch().images.shape == (40, 160, 160, 3)
    assert first_batch("data.input_size=256").images.shape == (2, 256, 256, 3)
    paired, plain = (load_data([own]) for own in ("model=tiny", "model=ssd"))
    assert paired.splits.val == plain.splits.val
    assert max(len(row.tips) for row in paired.splits.train) == 36
    assert next(iter(paired.val_dataloader())).images.shape == (2, 800, 800, 3)


@pytest.mark.parametrize("recipe", ["deepdarts_d1", "deepdarts_d2"])
def test_the_papers_recipes_take_nothing_of_that(recipe):
    config = compose_config([f"experiment={recipe}", "data=synthetic"])
    assert (config.loss.centre, config.loss.objectness, config.augment.p) == (0, 2, 0.8)
    assert config.data.patch_share == 0


def test_a_patch_of_a_grid_is_labelled_as_a_small_image_would_be():
    data = data_module("model.heads=2", "data.patches=40", "data.epoch_images=1", "augment=none")
    (row,), (images, targets, _) = data.splits.train, next(iter(data.train_dataloader()))
    whole, kinds = data.images.read(row, 800), set()
    for image, *own in zip(images.numpy(), *(target.numpy() for target in targets), strict=True):
        corner = cv2.minMaxLoc(cv2.matchTemplate(whole[::8, ::8], image[::8, ::8], cv2.TM_SQDIFF))[2]
        xy, classes = (row.keypoints.xy * 800 - np.multiply(corner, 8)) / 160, row.keypoints.classes
        inside = ((xy >= 0) & (xy < 1)).all(axis=1)
        wanted = GridCoder(160, 0.125, (16, 32)).encode(Keypoints(xy[inside], classes[inside]))
        for target, expected in zip(own, wanted, strict=True):
            np.testing.assert_allclose(target, expected, atol=1e-4)
        kinds |= set(classes[inside])
    assert kinds == {0, 1, 2, 3, 4}


def test_draws_differ_between_workers_and_epochs_and_repeat_for_a_seed():
    draws = two_epochs("data.workers=2")
    assert len(set(draws)) == 16
    assert draws == two_epochs("data.workers=0") == two_epochs("data.workers=0", "data.cache_mb=0")
    assert not set(draws) & set(two_epochs("data.workers=0", "seed=1"))


def test_ranks_and_short_epochs_share_out_every_row():
    drawn = []
    for epoch in range(3):
        for rank in range(2):
            sampler = DrawSampler(12, 4, seed=0, rank=rank, ranks=2)
            sampler.set_epoch(epoch)
            drawn += [draw.row_index for draw in sampler]
    assert sorted(drawn) == list(range(12)) != drawn


def patches_of(*overrides):
    """For each batch, the bytes of each patch with those of its target."""
    point = ["model=point", "data.input_size=128", "data.patch_size=32", "data.epoch_images=7"]
    return [
        [
            image.numpy().tobytes() + target.numpy().tobytes()
            for image, target in zip(images, targets, strict=True)
        ]
        for images, (targets,), _ in data_module(*point, "data.batch_size=2", *overrides).train_dataloader()
    ]


def test_mixing_deals_every_patch_once_with_its_target():
    plain, mixed = patches_of("data.mixed_batches=1"), patches_of("data.mixed_batches=3")
    assert list(map(len, mixed)) == list(map(len, plain)) == [20, 20, 20, 10]
    assert sorted(chain(*mixed)) == sorted(chain(*plain))
    assert all(len(set(mixed[0]) & set(batch)) > 2 for batch in plain[:3])
    assert mixed == patches_of("data.mixed_batches=3", "data.workers=2")


def test_workers_make_the_next_group_of_batches_while_the_net_learns_from_this_one():
    loader = data_module("model=point", "data.mixed_batches=24", "data.workers=2").train_dataloader()
    assert loader.num_workers * loader.prefetch_factor >= 24


def test_zoom_enlarges_what_is_trained_on_and_not_what_is_validated():
    zoomed = ["data.input_size=64", "data.patch_zoom=2"]
    assert patches_of(*zoomed) == patches_of()
    assert next(iter(data_module("model=point", *zoomed).val_dataloader())).images.shape == (1, 64, 64, 3)


@pytest.mark.parametrize("model", ["tiny", "point"])
def test_an_image_that_vanishes_is_an_error_and_not_a_blank(tmp_path, model):
    data = data_module("data.workers=1", f"model={model}")
    data.images = ImageFolder(tmp_path)
    with pytest.raises(DartlitError, match=r"^cannot read .*000000\.jpg: No such file or directory$"):
        data.on_before_batch_transfer(next(iter(data.train_dataloader())), 0)


@pytest.mark.parametrize(("overrides", "relit"), [([], False), (["augment.relight=true"], True)])
def test_no_augmentation_leaves_the_light_of_patches_alone(overrides, relit):
    data = data_module(
        "model=point", "data.input_size=128", "data.epoch_images=1", "augment=none", *overrides
    )
    patches = next(iter(data.train_dataloader())).images.numpy()
    assert (patches != data.images.read(data.splits.train[0], 128)).any() == relit


def test_many_workers_share_one_cache(rendered, tmp_path):
    root = shutil.copytree(rendered, tmp_path / "set")
    loader = load_data(
        [*photos(root), "data.input_size=128", "data.cache_mb=1", "data.workers=2"]
    ).train_dataloader()
    shutil.rmtree(root)
    assert sum(len(batch.images) for batch in loader) == 16
