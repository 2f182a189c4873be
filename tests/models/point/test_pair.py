import numpy as np
import pytest
import torch

from dartlit.cli.notebook import load_data
from dartlit.models.point import Point
from dartlit.models.point.coder import TIP
from tests.running import photos

SMALL = [
    "model=point",
    "model.before=true",
    "data.input_size=256",
    "data.epoch_images=12",
    "data.mixed_batches=1",
]
LIFELIKE = ["data=lifelike", "data.train_images=12", "data.val_images=1"]


def test_weights_pass_between_nets_with_and_without_the_second_input():
    torch.manual_seed(0)
    plain, paired = Point(width=0.25), Point(width=0.25, before=True)
    first, second, third = (family.build_net().eval() for family in (plain, paired, plain))
    paired.adopt(second, first.state_dict(), {})
    plain.adopt(third, second.state_dict(), {})
    image, before = torch.rand(2, 1, 3, 64, 64)
    torch.testing.assert_close([second(image), third(image)], [first(image)] * 2)
    torch.testing.assert_close(second(torch.cat([image, before], dim=1)), first(image) * 2)
    with pytest.raises(RuntimeError):
        paired.adopt(second, Point(width=0.5).build_net().state_dict(), {})


def test_the_far_context_can_be_added_to_a_net_but_not_taken_from_it():
    plain, far = Point(width=0.25), Point(width=0.25, far_context=True)
    first, second = plain.build_net().eval(), far.build_net().eval()
    far.adopt(second, first.state_dict(), {})
    image = torch.rand(1, 3, 64, 64)
    torch.testing.assert_close(second(image), first(image))
    with pytest.raises(RuntimeError):
        plain.adopt(first, second.state_dict(), {})


def test_a_picture_that_is_its_own_before_trains_the_net_of_a_single_photo():
    net, image = Point(width=0.25, before=True).build_net(), torch.rand(2, 3, 64, 64)
    torch.nn.init.normal_(net.change[-1].weight)
    every, _ = net(torch.cat([image, image], dim=1))
    torch.testing.assert_close([every], net(image))


@pytest.mark.parametrize("source", ["scenes", "scenes alone", "pasted"])
def test_new_tips_are_where_the_two_pictures_differ(rendered, monkeypatch, source):
    monkeypatch.setattr("dartlit.training.data.pipeline.drift", lambda sample, rng: sample)
    overrides = {
        "scenes": LIFELIKE,
        "scenes alone": [*LIFELIKE, "loss.whole_dart=0"],
        "pasted": [*photos(rendered), "paste.rendered_darts=6", "data.epoch_images=30"],
    }[source]
    shown, old = [], 0
    for images, (every, *_, new), _ in load_data([*SMALL, *overrides, "augment.p=1"]).train_dataloader():
        changed = ((images[..., :3].int() - images[..., 3:]).abs() > 12).any(dim=3).float()[:, None]
        near_change = torch.nn.functional.max_pool2d(changed, 24, 8, padding=8)[:, 0]
        assert (new[:, TIP] <= every[:, TIP]).all()
        shown += near_change[new[:, TIP] == 1].tolist()
        old += ((every[:, TIP] == 1) & (new[:, TIP] == 0)).sum()
    assert min(len(shown), old) > 20
    assert np.mean(shown) > 0.9
