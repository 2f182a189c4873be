"""`follow` on rendered games: missed and invented events, and the share of throws with the right segment."""

import argparse
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from real_sets import Line, percent

from dartlit import Follower, Scorer
from dartlit.data.synthetic.film.camera import FilmCamera
from dartlit.data.synthetic.film.script import Script
from dartlit.data.synthetic.film.write import true_events
from dartlit.domain.board import STANDARD_BOARD

Events = Sequence[Mapping[str, Any]]
VISITS, RATE, SIZE = 8, 10, 640


def tally(wanted: Events, found: Events) -> Counter[str]:
    """An event is found where one of its kind comes within a second of it."""
    counts, left = Counter[str](), [event for event in found if event["event"] != "board"]
    for true in wanted:
        near = [own for own in left if own["event"] == true["event"] and abs(own["time"] - true["time"]) <= 1]
        match = min(near, key=lambda own: abs(own["time"] - true["time"]), default=None)
        counts[f"{true['event']}s"] += 1
        if match is None:
            counts[f"missed {true['event']}s"] += 1
        else:
            left.remove(match)
            counts["right segments"] += "segment" in true and match["segment"] == true["segment"]
    return +counts + Counter(f"invented {own['event']}s" for own in left)


def play(scorer: Scorer, seed: int, cameras: int) -> tuple[Events, Events]:
    script, follower = Script(VISITS, seed, STANDARD_BOARD, RATE), Follower(scorer, cameras)
    rig = [FilmCamera(script, index, SIZE, STANDARD_BOARD) for index in range(cameras)]
    return true_events(script), [
        event
        for frame, shot in enumerate(script)
        for event in follower.feed(*(camera.shoot(shot.moment) for camera in rig), time=frame / RATE)
    ]


def games(scorer: Scorer, cameras: int, throws: int = 1000, seed: int = 1000) -> Iterator[Counter[str]]:
    """As many as hold that many throws. Each has its own board."""
    while throws > 0:
        yield (game := tally(*play(scorer, seed, cameras)))
        throws, seed = throws - game["throws"], seed + 1


def describe(counts: Counter[str]) -> str:
    errors = {
        name: count for name, count in sorted(counts.items()) if name.startswith(("missed", "invented"))
    }
    wrong = 100 * sum(errors.values()) / (counts["throws"] + counts["takeouts"])
    causes = ", ".join(f"{count} {name}" for name, count in errors.items()) or "none"
    right = percent(counts["right segments"], counts["throws"])
    return f"segments right {right}; events wrong {wrong:.2f}%: {causes}"


def lines(scorer: Scorer) -> Iterator[Line]:
    for cameras, title in (1, "one camera"), (3, "three cameras"):
        yield f"Rendered games, {title}", describe(sum(games(scorer, cameras), Counter[str]()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", nargs="?", default="starter")
    parser.add_argument("--throws", type=int, default=1000)
    parser.add_argument("--cameras", type=int, default=1)
    parser.add_argument("--seed", type=int, default=0, help="of the first game. The table's start at 1000")
    options = parser.parse_args()
    counts = Counter[str]()
    played = games(Scorer.load(options.model), options.cameras, options.throws, options.seed)
    for seed, game in enumerate(played, options.seed):
        print(f"Game {seed}: {dict(game)}", flush=True)
        counts += game
    print(f"All: {describe(counts)}")


if __name__ == "__main__":
    main()
