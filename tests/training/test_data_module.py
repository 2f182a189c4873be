import shutil
from itertools import chain

import pytest
import torch

from dartlit.cli.notebook import load_data
from dartlit.data.datasets.image_folder import ImageFolder
from dartlit.errors import DartlitError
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


def test_a_batch_at_800():
    batch = next(iter(data_module().train_dataloader()))
    assert (batch.images.shape, batch.images.dtype) == ((4, 800, 800, 3), torch.uint8)
    assert [target.shape for target in batch.targets] == [(4, 30, 50, 50)]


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
