"""Times each stage from a cropped JPEG to its score, for each back end, on two threads."""

import argparse
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import cv2

from dartlit import Scorer
from dartlit.domain.verify import shows_board
from dartlit.export.exporting import Int8, export_model
from dartlit.inference.detector import Detector
from dartlit.inference.record import make_record
from dartlit.media.files import media_in
from dartlit.media.photo import Photo

THREADS = 2


def time_stages(path: Path, photos: list[Path]) -> dict[str, float]:
    times = defaultdict(list)

    @contextmanager
    def stage(name: str) -> Iterator[None]:
        start = time.perf_counter()
        yield
        times[name].append(1000 * (time.perf_counter() - start))

    model = Detector.load(path, THREADS)
    manifest = model.manifest
    for file in photos:
        with stage("read"):
            photo = Photo(file, manifest.input.size)
            image = photo.as_input()
        with stage("net"):
            maps = model.run(image)
        with stage("decode, NMS, score"):
            seen = model.select(model.decode(maps))
            make_record(None, seen, photo.size)
        if seen.calibration is not None:
            with stage("verify"):
                shows_board(image, seen.calibration)
        with stage("Scorer.score"):
            Scorer(model).score(file)
    return {name: median(own) for name, own in times.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path, help="a trained .safetensors model")
    parser.add_argument("photos", type=Path, help="a folder of cropped photos that the model can score")
    options = parser.parse_args()
    cv2.setNumThreads(THREADS)
    photos = media_in(options.photos)[:30]
    source = Detector.load(options.model)
    form = source.manifest.input
    images = [Photo(file, form.size).as_input() for file in photos[:8]]
    with TemporaryDirectory() as scratch:
        models = {"torch": options.model}
        for name, file in {
            "ONNX Runtime": "a.onnx",
            "ONNX Runtime, int8": "b.onnx",
            "ncnn": "c.param",
        }.items():
            models[name] = Path(scratch, file)
            int8 = Int8(images, None) if "int8" in name else None
            export_model(source, options.model, models[name], form, images[:2], False, int8, 0)
        print(f"{form.size} px, medians over {len(photos)} photos, in ms")
        for name, path in models.items():
            stages = time_stages(path, photos)
            parts = sum(ms for stage, ms in stages.items() if stage != "Scorer.score")
            listing = " | ".join(f"{stage} {ms:.2f}" for stage, ms in stages.items())
            print(f"{name}: {listing} | the net's share {100 * stages['net'] / parts:.0f}%")


if __name__ == "__main__":
    main()
