"""`dartlit play`."""

import argparse
import logging
import sys
from contextlib import closing
from pathlib import Path

import segno

from dartlit.cli.flags import add_page_flags
from dartlit.cli.model_flags import add_scoring_flags, model_loader
from dartlit.inference.follow.sources import Sources
from dartlit.media.cameras import is_live
from dartlit.play.session import Session, claiming
from dartlit.play.web.play_routes import play_app
from dartlit.play.web.server import Listener

_USUAL_PORT = 8180

logger = logging.getLogger(__name__)


def _parse(arguments: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser("dartlit play", description="Keeps the score on a page, and learns.")
    add = parser.add_argument
    add("sources", nargs="*", metavar="SOURCE", help="a camera or a video (default: choose on the page)")
    add("--home", type=Path, metavar="DIR", help="for games, pictures and models (default: ~/.dartlit)")
    add("--lan", action="store_true", help="let phones on this network in, by a QR code")
    add_page_flags(parser, _USUAL_PORT)
    add_scoring_flags(parser, "the one chosen on the page")
    parser.set_defaults(model=None)
    return parser.parse_intermixed_args(arguments)


def main(arguments: list[str]) -> int:
    options = _parse(arguments)
    if options.sources:
        Sources(options.sources).check()
    # A file may have the name of a camera that the page offers.
    sources = [name if is_live(name) else str(Path(name).absolute()) for name in options.sources]
    home, lan = options.home or Path.home() / ".dartlit", None
    with claiming(home), closing(Session(home, sources, model_loader(options), options.model)) as session:
        if options.lan:
            from dartlit.play.web.lan import open_lan

            lan = open_lan(home / "lan")
        listener = Listener(options.port, _USUAL_PORT, lan)
        if lan:
            segno.make(listener.address).terminal(sys.stderr, compact=True)
            logger.info("Scan this with a phone, and accept the warning about the certificate.")
        session.start()
        app = play_app(session, listener.is_stopping, listener.address if lan else None)
        listener.serve(app, not options.no_browser)
    return 0
