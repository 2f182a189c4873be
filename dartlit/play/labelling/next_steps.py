"""How to train on what has been labelled."""

import shlex
from pathlib import Path


def training_commands(folder: Path) -> list[str]:
    root = str(folder)
    if (
        not (root.isascii() and root.translate(str.maketrans("", "", "/._-")).isalnum())
        or root[0].isdecimal()
    ):
        # Hydra has its own quotes, inside the shell's.
        root = '"' + root.replace('"', '\\"') + '"'
    train = f"python -m dartlit.train experiment=finetune {shlex.quote(f'data.root={root}')}"
    return [f"{train} hydra.run.dir=runs/mine", "dartlit play --model runs/mine/model.safetensors"]
