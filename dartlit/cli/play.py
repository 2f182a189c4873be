"""`dartlit play`."""

import argparse
import logging
import sys
from contextlib import ExitStack
from pathlib import Path

import segno

from dartlit.cli.flags import add_page_flags
from dartlit.cli.model_flags import add_scoring_flags, model_loader
from dartlit.inference.follow.sources import Sources
from dartlit.media.cameras import is_live
from dartlit.play.home import LAN, locked_home
from dartlit.play.session import Session
from dartlit.play.web.play_routes import play_app
from dartlit.play.web.server import Listener
from dartlit.play.web.webhooks import Webhook, is_webhook_address

_USUAL_PORT = 8180

logger = logging.getLogger(__name__)


def _webhook_address(text: str) -> str:
    if not is_webhook_address(text):
        raise argparse.ArgumentTypeError("expected an address such as http://HOST:PORT/PATH")
    return text


def _parse(arguments: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser("dartlit play", description="Keeps the score on a page, and learns.")
    add = parser.add_argument
    add("sources", nargs="*", metavar="SOURCE", help="a camera or a video (default: choose on the page)")
    add("--home", type=Path, metavar="DIR", help="for games, pictures and models (default: ~/.dartlit)")
    add("--lan", action="store_true", help="let phones on this network in, by a QR code")
    add(
        "--webhook",
        action="append",
        default=[],
        type=_webhook_address,
        metavar="URL",
        help="post each event to it as JSON; may be given several times",
    )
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
    with locked_home(home), ExitStack() as stack:
        # They close last, so that they send what the cameras report until the end.
        webhooks = stack.enter_context(ExitStack())
        session = Session(
            home, sources, model_loader(options), options.model, options.device in (None, "cpu")
        )
        stack.callback(session.close)
        for address in dict.fromkeys(options.webhook):
            webhooks.callback(Webhook(address, session.store.events).close)
        if options.lan:
            from dartlit.play.web.lan import open_lan

            lan = open_lan(home / LAN)
        listener = Listener(options.port, _USUAL_PORT, lan)
        if lan:
            segno.make(listener.address).terminal(sys.stderr, compact=True)
            logger.info("Scan this with a phone, and accept the warning about the certificate.")
        session.start()
        app = play_app(session, listener.is_stopping, listener.address if lan else None)
        listener.serve(app, not options.no_browser)
    return 0
