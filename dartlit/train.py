"""`python -m dartlit.train [OVERRIDES]`."""

import sys

from dartlit.cli.exits import run_command
from dartlit.cli.train import main

if __name__ == "__main__":
    sys.exit(run_command(lambda: main(sys.argv[1:])))
