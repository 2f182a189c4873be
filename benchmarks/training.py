"""Times the loader alone, and training steps alone. Arguments are overrides of `dartlit train`."""

import resource
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import torch

from dartlit.cli.config.planning import plan_new_run
from dartlit.cli.notebook import load_data
from dartlit.models.net_input import pixels_to_input
from dartlit.training.data.samples import Batch
from dartlit.training.data_module import DartDataModule
from dartlit.training.distributed.hardware import choose_hardware
from dartlit.training.distributed.ranks import Ranks
from dartlit.training.runs.plan import Plan

SECONDS = 10


def images_a_second(step: Callable[[], int], warm_up: int) -> float:
    for _ in range(warm_up):
        step()
    images, start = 0, time.perf_counter()
    while time.perf_counter() - start < SECONDS:
        images += step()
    return images / (time.perf_counter() - start)


def batches_of(data: DartDataModule) -> Iterator[Batch]:
    loader = data.train_dataloader()
    while True:
        yield from loader


def training_step(
    plan: Plan, data: DartDataModule, batch: Batch, device: str, precision: str
) -> Callable[[], int]:
    net = data.task.wrap(plan.model.family.build_net()).to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
    optimiser = plan.learning.optimisation.optimiser(net)
    images, targets = batch.images.to(device), [target.to(device) for target in batch.targets]
    dtype = torch.bfloat16 if precision == "bf16-mixed" else torch.float16

    def step() -> int:
        optimiser.zero_grad()
        with torch.autocast(device, dtype, enabled=precision.endswith("mixed")):
            terms = data.task.loss(plan.learning.loss)(
                net(pixels_to_input(images, plan.model.manifest.input)), targets, data.coder
            )
        loss = torch.stack(list(terms.values())).sum()
        loss.backward()
        optimiser.step()
        loss.item()  # waits for a GPU
        return len(batch.indices)

    return step


def main() -> None:
    plan = plan_new_run(sys.argv[1:], Path())
    device, precision, *_ = choose_hardware(plan.trainer.options, Ranks())
    data = load_data(sys.argv[1:])
    batches = batches_of(data)
    print(f"{plan.data.loading.input_size} px, batch {plan.data.loading.batch_size}, {device}, {precision}")
    # Long enough to fill the caches.
    loading = images_a_second(lambda: len(next(batches).indices), warm_up=200)
    learning = images_a_second(training_step(plan, data, next(batches), device, precision), warm_up=3)
    print(f"loader: {loading:.0f} augmented images/s")
    print(f"training steps: {learning:.1f} images/s")
    print(f"the loader's share, with no workers: {learning / (loading + learning):.0%}")
    print(f"peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20:.1f} GiB")


if __name__ == "__main__":
    main()
