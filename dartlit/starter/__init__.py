"""The model that comes with the package. README.md beside it says how it was made and where it fails."""

from pathlib import Path

STARTER = Path("starter")


def find_model(path: Path) -> Path:
    """Wherever a model is named, `starter` is the packaged one, unless a file has that name."""
    if path == STARTER and not path.is_file():
        return Path(__file__).with_name("model.safetensors")
    return path
