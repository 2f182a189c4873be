"""`dartlit export`."""

import argparse
import math
from pathlib import Path

from dartlit.cli.flags import whole_number
from dartlit.cli.labelled import add_label_flags, choose_rows
from dartlit.cli.model_flags import add_model_flags, open_model
from dartlit.common.outputs import Outputs
from dartlit.errors import UsageError
from dartlit.export.exporting import Exported, Int8, claim_export, export_model
from dartlit.export.trial_images import cropped_photos, rendered_images, spread, with_pairs
from dartlit.media.input_form import InputForm
from dartlit.models.starter import model_path

_Triple = tuple[float, float, float]
# Mean and deviation, of RGB in 0..1.
_VALUES: dict[str, tuple[_Triple, _Triple]] = {
    "0-1": ((0, 0, 0), (1, 1, 1)),
    "0-255": ((0, 0, 0), (1 / 255, 1 / 255, 1 / 255)),
    "imagenet": ((0.485, 0.456, 0.406), (0.229, 0.224, 0.225)),
}
_ZERO_POINTS = {"uint8": 0, "int8": -128}


def _shares(text: str) -> _Triple:
    try:
        red, green, blue = map(float, text.split(",") if "," in text else [text] * 3)
    except ValueError:
        red = green = blue = math.nan
    if not all(0 <= share <= 1 for share in (red, green, blue)):
        raise argparse.ArgumentTypeError(f"expected R,G,B, each from 0 to 1 (not to 255), got {text}")
    return red, green, blue


def _scale(text: str) -> float:
    try:
        numerator, _, denominator = text.partition("/")
        scale = float(numerator) / float(denominator or 1)
    except (ValueError, ZeroDivisionError):
        scale = math.nan
    if not 1e-9 < scale < 1e9:
        raise argparse.ArgumentTypeError(f"expected a number above 0, such as 0.0078 or 1/128, got {text}")
    return scale


def _parse(arguments: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser("dartlit export", description="Writes a model for ONNX Runtime or ncnn.")
    add = parser.add_argument
    add("model", type=Path, metavar="MODEL", help="a .safetensors file")
    add("--output", type=Path, required=True, metavar="FILE.onnx|FILE.param")
    add = parser.add_argument_group("ONNX").add_argument
    add("--before", action="store_true", help="with the picture before as a second input of the graph itself")
    add(
        "--any-size", action="store_true", help="with open sides, so that follow runs it only on what changed"
    )
    add("--layout", choices=["nchw", "nhwc"], default="nchw")
    add("--channels", choices=["rgb", "bgr"], default="rgb")
    add("--dtype", choices=["float32", "float16", *_ZERO_POINTS], default="float32", help="of the input")
    add("--values", choices=_VALUES, help="of a float input, or before --scale (default: 0-1)")
    add("--mean", type=_shares, metavar="R,G,B", help="with --std, in place of --values")
    add("--std", type=_shares, metavar="R,G,B")
    add("--scale", type=_scale, help="an integer q stands for (q - zero point) × scale (default: 1/255)")
    add("--zero-point", type=int, metavar="Q", help="default: 0 for uint8, -128 for int8")
    add("--int8", action="store_true", help="quantise the net; needs --labels or --photos")
    add(
        "--least-agreement",
        type=whole_number(0, 100),
        metavar="PERCENT",
        help="of a quantised export's totals (default: as many as chance allows)",
    )
    add = parser.add_argument_group("ncnn").add_argument
    add("--detection-layer", action="store_true", help="end the graph with ncnn's own decoding and NMS")
    photos = parser.add_argument_group("photos to check the export on (default: rendered ones)")
    photos.add_argument("--photos", nargs="+", metavar="PATH", help="unlabelled photos, or folders of them")
    add_label_flags(photos, required=False)
    add_model_flags(parser)
    return parser.parse_args(arguments)


def _check_flags(options: argparse.Namespace) -> None:
    suffix, scaled = options.output.suffix.lower(), options.values or options.mean or options.std
    plain = (options.layout, options.channels, options.dtype) == ("nchw", "rgb", "float32") and not scaled
    lowest = _ZERO_POINTS.get(options.dtype)
    mistakes = {
        "--output must end in .onnx or .param": suffix not in (".onnx", ".param"),
        "export starts from a .safetensors model": options.model.suffix.lower()
        in (".onnx", ".param", ".bin"),
        "--int8 and the input's form are for ONNX": suffix == ".param" and (options.int8 or not plain),
        "--before is for ONNX": suffix == ".param" and options.before,
        "--any-size goes with --before": options.any_size and not options.before,
        "--detection-layer is for ncnn": suffix == ".onnx" and options.detection_layer,
        "an integer input holds the pixels as they are: add --scale, or drop --values, --mean and --std": (
            lowest is not None and scaled and not options.scale
        ),
        "--scale and --zero-point are for --dtype uint8 or int8": (
            lowest is None and (options.scale or options.zero_point is not None)
        ),
        f"--zero-point must be a value of {options.dtype}": (
            lowest is not None and not lowest <= (options.zero_point or 0) <= lowest + 255
        ),
        "--mean and --std go together, in place of --values": (
            bool(options.mean) != bool(options.std) or (options.mean and options.values)
        ),
        "--std must be above 0": options.std and min(options.std) <= 0,
        "--int8 needs photos to calibrate on: add --labels FILE or --photos DIR": (
            options.int8 and not (options.labels or options.photos)
        ),
    }
    for message, made in mistakes.items():
        if made:
            raise UsageError(message)


def _input_form(options: argparse.Namespace, size: int) -> InputForm:
    shares = (options.mean, options.std) if options.mean else _VALUES[options.values or "0-1"]
    order = -1 if options.channels == "bgr" else 1
    mean, deviation = ([round(255 * share, 6) for share in triple[::order]] for triple in shares)
    form = {"size": size, "mean": mean, "deviation": deviation}
    form |= {key: getattr(options, key) for key in ("layout", "channels", "dtype", "before")}
    if options.dtype in _ZERO_POINTS:
        zero_point = _ZERO_POINTS[options.dtype] if options.zero_point is None else options.zero_point
        form |= {"scale": options.scale or 1 / 255, "zero_point": zero_point}
    return InputForm.model_validate(form)


def _describe(exported: Exported) -> str:
    lines = [f"Wrote {path} ({path.stat().st_size / 1e6:.2f} MB)" for path in exported.files]
    lines.append(f"Checked against the source: {exported.agreement}")
    if cost := exported.int8:
        before, after = cost.milliseconds
        lines.append(
            f"Speed here: {before:.1f} ms a pass in float32, {after:.1f} ms in int8 ({before / after:.2f}×)"
        )
        if cost.pcs and cost.comparison:
            images, (low, high) = cost.comparison["images"], cost.comparison["pcs_difference_interval"]
            lines.append(
                f"PCS on {images} images: {cost.pcs[0]:.1f} in float32, {cost.pcs[1]:.1f} in int8 "
                f"(95% interval of the change: {low:+.1f} to {high:+.1f})"
            )
        else:
            lines.append("PCS was not measured: that needs --labels")
    return "\n".join(lines)


def main(arguments: list[str]) -> int:
    options = _parse(arguments)
    _check_flags(options)
    claim_export(Outputs([options.model, *(options.labels or []), *options.code]), options.output)
    source = open_model(model_path(options.model), options)
    if options.before and not source.manifest.input.before:
        raise UsageError(f"--before needs a model with a second input, and {options.model} has none")
    size = source.manifest.input.size
    images = calibration = cropped_photos(source, options.photos) if options.photos else []
    labelled = None
    if options.labels:
        rows, others, folder = choose_rows(options)
        labelled, images = (rows, folder), [folder.read(row, size) for row in spread(rows)]
        if options.int8 and not options.photos:
            # The rows left out, where there are any, so that int8 is judged on photos that it has not seen.
            others, _ = folder.check(spread(others))
            calibration = [folder.read(row, size) for row in others] or images
    images = images or list(rendered_images(source.manifest))
    if source.manifest.input.before:
        images, calibration = with_pairs(images), with_pairs(calibration)
    int8 = Int8(calibration, labelled) if options.int8 else None
    form = _input_form(options, size)
    exported = export_model(
        source,
        options.model,
        options.output,
        form,
        images,
        options.detection_layer,
        int8,
        options.least_agreement,
        options.any_size,
    )
    print(_describe(exported))
    return 0
