"""Writes an export aside, checks it, and only then puts it in its place."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from torch import Tensor, nn

from dartlit.common.atomic import write_atomically
from dartlit.common.outputs import Outputs
from dartlit.data.datasets.source import Images
from dartlit.data.labels.rows import Row
from dartlit.domain.arrays import Pixels
from dartlit.domain.comparison import Comparison
from dartlit.export.check import (
    Agreement,
    check_float_net,
    measure_agreement,
    milliseconds_a_pass,
    require_as_accurate,
    require_near,
)
from dartlit.inference.backends import model_files
from dartlit.inference.detector import Detector
from dartlit.media.input_form import InputForm
from dartlit.models.family import NcnnLayers
from dartlit.models.manifest import Manifest
from dartlit.models.model_file import load_model
from dartlit.models.net_input import normalise
from dartlit.models.registry import family_for_export, manifest_keys
from dartlit.reports.results import compare_results, evaluate, metrics_of


@dataclass(frozen=True)
class Int8:
    calibration: Sequence[Pixels]
    labelled: tuple[Sequence[Row], Images] | None


class Int8Cost(NamedTuple):
    """Each pair is float, then int8."""

    milliseconds: list[float]
    pcs: list[float] | None
    comparison: Comparison | None


class Exported(NamedTuple):
    files: list[Path]
    agreement: Agreement
    int8: Int8Cost | None


class _Normalised(nn.Module):
    """Takes RGB in 0..1, whatever the net's own normalisation is."""

    def __init__(self, net: nn.Module, form: InputForm) -> None:
        super().__init__()
        self.net, self.form = net, form

    def forward(self, rgb: Tensor) -> tuple[Tensor, ...]:
        # pnnx makes one output of each member of a tuple.
        return tuple(self.net(normalise(rgb, self.form)))


def claim_export(outputs: Outputs, output: Path) -> None:
    # Imported on demand: each converter takes seconds to load.
    if output.suffix.lower() == ".onnx":
        from dartlit.export.to_onnx import is_our_onnx

        outputs.claim(output, is_our_onnx)
    else:
        from dartlit.inference.backends.ncnn_model import is_our_graph, is_our_weights

        outputs.claim(output.with_suffix(".bin"), is_our_weights)
        outputs.claim(output, is_our_graph)


def export_model(
    source: Detector,
    model: Path,
    output: Path,
    form: InputForm,
    images: Sequence[Pixels],
    detection_layer: bool,
    int8: Int8 | None,
    least_agreement: float | None,
    any_size: bool = False,
) -> Exported:
    """`source` is the file `model`, opened.

    Where `form` leaves out a second input that the model has, the export carries a graph for pairs as well.
    """
    own = [type(source.family)]
    net = _Normalised(load_model(model, own)[0], source.manifest.input).eval()
    family = family_for_export(source.family, form.size)
    ending = source.family.ncnn_layers(form.size, source.manifest.selection) if detection_layer else None
    forms = [form]
    if source.manifest.input.before and not form.before:
        forms.append(form.model_copy(update={"before": True}))
    manifests = [
        source.manifest.model_copy(update={"input": each, **manifest_keys(family)}) for each in forms
    ]
    with TemporaryDirectory() as scratch:
        drafts = [Path(scratch, name + output.suffix.lower()) for name in ("draft", "pair")[: len(forms)]]
        for draft, manifest in zip(drafts, manifests, strict=True):
            _write(net, manifest, source, ending, any_size or manifest.input != form, draft)
        export = Detector.load(_joined(*drafts), own=own)
        agreement, cost = check_float_net(source, export, images, least_agreement), None
        if int8:
            from dartlit.export.quantise import quantise

            for draft, manifest in zip(drafts, manifests, strict=True):
                fed = [image for image in int8.calibration if manifest.input.before or image.shape[2] == 3]
                quantise(draft, manifest, fed)
            quantised = Detector.load(_joined(*drafts), own=own)
            agreement = measure_agreement(source, quantised, images)
            require_near(source, agreement, images, least_agreement, "Calibrate on more photos")
            cost = _int8_cost([export, quantised], int8, may_lose=least_agreement is not None)
        files = model_files(output)[::-1]
        for target, written in zip(files, model_files(drafts[0])[::-1], strict=True):
            write_atomically(target, written.read_bytes())
    return Exported(list(files), agreement, cost)


def _write(
    net: nn.Module,
    manifest: Manifest,
    source: Detector,
    ending: NcnnLayers | None,
    any_size: bool,
    path: Path,
) -> None:
    if path.suffix == ".onnx":
        from dartlit.export.to_onnx import write_onnx

        write_onnx(net, manifest, list(source.coder.outputs_for(manifest.input.before)), path, any_size)
    else:
        from dartlit.export.to_ncnn import write_ncnn

        write_ncnn(net, manifest, ending, path)


def _joined(draft: Path, pair: Path | None = None) -> Path:
    if pair and draft.suffix == ".onnx":
        from dartlit.export.to_onnx import carry_onnx

        carry_onnx(draft, pair)
    elif pair:
        from dartlit.export.to_ncnn import carry_ncnn

        carry_ncnn(draft, pair)
    return draft


def _int8_cost(models: Sequence[Detector], int8: Int8, may_lose: bool) -> Int8Cost:
    milliseconds = milliseconds_a_pass(models, int8.calibration[0])
    if int8.labelled is None:
        return Int8Cost(milliseconds, None, None)
    results = [evaluate(model, *int8.labelled) for model in models]
    if not may_lose:
        require_as_accurate(*results)
    return Int8Cost(
        milliseconds, [metrics_of(judged)["pcs"] for judged in results], compare_results(*results)
    )
