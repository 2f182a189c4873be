"""`dartlit render`."""

import argparse
from pathlib import Path

from dartlit.cli.flags import whole_number
from dartlit.common.outputs import can_name_a_file
from dartlit.data.datasets.rendered import RenderedImages
from dartlit.data.datasets.source import Images
from dartlit.data.labels.json_file import read_labels
from dartlit.data.labels.rows import BadRow, Row, report_bad_rows
from dartlit.data.labels.splits import VAL_FRACTION
from dartlit.data.labels.tally import BAD_ROWS, report_reading
from dartlit.data.synthetic import scene as plain
from dartlit.data.synthetic.film.script import Script
from dartlit.data.synthetic.lifelike import scene as lifelike
from dartlit.data.synthetic.lifelike.visits import Visits
from dartlit.data.synthetic.write import write_set
from dartlit.domain.board import STANDARD_BOARD


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(
        "dartlit render", description="Draws boards with darts, and their labels."
    )
    parser.add_argument("--output", type=Path, required=True, metavar="DIR")
    rows_from = parser.add_mutually_exclusive_group()
    rows_from.add_argument(
        "--count", type=whole_number(1), default=200, help="images to invent (default: 200)"
    )
    rows_from.add_argument("--labels", type=Path, metavar="FILE", help="draw the rows of this file instead")
    rows_from.add_argument(
        "--game", type=whole_number(1, 10_000), metavar="VISITS", help="a video instead, with its true events"
    )
    parser.add_argument("--cameras", type=whole_number(1, 3), metavar="N", help="of --game (default: 1)")
    parser.add_argument(
        "--size", type=whole_number(32, 4096), default=800, help="side in pixels (default: 800)"
    )
    parser.add_argument("--lifelike", action="store_true", help="as the starter was trained on")
    parser.add_argument(
        "--visits", action="store_true", help="each lifelike scene before and after each dart"
    )
    parser.add_argument("--seed", type=whole_number(0), default=0)
    parser.add_argument(
        "--on-bad", choices=["error", "skip"], default="error", help="for rows that cannot be drawn"
    )
    options = parser.parse_args(arguments)
    if options.cameras and not options.game:
        parser.error("--cameras is for --game")
    if options.game:
        return _render_game(options)
    renderer = lifelike if options.lifelike or options.visits else plain

    if options.labels:
        rows, bad = read_labels(options.labels)
        bad += [BadRow(row.id, row.path, fault) for row in rows if (fault := _fault(row))]
        report_bad_rows(options.labels, bad, options.on_bad, "--on-bad skip")
        rows = [row for row in rows if not _fault(row)]
        report_reading(options.labels, rows, {BAD_ROWS: len(bad)})
    else:
        val = round(options.count * VAL_FRACTION)
        rows = renderer.invent_rows("train", options.count - val, options.seed, STANDARD_BOARD)
        rows += renderer.invent_rows("val", val, options.seed, STANDARD_BOARD)
    images: Images = RenderedImages(renderer.draw_row, options.seed, STANDARD_BOARD)
    if options.visits:
        images = visits = Visits(rows, options.seed, STANDARD_BOARD)
        rows = visits.rows
    labels = write_set(options.output, rows, options.size, images.read)
    print(f"{len(rows)} rendered images, labelled in {labels}")
    return 0


def _render_game(options: argparse.Namespace) -> int:
    # Imported on demand: only video needs PyAV.
    from dartlit.data.synthetic.film.write import write_film

    script = Script(options.game, options.seed, STANDARD_BOARD)
    *videos, events = write_film(options.output, script, options.cameras or 1, options.size, STANDARD_BOARD)
    print(f"{options.game} rendered visits in {', '.join(map(str, videos))}, with their events in {events}")
    return 0


def _fault(row: Row) -> str | None:
    if None in row.calibration:
        return "a board cannot be drawn without its four calibration points"
    if Path(row.path).is_absolute() or ".." in Path(row.path).parts:
        return "its image would lie outside the output folder"
    if not can_name_a_file(row.path):
        return "no file can have that name"
    return None
