"""`python -m dartlit.train [OVERRIDES]`."""

import sys

from dartlit.cli.exits import run_command


def _train() -> int:
    # Imported here, so that Ctrl-C during the seconds that torch takes to load is quiet too.
    from dartlit.cli.train import main

    return main(sys.argv[1:])


if __name__ == "__main__":
    sys.exit(run_command(_train))
