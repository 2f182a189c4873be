"""PCS of the starter and of fine-tuning on each real set. About half an hour.

Runs are kept in --output, so that a second call carries on. Empty it after a change to the code.
"""

import argparse
from pathlib import Path

from real_sets import SHORT, VAL_FOLDERS, evaluate, finetune, show, show_header

ABLATIONS = {
    "nothing": [],
    "the starter": ["init=null"],
    "rendered darts": ["paste.rendered_darts=0"],
    "own darts": ["paste.own_darts=0"],
    "wear": ["paste.wear_p=0"],
    "flips and rotations": [
        f"augment.steps.warp.{step}_p=0" for step in ("flip_left_right", "flip_up_down", "rotate")
    ],
    "any pasting": ["paste.rendered_darts=0", "paste.own_darts=0", "paste.scene_p=0", "paste.wear_p=0"],
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--output", type=Path, default=Path("runs/headline"))
    parser.add_argument("--ablations", action="store_true", help="also faceon without each ingredient")
    options = parser.parse_args()
    show_header()
    for name in VAL_FOLDERS:
        show(f"Starter, `{name}`", evaluate("starter", name))
    for name in VAL_FOLDERS:
        show(f"Fine-tuned, `{name}`", finetune(name, options.output / name))
    for ingredient, overrides in ABLATIONS.items() if options.ablations else ():
        run = options.output / f"without {ingredient}"
        show(f"Without {ingredient}", finetune("faceon", run, *SHORT, *overrides))


if __name__ == "__main__":
    main()
