"""How many totals the light install gives otherwise than this one, beside how many a resaved photo changes.

The argument is the Python of an environment that has the light install's packages. The photos are `raw`, and
the validation folders of the labelled sets.
"""

import json
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from real_sets import VAL_FOLDERS, root_of

from dartlit.media.encode import encode_image
from dartlit.media.files import media_in
from dartlit.media.read import read_image


def totals(python: str, photos: list[Path]) -> list[int | None]:
    command = [python, "-m", "dartlit", "predict", "--json", *map(str, photos)]
    printed = subprocess.run(command, stdout=subprocess.PIPE, text=True).stdout
    return [json.loads(line)["total"] for line in printed.splitlines()]


def main() -> None:
    folders = {"raw": [root_of("raw")]}
    folders |= {
        name: [root_of(name) / part for part in named.split(",")] for name, named in VAL_FOLDERS.items()
    }
    print(
        "| Set | Photos | Other totals in the light install | Other totals once resaved |\n"
        + "| --- " * 4
        + "|"
    )
    for name, places in folders.items():
        photos = [photo for place in places for photo in media_in(place)]
        with TemporaryDirectory() as scratch:
            copies = [Path(scratch, f"{number}.jpg") for number in range(len(photos))]
            for photo, copy in zip(photos, copies, strict=True):
                copy.write_bytes(encode_image(read_image(photo).pixels, quality=90))
            full, *others = (
                totals(sys.executable, photos),
                totals(sys.argv[1], photos),
                totals(sys.executable, copies),
            )
        light, resaved = (sum(a != b for a, b in zip(full, other, strict=True)) for other in others)
        print(f"| {name} | {len(photos)} | {light} | {resaved} |", flush=True)


if __name__ == "__main__":
    main()
