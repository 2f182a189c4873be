"""Trains the numeral reader on rendered number rings. docs/orientation.md has the recipe."""

import argparse
from collections import deque
from collections.abc import Iterator, Sequence
from pathlib import Path

import cv2
import numpy as np
import torch
from torch import Tensor

from dartlit.domain.board import SECTORS
from dartlit.models.numerals.reader import CLASSES, WEIGHTS
from dartlit.models.numerals.strip import normalise
from dartlit.training.numerals.net import NumeralNet
from dartlit.training.numerals.rendering import NO_NUMERAL, render_strip
from dartlit.training.optim.muon import Muon

# Rendering a strip costs as much as training on it, so each is seen four times on average.
BATCH, NEW_A_BATCH, KEPT = 4, 1, 2000
LR, WEIGHT_DECAY = 0.01, 0.03
REPORT_EVERY = 500


def batches(fonts: Sequence[Path], rng: np.random.Generator) -> Iterator[tuple[Tensor, Tensor]]:
    """Strips `[B, 3, H, W]`, and the probabilities `[B, sector, class]` that they should get."""
    kept = deque((render_strip(fonts, rng) for _ in range(KEPT // 10)), KEPT)
    while True:
        kept.extend(render_strip(fonts, rng) for _ in range(NEW_A_BATCH))
        strips, targets = [], []
        for index in rng.integers(len(kept), size=BATCH):
            strip, places = kept[index]
            mirrored = int(rng.integers(2))
            target = np.eye(CLASSES, dtype=np.float32)[places + mirrored * len(SECTORS)]
            target[places == NO_NUMERAL] = 1 / CLASSES
            along = 1 - 2 * mirrored
            strips.append(
                normalise(np.roll(strip, rng.integers(-2, 3, 2), (0, 1)))[:, ::along, rng.permutation(3)]
            )
            targets.append(target[::along])
        yield torch.from_numpy(np.stack(strips)).permute(0, 3, 1, 2), torch.from_numpy(np.stack(targets))


def train(fonts: Sequence[Path], steps: int, seed: int) -> NumeralNet:
    torch.manual_seed(seed)
    net = NumeralNet().to(memory_format=torch.channels_last)
    optimiser = Muon(net, LR, WEIGHT_DECAY)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min((step + 1) / 50, 1 - step / steps)
    )
    losses = []
    for step, (strips, targets) in zip(
        range(1, steps + 1), batches(fonts, np.random.default_rng(seed)), strict=False
    ):
        loss = torch.nn.functional.cross_entropy(net(strips).flatten(0, 1), targets.flatten(0, 1))
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
        losses.append(loss.item())
        if step % REPORT_EVERY == 0:
            print(f"step {step}: loss {np.mean(losses[-REPORT_EVERY:]):.3f}", flush=True)
    # Batches this small leave noisy statistics, so they are measured again on many.
    settling = zip(range(min(steps, 100)), batches(fonts, np.random.default_rng([seed, 1])), strict=False)
    torch.optim.swa_utils.update_bn((strips for _, (strips, _) in settling), net)
    return net.eval()


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("fonts", type=Path, help="a folder, searched for .ttf and .otf files")
    parser.add_argument("--steps", type=int, default=10_000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--output", type=Path, default=WEIGHTS, help="default: the packaged weights")
    options = parser.parse_args(arguments)
    fonts = sorted(options.fonts.rglob("*.[ot]tf"))
    if not fonts:
        parser.error(f"there is no .ttf or .otf file under {options.fonts}")
    torch.set_num_threads(1)
    cv2.setNumThreads(1)
    weights = train(fonts, options.steps, options.seed).fused_weights()
    halves = {name: array.astype(np.float16) for name, array in weights.items()}
    np.savez_compressed(options.output, allow_pickle=False, **halves)


if __name__ == "__main__":
    main()
