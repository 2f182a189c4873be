"""`dartlit predict`."""

import argparse
import json
import sys
from pathlib import Path

from tqdm import tqdm

from dartlit.cli.flags import whole_number
from dartlit.cli.model_flags import add_scoring_flags, open_scoring_model
from dartlit.common.progress import with_progress
from dartlit.common.terminal import one_line
from dartlit.inference.overlays import Overlays
from dartlit.inference.pipeline import files_of, score_path
from dartlit.inference.record import Record
from dartlit.media.files import holds_video
from dartlit.media.photo import Photo

_FRAME_WIDTH = len(" #123456 (1234.56 s)")


def _parse(arguments: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser("dartlit predict", description="Scores photos and videos.")
    add = parser.add_argument
    add("paths", nargs="+", metavar="PATH", help="photos, videos, and folders of them")
    add("--before", metavar="PHOTO", help="an earlier picture from this camera: score only the new darts")
    add("--json", action="store_true", help="print one line of JSON an image or frame")
    add("--overlay", type=Path, metavar="DIR", help="write each image with its board and darts drawn")
    add("--every", type=whole_number(1), default=1, metavar="N", help="score every Nth frame of a video")
    add_scoring_flags(parser)
    return parser.parse_intermixed_args(arguments)


def _table_line(record: Record, width: int) -> str:
    name = one_line(str(record["image"]))
    if "frame" in record:
        name += f" #{record['frame']}" + ("" if record["time"] is None else f" ({record['time']:.2f} s)")
    darts = [f"{d['segment']} ({d['wire_mm']:.1f} mm from {d['runner_up']})" for d in record["darts"]]
    details = {
        "ok": ", ".join(darts) or "no darts",
        "no_board": "no board",
        "error": f"error: {record.get('error')}",
    }
    total = "-" if record["total"] is None else record["total"]
    warnings = "".join(f"  [{code}]" for code in record["warnings"])
    return f"{name:{width}}  {total:>5}  {details[record['status']]}{warnings}"


def main(arguments: list[str]) -> int:
    options = _parse(arguments)
    model = open_scoring_model(options)
    before = Photo(options.before, model.manifest.input.size) if options.before else None
    files = [file for path in options.paths for file in files_of(path)]
    videos = any(holds_video(Path(file)) for file in files)
    overlays = options.overlay and Overlays(options.overlay, [*files, options.before])
    width = min(60, max(len(one_line(name)) for name in ["image", *files])) + _FRAME_WIDTH * videos
    if not options.json:
        print(f"{'image':{width}}  total  darts")
    errors = count = 0
    results = (scored for file in files for scored in score_path(model, file, options.every, before))
    for scored in with_progress(results, "Scoring", None if videos else len(files)):
        errors, count = errors + (scored.record["status"] == "error"), count + 1
        tqdm.write(json.dumps(scored.record) if options.json else _table_line(scored.record, width))
        sys.stdout.flush()
        if overlays:
            overlays.write(scored)
    if errors:
        print(f"error: {errors} of {count} images could not be scored", file=sys.stderr)
    return int(errors > 0)
