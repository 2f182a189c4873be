"""`dartlit label`."""

import argparse
import logging
from pathlib import Path

from dartlit.cli.flags import add_page_flags
from dartlit.cli.model_flags import add_scoring_flags, open_scoring_model
from dartlit.curation.settled_pictures import save_settled_pictures
from dartlit.errors import UsageError
from dartlit.media.files import is_photo
from dartlit.play.labelling.folder import Labelling
from dartlit.play.labelling.next_steps import training_commands
from dartlit.play.web.label_routes import label_app
from dartlit.play.web.server import Listener

_USUAL_PORT = 8181

logger = logging.getLogger(__name__)


def _parse(arguments: list[str]) -> argparse.Namespace:
    description = "Opens a page on which to correct a model's points, and writes labels.json as you go."
    parser = argparse.ArgumentParser("dartlit label", description=description)
    add = parser.add_argument
    add("source", type=Path, metavar="PHOTOS", help="a folder, searched at any depth, or a video")
    add(
        "--output", type=Path, metavar="DIR", help="for a video's pictures (default: NAME-pictures beside it)"
    )
    add_page_flags(parser, _USUAL_PORT)
    add_scoring_flags(parser)
    return parser.parse_args(arguments)


def main(arguments: list[str]) -> int:
    options = _parse(arguments)
    source = folder = options.source
    if source.is_file() and is_photo(source):
        raise UsageError(f"{source} is one photo: name its folder")
    if options.output and source.is_dir():
        raise UsageError("--output is for a video's pictures: a folder's labels.json is written in it")
    model = open_scoring_model(options)
    if source.is_file():
        folder = options.output or source.with_name(f"{source.stem}-pictures")
        logger.info("Looking through %s for the board at rest", source)
        logger.info("Its pictures are in %s", save_settled_pictures(source, folder, model))
    labelling, listener = Labelling(folder, model), Listener(options.port, _USUAL_PORT)
    try:
        listener.serve(label_app(labelling), not options.no_browser)
    finally:
        if count := len(labelling.labelled()):
            logger.info(
                "%d of %d photos are labelled. To train on them, and play:", count, len(labelling.paths)
            )
            for command in training_commands(folder):
                logger.info("  %s", command)
    return 0
