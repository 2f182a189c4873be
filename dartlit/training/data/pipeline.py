"""The data path: how a row is read, and the transforms that its sample goes through, in order."""

from collections.abc import Callable, Sequence
from functools import partial

from numpy.random import Generator

from dartlit.data.datasets.rendered import LifelikeImages
from dartlit.data.datasets.source import Images
from dartlit.data.labels.rows import Row
from dartlit.data.sample import Sample
from dartlit.models.task import Task
from dartlit.training.data.drift import drift
from dartlit.training.data.pasting import Paster, rendered_scene
from dartlit.training.data.patches import Patches, relight
from dartlit.training.data.reader import Reader
from dartlit.training.data.real_pairs import RealPairs
from dartlit.training.data.samples import ReadSample, Samples, stretched
from dartlit.training.data.turns import UsualTurn
from dartlit.training.runs.plan import DataPlan, ModelPlan


def _read_or_render(
    read: ReadSample, render: Callable[[Generator], Sample], share: float, row: Row, rng: Generator
) -> Sample:
    return render(rng) if share and rng.random() < share else read(row, rng)


def _paint_out_unsure(sample: Sample, rng: Generator) -> Sample:
    return sample.without_unsure()


def training_samples(
    rows: Sequence[Row],
    images: Images,
    data: DataPlan,
    model: ModelPlan,
    task: Task,
    reader_at: Callable[[int], Reader],
) -> Samples:
    """`reader_at` gives the reader of the rows' images at a size."""
    loading, pairs = data.loading, model.manifest.input.before
    size, coder, patches = loading.input_size, model.family.coder(loading.input_size), None
    if loading.patches and (stride := model.family.patch_stride):
        size = stride * round(loading.patch_zoom * size / stride)
        patches = Patches(
            count=loading.patches,
            size=min(loading.patch_size, size - size % 32 or size),  # A net halves it up to five times.
            stride=stride,
            tips_p=loading.patch_tips_p,
            calibration_p=loading.patch_calibration_p,
            scale=loading.patch_scale,
            turn_p=loading.patch_turn_p,
        )
        coder = model.family.coder(size).for_patches(patches.size)
    read: ReadSample = (
        partial(images.sample, size=size, pairs=pairs)
        if isinstance(images, LifelikeImages)
        else reader_at(size)
    )
    if pairs and loading.real_pairs:
        read = RealPairs(read, rows, loading.real_pairs)
    scenes = partial(rendered_scene, size, model.manifest.board, pairs)
    return Samples(
        rows,
        read=partial(_read_or_render, read, scenes, loading.rendered_share),
        transforms=[
            *([] if task.ignores_unsure else [_paint_out_unsure]),
            Paster(data.pasting, rows, images, size, model.manifest.board, data.augmentation.relight, pairs),
            data.augmentation,
            partial(stretched, size=size),
            drift,
            UsualTurn(rows),
        ],
        patches=patches,
        patch_transforms=[relight] if patches and data.augmentation.relight else [],
        encode=partial(task.encode, coder),
        pairs=pairs,
    )
