"""`python -m dartlit.train [OVERRIDES]`."""

import sys

from dartlit.cli.exits import run_command, starting_up


def _train() -> int:
    with starting_up():
        from dartlit.cli.train import main
    return main(sys.argv[1:])


if __name__ == "__main__":
    sys.exit(run_command(_train))
