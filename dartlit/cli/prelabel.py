"""`dartlit prelabel`."""

import argparse
from pathlib import Path

from dartlit.cli.exits import report
from dartlit.cli.flags import whole_number
from dartlit.cli.model_flags import add_model_flags, open_model
from dartlit.curation.prelabelling import PREVIEWS, prelabel
from dartlit.models.starter import STARTER

_NEXT_STEPS = """\
{tasks} tasks, the least certain first. No board was found in {without_board} of them.
  1. Start Label Studio with LABEL_STUDIO_LOCAL_FILES_SERVING_ENABLED=true and
     LABEL_STUDIO_LOCAL_FILES_DOCUMENT_ROOT={folder}
  2. Make a project with {folder}/config.xml as its labelling interface.
  3. Add {folder}/{previews} as its Local Files source storage, and do not sync it.
  4. Import {folder}/tasks.json, correct the points, and export as JSON.
  5. dartlit convert EXPORT.json --output {photos}/labels.json --merge"""


def main(arguments: list[str]) -> int:
    description = "Makes Label Studio tasks from photos and videos, with a model's points filled in."
    parser = argparse.ArgumentParser("dartlit prelabel", description=description)
    parser.add_argument(
        "photos", type=Path, metavar="PHOTOS", help="a video, or a folder, searched at any depth"
    )
    parser.add_argument("--output", type=Path, required=True, metavar="DIR")
    parser.add_argument("--model", type=Path, default=STARTER, help="default: the starter")
    parser.add_argument(
        "--every", type=whole_number(1), metavar="N", help="take every Nth frame (default: one a second)"
    )
    add_model_flags(parser)
    options = parser.parse_args(arguments)
    done = prelabel(open_model(options.model, options), options.photos, options.output, options.every)
    status = max(map(report, done.errors), default=0)
    home = options.photos if options.photos.is_dir() else options.output
    places = {"folder": options.output.absolute(), "previews": PREVIEWS, "photos": home}
    print(_NEXT_STEPS.format(**done._asdict(), **places))
    return status
