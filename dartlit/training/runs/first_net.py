"""The net that a new run starts from, and a trial of it before any data is read."""

import numpy as np
import torch
from torch import Tensor, nn

from dartlit.domain.detections import Keypoints
from dartlit.errors import UsageError
from dartlit.models.model_file import read_weights
from dartlit.models.net_input import pixels_to_input
from dartlit.models.registry import packaged_families
from dartlit.models.task import terms_of
from dartlit.training.runs.plan import Plan


def first_net(plan: Plan) -> nn.Module:
    net = plan.model.family.build_net()
    if not isinstance(net, nn.Module):
        raise UsageError(f"build_net() must return an nn.Module, and returned {type(net).__name__}")
    if not plan.model.init:
        plan.model.family.initialise(net)
        return net
    weights, donor = read_weights(plan.model.init)
    try:
        plan.model.family.adopt(net, weights, donor.architecture)
    except RuntimeError as error:
        defaults = {key: field.default for key, field in type(plan.model.family).model_fields.items()}
        theirs, ours = defaults | donor.architecture, defaults | plan.model.manifest.architecture
        unlike = [key for key in plan.model.family.net_keys if theirs[key] != ours[key]]
        needed = " ".join(f"model.{key}={'null' if theirs[key] is None else theirs[key]}" for key in unlike)
        if donor.code and donor.code != plan.model.manifest.code:
            needed = f"model._target_={donor.code}"
        elif theirs.get("name") != ours["name"] and theirs.get("name") in packaged_families():
            needed = f"model={theirs['name']}"
        advice = f"To match it, add {needed}" if needed else f"Its settings are {donor.architecture}"
        raise UsageError(f"init={plan.model.init} is another net than this run's. {advice}") from error
    return net


@torch.no_grad()
def try_out(plan: Plan, net: nn.Module) -> list[str]:
    """Sees that the net, the coder and the loss fit together. Returns the names of the loss and its terms."""
    size = plan.model.manifest.input.size
    coder, blank = plan.model.family.coder(size), torch.zeros(1, size, size, 3, dtype=torch.uint8)
    wanted = [[1, *shape] for shape in coder.outputs.values()]
    try:
        maps = net.eval()(pixels_to_input(blank, plan.model.manifest.input))
    except (RuntimeError, AssertionError) as error:
        raise UsageError(f"{type(net).__name__} cannot take an image of {size} px: {error}") from error
    is_list = isinstance(maps, list | tuple) and all(isinstance(head, Tensor) for head in maps)
    given = [list(head.shape) for head in maps] if is_list else f"a {type(maps).__name__}"
    if given != wanted:
        raise UsageError(
            f"for one image of {size} px, {type(net).__name__} must return a list of maps of the shapes "
            f"{wanted}, and returned {given}"
        )
    nothing = coder.encode(Keypoints(np.empty((0, 2)), np.empty(0, int)))
    return list(
        terms_of(plan.learning.loss, maps, [torch.from_numpy(target)[None] for target in nothing], coder)
    )
