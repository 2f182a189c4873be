"""`python -m dartlit.label_studio`, from a clone with nothing installed. Label Studio goes in the clone."""

import runpy
from pathlib import Path

ROOT = Path(__file__).absolute().parents[1]

if __name__ == "__main__":
    runpy.run_path(str(ROOT / "dartlit" / "label_studio.py"))["main"](ROOT / ".label-studio")
