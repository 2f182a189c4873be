"""`dartlit judge`."""

import argparse
import json
from pathlib import Path

from dartlit.cli.model_flags import add_scoring_flags, open_scoring_model
from dartlit.common.progress import with_progress
from dartlit.data.labels.events_file import read_events
from dartlit.errors import UsageError
from dartlit.inference.follow.sources import Sources
from dartlit.reports.following import describe_error, describe_following, following_figures, judge_following


def _parse(arguments: list[str]) -> argparse.Namespace:
    description = "Follows a recorded game, and holds its throws and takeouts against the true ones."
    parser = argparse.ArgumentParser("dartlit judge", description=description)
    add = parser.add_argument
    add("sources", nargs="+", metavar="SOURCE", help="a video or a folder of stills, for each camera")
    add("--events", type=Path, required=True, metavar="FILE.json", help="the true events")
    add("--json", action="store_true", help="print the figures and the errors as JSON")
    add_scoring_flags(parser)
    return parser.parse_intermixed_args(arguments)


def main(arguments: list[str]) -> int:
    options = _parse(arguments)
    sources = Sources(options.sources)
    if sources.kind == "cameras":
        raise UsageError("a live camera has no end to judge: name a video, or a folder of stills")
    true = read_events(options.events, of_stills=sources.kind == "folders")
    sources.check()
    steps = with_progress(sources, "Following")
    counted = judge_following(open_scoring_model(options), steps, len(options.sources), true)
    if options.json:
        print(json.dumps(following_figures(counted)))
    else:
        for error in counted.errors:
            print(describe_error(error, "still {:.0f}" if sources.kind == "folders" else "{:.1f} s"))
        print(describe_following(counted))
    return int(sources.failures > 0)
