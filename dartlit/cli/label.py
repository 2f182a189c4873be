"""`dartlit label`."""

import argparse
from pathlib import Path

from dartlit.cli.flags import add_page_flags
from dartlit.cli.model_flags import add_scoring_flags, open_scoring_model
from dartlit.play.labelling.folder import Labelling
from dartlit.play.web.label_routes import label_app
from dartlit.play.web.server import Listener

_USUAL_PORT = 8181


def main(arguments: list[str]) -> int:
    description = "Opens a page on which to correct a model's points, and writes labels.json as you go."
    parser = argparse.ArgumentParser("dartlit label", description=description)
    parser.add_argument("photos", type=Path, metavar="PHOTOS", help="a folder, searched at any depth")
    add_page_flags(parser, _USUAL_PORT)
    add_scoring_flags(parser)
    options = parser.parse_args(arguments)
    labelling = Labelling(options.photos, open_scoring_model(options))
    Listener(options.port, _USUAL_PORT).serve(label_app(labelling), not options.no_browser)
    return 0
