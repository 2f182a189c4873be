"""How recipes do on a board that they have never seen, and on three boards at once.

left_out: each real set is left out in turn, and all its photos are the test. The starter is measured beside a
net that is trained from nothing on the other two sets, and beside the starter fine-tuned on those.
together: one fine-tuning on all three sets, beside each set's own, on their validation folders.

Runs are kept in --output, and the command carries on where it stopped.
"""

import argparse
import json
from pathlib import Path
from statistics import fmean
from typing import Any

from real_sets import VAL_FOLDERS, dartlit, finetune, root_of

ALL_SETS = [
    f"data.root=[{','.join(str(root_of(name)) for name in VAL_FOLDERS)}]",
    f"data.val_folders=[{','.join(VAL_FOLDERS.values())}]",
]
RECIPES = {
    "From nothing, on the other two": "scratch_point",
    "The starter, fine-tuned on the other two": "finetune",
}
FIGURES = ("pcs", "darts_right")


def show(title: str, cells: list[str]) -> None:
    print(f"| {' | '.join([title, *cells])} |", flush=True)


def show_header() -> None:
    show("PCS / darts right", list(VAL_FOLDERS))
    show("---", ["---"] * len(VAL_FOLDERS))


def over_seeds(figure: dict[str, Any]) -> str:
    return f"{figure['mean']:.1f}" + ("" if figure["deviation"] is None else f" ± {figure['deviation']:.1f}")


def left_out(output: Path, seeds: int, overrides: list[str]) -> None:
    labels = [f"--labels={root_of(name)}" for name in VAL_FOLDERS]
    sets = json.loads(dartlit("evaluate", "--model", "starter", *labels, "--json"))["sets"]
    show_header()
    show("The starter", [" / ".join(f"{sets[name][key]:.1f}" for key in FIGURES) for name in VAL_FOLDERS])
    for title, recipe in RECIPES.items():
        options = [f"--seeds={seeds}", f"--output={output / recipe}", "--json"]
        sets = json.loads(dartlit("crossval", f"experiment={recipe}", *ALL_SETS, *overrides, *options))[
            "parts"
        ]
        show(title, [" / ".join(over_seeds(sets[name][key]) for key in FIGURES) for name in VAL_FOLDERS])


def together(output: Path, seeds: int, overrides: list[str]) -> None:
    runs: dict[str, list[dict[str, Any]]] = {"Its own fine-tuning": [], "One fine-tuning on all three": []}
    alone, joined = runs.values()
    for seed in range(seeds):
        more = [f"seed={seed}", *overrides]
        alone.append({name: finetune(name, output / f"{name}_{seed}", *more) for name in VAL_FOLDERS})
        # Later overrides replace the root and the folders of the set that is named.
        joined.append(finetune("faceon", output / f"all_{seed}", *ALL_SETS, *more)["sets"])
    show_header()
    for title, figures in runs.items():
        means = ([fmean(seed[name][key] for seed in figures) for key in FIGURES] for name in VAL_FOLDERS)
        show(title, ["{:.1f} / {:.1f}".format(*pair) for pair in means])


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("table", choices=["left_out", "together"])
    parser.add_argument("overrides", nargs="*", help="of every run")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--output", type=Path, default=Path("runs", "many_boards"))
    options = parser.parse_intermixed_args()
    measure = left_out if options.table == "left_out" else together
    measure(options.output, options.seeds, options.overrides)


if __name__ == "__main__":
    main()
