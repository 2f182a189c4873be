"""The memory and the CPU time up to a run's first batch: for each of four sets alone, and for all together.

The sets are those of checking.py. The argument is their number of rows in all, by default 160,000.
"""

import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from checking import write_set

SETS = 4
FIRST_BATCH = """
import sys
from dartlit.cli.notebook import load_data
next(iter(load_data(["experiment=finetune", "data.workers=0", sys.argv[1]]).train_dataloader()))
"""


def measure(title: str, root: str) -> tuple[float, float]:
    process = subprocess.Popen([sys.executable, "-c", FIRST_BATCH, f"data.root={root}"])
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"loading {title} failed")
    seconds, gibibytes = usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 2**20
    print(f"{title}: {seconds:.0f} CPU s, {gibibytes:.2f} GiB", flush=True)
    return seconds, gibibytes


def main() -> None:
    rows = int(sys.argv[1]) if sys.argv[1:] else 160_000
    with TemporaryDirectory() as scratch:
        roots = [Path(scratch, f"set{number}") for number in range(SETS)]
        for seed, root in enumerate(roots):
            root.mkdir()
            write_set(root, rows // SETS, seed)
        seconds, gibibytes = zip(*(measure(root.name, str(root)) for root in roots), strict=True)
        print(f"Their sum: {sum(seconds):.0f} CPU s, {sum(gibibytes):.2f} GiB")
        measure("Together", f"[{','.join(map(str, roots))}]")


if __name__ == "__main__":
    main()
