"""PCS against the number of labelled photos that the starter is fine-tuned on. About ten minutes.

Runs are kept in --output, so that a second call carries on. Empty it after a change to the code.
"""

import argparse
from pathlib import Path

from real_sets import SHORT, VAL_FOLDERS, evaluate, finetune, root_of, show, show_header

from dartlit.common.natural_order import natural_key
from dartlit.data.labels.json_file import read_labels, write_labels

COUNTS = (5, 10, 25, 50)


def write_subset(name: str, count: int, folder: Path) -> None:
    """The validation rows, and `count` training rows spread evenly, so that they show different darts."""
    rows = sorted(read_labels(root_of(name) / "labels.json")[0], key=lambda row: natural_key(row.path))
    val = [row for row in rows if row.folder in VAL_FOLDERS[name].split(",")]
    train = [row for row in rows if row not in val]
    chosen = [train[(2 * index + 1) * len(train) // (2 * count)] for index in range(count)]
    write_labels(folder / "labels.json", chosen + val)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--set", choices=["cabinet", "toy"], default="cabinet")
    parser.add_argument("--output", type=Path, default=Path("runs/curve"))
    options = parser.parse_args()
    name = options.set
    show_header()
    show("0", evaluate("starter", name))
    for count in COUNTS:
        folder = options.output / f"{name}_{count}"
        write_subset(name, count, folder)
        subset = [f"data.root={folder}", f"data.images={root_of(name)}"]
        show(str(count), finetune(name, folder / "run", *subset, *SHORT))
    show("all", finetune(name, options.output / name, *SHORT))


if __name__ == "__main__":
    main()
