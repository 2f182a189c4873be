"""Measures a run's time and memory up to its first step, on a set and on ten copies of its rows.

The argument is a folder with labels.json and its images. The copies' image folders are links to these.
"""

import json
import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory


def repeat_set(source: Path, target: Path, copies: int) -> int:
    rows = json.loads((source / "labels.json").read_bytes())
    repeated: dict[str, object] = {}
    for copy in range(copies):
        (target / str(copy)).symlink_to(source.absolute())
        repeated |= {
            f"{copy}-{key}": row | {"img_folder": f"{copy}/{row['img_folder']}"} for key, row in rows.items()
        }
    (target / "labels.json").write_text(json.dumps(repeated))
    return len(repeated)


def start_up(root: Path) -> tuple[float, float]:
    """Seconds and peak GiB until the first checkpoint, of a net so small that its one step costs nothing."""
    one_step = [
        "model.width=0.05",
        "data.input_size=64",
        "trainer.limit_train_batches=1",
        "trainer.limit_val_batches=0",
    ]
    command = [
        sys.executable,
        "-m",
        "dartlit.train",
        "data=photos",
        f"data.root={root}",
        f"hydra.run.dir={root}/run",
    ]
    start = time.perf_counter()
    process = subprocess.Popen([*command, *one_step], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    while not (root / "run/checkpoints/last.ckpt").exists():
        if process.poll() is not None:
            raise SystemExit(f"the run failed: {' '.join(command)}")
        time.sleep(0.1)
    seconds = time.perf_counter() - start
    os.kill(process.pid, 9)
    return seconds, os.wait4(process.pid, 0)[2].ru_maxrss / 2**20


def main() -> None:
    for copies in (1, 10):
        with TemporaryDirectory() as scratch:
            rows = repeat_set(Path(sys.argv[1]), Path(scratch), copies)
            seconds, memory = start_up(Path(scratch))
            print(f"{rows} rows: {seconds:.0f} s, {memory:.2f} GiB", flush=True)


if __name__ == "__main__":
    main()
