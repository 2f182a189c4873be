"""Which family a manifest describes."""

from functools import cache
from importlib import import_module
from pathlib import Path

from dartlit.errors import DartlitError
from dartlit.models.family import Family
from dartlit.models.manifest import Manifest, reading_manifest


@cache
def packaged_families() -> dict[str, type[Family]]:
    """A family's folder has its name, and its class that name capitalised."""
    names = sorted(file.parent.name for file in Path(__file__).parent.glob("*/coder.py"))
    return {name: getattr(import_module(f"dartlit.models.{name}"), name.capitalize()) for name in names}


def family_of(manifest: Manifest, source: Path) -> Family:
    name = manifest.architecture.get("name")
    if not isinstance(name, str) or name not in packaged_families():
        raise DartlitError(
            f"{source} is of the family {name!r}, which this dartlit lacks: upgrade to open it"
        )
    with reading_manifest(source):
        return packaged_families()[name].model_validate(manifest.architecture)
