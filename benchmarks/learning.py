"""The loop of `dartlit play`: PCS of the model that is in use after Improve, with labels as corrections.

The pictures are a set's first training photos. Its validation folders only measure the outcome.
"""

import argparse
import json
import shutil
import tempfile
from dataclasses import replace
from pathlib import Path

from real_sets import VAL_FOLDERS, dartlit, root_of

from dartlit.common.natural_order import natural_key
from dartlit.data.labels.json_file import read_labels, write_labels
from dartlit.data.labels.rows import Row
from dartlit.domain.board import STANDARD_BOARD
from dartlit.models.starter import STARTER
from dartlit.play.learning.finetuning import EPOCHS, Finetuning
from dartlit.play.learning.splits import is_validation_visit

COUNTS = (10, 30, 100)


def as_played(name: str) -> list[Row]:
    """A photo with no more darts than the one before begins a visit."""
    rows = sorted(read_labels(root_of(name) / "labels.json")[0], key=lambda row: natural_key(row.path))
    played, visit = list[Row](), 0
    for row in (row for row in rows if row.folder not in VAL_FOLDERS[name].split(",")):
        visit += not played or len(row.tips) <= len(played[-1].tips)
        played.append(replace(row, split="val" if is_validation_visit(visit) else "train"))
    return played


def learn(name: str, home: Path, epochs: int) -> None:
    in_use, photos = STARTER, home / "photos"
    measured = ["--labels", root_of(name) / "labels.json", "--folders", VAL_FOLDERS[name], "--json"]
    for count in COUNTS:
        rows, output = as_played(name)[:count], home / str(count)
        for row in rows:
            (photos / row.folder).mkdir(parents=True, exist_ok=True)
            shutil.copyfile(root_of(name) / row.path, photos / row.path)
        write_labels(photos / "labels.json", rows)
        verdict = Finetuning(epochs).run(photos, in_use, STANDARD_BOARD, output)
        in_use = output / "model.onnx" if verdict.is_no_worse else in_use
        figures = json.loads(dartlit("evaluate", "--model", STARTER, "--model", in_use, *measured))
        starter, used = (model["pcs"] for model in figures["models"])
        chance = figures["comparison"]["p_value"]
        judged = f"{verdict.old_pcs:.0f}, {verdict.new_pcs:.0f} of {sum(row.split == 'val' for row in rows)}"
        print(f"| `{name}` | {count} | {judged} | {starter:.1f} | {used:.1f} | {chance:.2f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*", default=["cabinet", "toy"])
    parser.add_argument("--epochs", type=int, default=EPOCHS)
    options = parser.parse_args()
    print(
        "| Set | Pictures | Old, new on those kept back | The starter | In use | p |\n" + "| --- " * 6 + "|"
    )
    for name in options.sets:
        with tempfile.TemporaryDirectory() as home:
            learn(name, Path(home), options.epochs)


if __name__ == "__main__":
    main()
