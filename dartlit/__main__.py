"""`dartlit COMMAND`, and `python -m dartlit COMMAND`."""

import argparse
import sys
from importlib import import_module

from dartlit.cli.exits import run_command, starting_up

_COMMANDS = {
    "train": "train a detector",
    "sweep": "search for the best settings",
    "crossval": "leave out each set, or each fold of folders or visits, in turn",
    "evaluate": "measure a model against labels, or compare two",
    "compare": "set any number of runs and models side by side",
    "info": "show what a model file holds",
    "predict": "score photos and videos",
    "follow": "report the throws and takeouts that cameras see",
    "judge": "measure following against a recording's true events",
    "play": "keep the score on a page, and learn from its corrections",
    "export": "write a model for ONNX Runtime or ncnn",
    "convert": "bring labels from another tool, or take them to one",
    "check": "find the labels and photos that would spoil training",
    "label": "label a folder of photos on a page, from a model's points",
    "prelabel": "make Label Studio tasks with a model's points filled in",
    "render": "draw a labelled set of boards, or a video of a game",
}


def _chosen_command() -> str:
    from importlib import metadata  # slow enough to be interrupted

    parser = argparse.ArgumentParser(
        "dartlit",
        description="Teach one camera to score darts.",
        epilog="\n".join(f"  {name:10}{purpose}" for name, purpose in _COMMANDS.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=metadata.version("dartlit"))
    parser.add_argument(
        "command", choices=_COMMANDS, metavar="COMMAND", help="one of those below; each has --help"
    )
    return str(parser.parse_args(sys.argv[1:2]).command)


def _run() -> int:
    with starting_up():
        # Imported on demand: most commands need no Lightning, and some no torch.
        command = import_module(f"dartlit.cli.{_chosen_command()}")
    return int(command.main(sys.argv[2:]))


def main() -> int:
    return run_command(_run)


if __name__ == "__main__":
    sys.exit(main())
