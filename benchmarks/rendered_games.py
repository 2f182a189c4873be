"""`follow` on rendered games: missed and invented events, and the share of throws with the right segment."""

import argparse
from collections.abc import Iterator
from pathlib import Path

from real_sets import Line

from dartlit.data.synthetic.film.camera import FilmCamera
from dartlit.data.synthetic.film.script import Script
from dartlit.data.synthetic.film.write import true_events
from dartlit.domain.board import STANDARD_BOARD
from dartlit.domain.event_errors import Happening, Tally
from dartlit.inference.detector import Detector
from dartlit.inference.follow.sources import Step
from dartlit.reports.following import describe_following, judge_following

VISITS, RATE, SIZE = 8, 10, 640


def play(model: Detector, seed: int, cameras: int) -> Tally:
    script = Script(VISITS, seed, STANDARD_BOARD, RATE)
    rig = [FilmCamera(script, index, SIZE, STANDARD_BOARD) for index in range(cameras)]
    steps = (
        Step([camera.shoot(shot.moment) for camera in rig], {"frame": frame, "time": frame / RATE})
        for frame, shot in enumerate(script)
    )
    true = [Happening(event["event"], event["time"], event.get("segment")) for event in true_events(script)]
    return judge_following(model, steps, cameras, true)


def games(model: Detector, cameras: int, throws: int = 1000, seed: int = 2000) -> Iterator[Tally]:
    """As many as hold that many throws. Each has its own board."""
    while throws > 0:
        yield (game := play(model, seed, cameras))
        throws, seed = throws - game.segments, seed + 1


def lines(model: Detector) -> Iterator[Line]:
    for cameras, title in (1, "one camera"), (3, "three cameras"):
        yield f"Rendered games, {title}", describe_following(sum(games(model, cameras), Tally()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", nargs="?", type=Path, default="starter")
    parser.add_argument("--throws", type=int, default=1000)
    parser.add_argument("--cameras", type=int, default=1)
    parser.add_argument("--seed", type=int, default=0, help="of the first game. The table's start at 2000")
    options = parser.parse_args()
    played, total = (
        games(Detector.load(options.model), options.cameras, options.throws, options.seed),
        Tally(),
    )
    for seed, game in enumerate(played, options.seed):
        print(f"Game {seed}: {describe_following(game)}", flush=True)
        total += game
    print(f"All: {describe_following(total)}")


if __name__ == "__main__":
    main()
