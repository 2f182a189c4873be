"""The model that comes with the package. README.md beside it says how it was made and where it fails."""

from pathlib import Path

from dartlit.errors import DartlitError

STARTER = Path("starter")
# On the CPU it runs as this export, which needs no torch and starts sooner.
EXPORT = Path(__file__).with_name("model.onnx")


def is_starter(path: Path) -> bool:
    """Wherever a model is named, `starter` is the packaged one, unless a file has that name."""
    return path == STARTER and not path.is_file()


def model_path(path: Path) -> Path:
    if not is_starter(path) and not path.is_file():
        raise DartlitError(f"there is no model file at {path}")
    return Path(__file__).with_name("model.safetensors") if is_starter(path) else path
