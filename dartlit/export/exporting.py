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
from dartlit.domain.comparison import Comparison, compare
from dartlit.domain.metrics import summarise
from dartlit.export.check import (
    Agreement,
    check_float_net,
    measure_agreement,
    milliseconds_a_pass,
    require_near,
)
from dartlit.inference.detector import Detector
from dartlit.media.input_form import InputForm
from dartlit.models.model_file import load_model
from dartlit.models.net_input import normalise
from dartlit.models.registry import family_for_export, manifest_keys
from dartlit.reports.results import evaluate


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
    least_agreement: float,
    any_size: bool = False,
) -> Exported:
    """`source` is the file `model`, opened."""
    own = [type(source.family)]
    net = _Normalised(load_model(model, own)[0], source.manifest.input).eval()
    family = family_for_export(source.family, form.size)
    manifest = source.manifest.model_copy(update={"input": form, **manifest_keys(family)})
    ending = source.family.ncnn_layers(form.size, manifest.selection) if detection_layer else None
    with TemporaryDirectory() as scratch:
        draft = Path(scratch, f"draft{output.suffix.lower()}")
        if draft.suffix == ".onnx":
            from dartlit.export.to_onnx import write_onnx

            write_onnx(net, manifest, list(source.coder.outputs), draft, any_size)
            files = {output: draft}
        else:
            from dartlit.export.to_ncnn import write_ncnn

            write_ncnn(net, manifest, ending, draft)
            files = {output.with_suffix(".bin"): draft.with_suffix(".bin"), output: draft}
        export = Detector.load(draft, own=own)
        agreement, cost = check_float_net(source, export, images, least_agreement), None
        if int8:
            from dartlit.export.quantise import quantise

            quantise(draft, manifest, int8.calibration)
            quantised = Detector.load(draft, own=own)
            agreement = measure_agreement(source, quantised, images)
            require_near(agreement, least_agreement, "Calibrate on more photos")
            cost = _int8_cost([export, quantised], int8)
        for target, written in files.items():
            write_atomically(target, written.read_bytes())
    return Exported(list(files), agreement, cost)


def _int8_cost(models: Sequence[Detector], int8: Int8) -> Int8Cost:
    milliseconds = milliseconds_a_pass(models, int8.calibration[0])
    if int8.labelled is None:
        return Int8Cost(milliseconds, None, None)
    outcomes = [[result.outcome for result in evaluate(model, *int8.labelled)] for model in models]
    return Int8Cost(milliseconds, [summarise(own)["pcs"] for own in outcomes], compare(*outcomes))
