"""What a board's own photos teach the starter: with no labels, with a few, with all, and in `play`.

A set's training folders teach, and its validation folders only measure. Finished runs in DIR are reused.
"""

import argparse
import json
import shutil
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from statistics import mean
from typing import NamedTuple

import field
from players import play_and_improve
from real_sets import VAL_FOLDERS, dartlit, field_root, root_of, rows_with_visits

from dartlit import Scorer
from dartlit.common.natural_order import natural_key
from dartlit.data.datasets.image_folder import ImageFolder
from dartlit.data.labels.json_file import read_labels, write_labels
from dartlit.data.labels.rows import Row
from dartlit.domain.comparison import sign_flip_p
from dartlit.domain.outcomes import Outcome
from dartlit.inference.detector import Detector
from dartlit.media.files import media_in
from dartlit.models.starter import STARTER
from dartlit.reports.results import Result, evaluate, visits_in

CORRECTIONS, EVENING_PHOTOS = 20, 60
PLAYERS = {"nothing": 0.0, "half": 0.5, "all": 1.0}


class Learnt(NamedTuple):
    model: Path
    seconds: float
    was_switched_to: bool = True


@cache
def rows_of(name: str, validating: bool) -> list[Row]:
    rows = sorted(rows_with_visits(name), key=lambda row: natural_key(row.path))
    return [row for row in rows if (row.folder in VAL_FOLDERS[name].split(",")) == validating]


@cache
def results_of(model: Path, name: str) -> list[Result]:
    return evaluate(Detector.load(model), rows_of(name, validating=True), ImageFolder(root_of(name)))


def outcomes_of(model: Path, name: str) -> list[Outcome]:
    return [outcome for _, outcome in results_of(model, name)]


def pcs(model: Path, name: str) -> float:
    return 100 * mean(not outcome.score_error for outcome in outcomes_of(model, name))


def darts_right(model: Path, names: Sequence[str]) -> float:
    outcomes = [outcome for name in names for outcome in outcomes_of(model, name)]
    return 100 * sum(own.darts_right for own in outcomes) / sum(own.darts_judged for own in outcomes)


def is_worse_than_the_starter(model: Path, name: str) -> bool:
    old, new = (
        [own.darts_right - own.darts_judged for own in outcomes_of(path, name)] for path in (STARTER, model)
    )
    gains = [after - before for before, after in zip(old, new, strict=True)]
    return sum(gains) < 0 and sign_flip_p(gains, visits_in(results_of(model, name))) < 0.05


def train(
    folder: Path, recipe: str, photos: Sequence[tuple[Path, str]], rows: Sequence[Row], seed: int
) -> Learnt:
    """On copies of the photos, with only these labels."""
    run, took = folder / "run", folder / "seconds.json"
    if not took.exists():
        shutil.rmtree(folder, ignore_errors=True)
        for file, path in photos:
            (folder / "photos" / path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, folder / "photos" / path)
        if rows:
            write_labels(folder / "photos/labels.json", [replace(row, split=None) for row in rows])
        data, start = (f"data.root={folder / 'photos'}", "data.val_fraction=0"), time.monotonic()
        dartlit("train", f"experiment={recipe}", *data, f"seed={seed}", f"hydra.run.dir={run}")
        took.write_text(json.dumps(time.monotonic() - start))
    return Learnt(run / "model.safetensors", json.loads(took.read_bytes()))


def ways(name: str, folder: Path) -> Iterator[tuple[str, Callable[[int], Learnt]]]:
    rows = rows_of(name, validating=False)
    photos = [(root_of(name) / row.path, row.path) for row in rows]

    def corrected(seed: int) -> Learnt:
        train(folder / f"none-{seed}", "self_train", photos, [], seed)
        taught = read_labels(folder / f"none-{seed}/photos/labels.json")[0]
        doubtful = {row.path for row in sorted(taught, key=lambda row: row.certainty or 0)[:CORRECTIONS]}
        return train(
            folder / f"few-{seed}", "self_train", photos, [row for row in rows if row.path in doubtful], seed
        )

    def played(player: str) -> Callable[[int], Learnt]:
        def learn(seed: int) -> Learnt:
            trial, in_use = play_and_improve(
                folder / f"home-{player}-{seed}", root_of(name), rows, PLAYERS[player], seed
            )
            return Learnt(in_use, trial.seconds or 0, trial.is_better)

        return learn

    yield "True labels", lambda seed: train(folder / f"true-{seed}", "finetune", photos, rows, seed)
    yield "No labels", lambda seed: train(folder / f"none-{seed}", "self_train", photos, [], seed)
    # With so few photos, the corrections would be all the labels, and `play` would not train.
    if len(rows) <= CORRECTIONS:
        return
    yield f"The {CORRECTIONS} most doubtful photos corrected", corrected
    for player in PLAYERS:
        yield f"In `play`, correcting {player}", played(player)


def show_set(name: str, folder: Path, seeds: range) -> None:
    others, start, gap = [other for other in VAL_FOLDERS if other != name], pcs(STARTER, name), None
    here, elsewhere = (darts_right(STARTER, names) for names in ([name], others))
    print(f"| `{name}` | The starter | {start:.1f} | | {here:.1f} | {elsewhere:.1f} | | | |")
    for way, learn in ways(name, folder):
        models, seconds, switched = zip(*map(learn, seeds), strict=True)
        each = [pcs(model, name) for model in models]
        gap = mean(each) - start if gap is None else gap
        cells = (
            f"{mean(each):.1f} ({', '.join(f'{one:.0f}' for one in each)})",
            f"{(mean(each) - start) / gap:.0%}" if gap > 0 else "no gap",
            *(f"{mean(darts_right(model, names) for model in models):.1f}" for names in ([name], others)),
            sum(switched) if "play" in way else "",
            sum(is_worse_than_the_starter(model, name) for model in models),
            f"{mean(seconds) / 60:.1f}",
        )
        print(f"| | {way} | {' | '.join(map(str, cells))} |", flush=True)


def show_evening(folder: Path, seeds: range) -> None:
    root = field_root() / "evening"
    photos = [(file, file.name) for file in media_in(root / "front")]
    rest = [f"front/{name}" for _, name in photos[EVENING_PHOTOS:]]
    print(
        f"\n`evening`, the other {len(rest)} of `front`. The starter:",
        field.evening(Scorer.load(), root, rest),
    )
    for seed in seeds:
        model, seconds, _ = train(folder / f"none-{seed}", "self_train", photos[:EVENING_PHOTOS], [], seed)
        print(
            f"Seed {seed}, {seconds / 60:.1f} minutes:",
            field.evening(Scorer.load(model), root, rest),
            flush=True,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, metavar="DIR")
    parser.add_argument("sets", nargs="*", default=[*VAL_FOLDERS, "evening"])
    parser.add_argument("--seeds", type=int, default=3)
    options = parser.parse_args()
    folder, seeds = options.folder.absolute(), range(options.seeds)
    titles = "Set | Learnt from | PCS | Gap closed | Darts right | Elsewhere | Switched | Worse | Minutes"
    print(f"| {titles} |\n" + "| --- " * 9 + "|")
    for name in options.sets:
        if name == "evening":
            show_evening(folder / name, seeds)
        else:
            show_set(name, folder / name, seeds)


if __name__ == "__main__":
    main()
