"""Which family a manifest describes: a packaged one, or one in code that the user has named."""

import os
import sys
from collections.abc import Iterable, Sequence
from functools import cache
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any, TypeAlias

from dartlit.errors import DartlitError, UsageError
from dartlit.models.family import Family
from dartlit.models.manifest import Manifest, reading_manifest

OwnFamilies: TypeAlias = Sequence[type[Family]]


@cache
def packaged_families() -> dict[str, type[Family]]:
    """A family's folder has its name, and its class that name capitalised."""
    names = sorted(file.parent.name for file in Path(__file__).parent.glob("*/coder.py"))
    return {name: getattr(import_module(f"dartlit.models.{name}"), name.capitalize()) for name in names}


def allow_imports_from(folder: Path) -> None:
    """Last on the path, so that a file there cannot stand in for a library."""
    if str(folder.absolute()) not in sys.path:
        sys.path.append(str(folder.absolute()))


def families_in(code: Iterable[str | os.PathLike[str]]) -> OwnFamilies:
    """Imports each, a .py file or a module's name."""
    members = [member for name in code for member in vars(_import(os.fspath(name))).values()]
    return [member for member in members if isinstance(member, type) and issubclass(member, Family)]


def _import(name: str) -> ModuleType:
    file = Path(name) if name.endswith(".py") else None
    if not (file.is_file() if file else all(map(str.isidentifier, name.split(".")))):
        raise UsageError(f"the code {name} is neither a .py file nor the name of a module")
    allow_imports_from(file.parent if file else Path())
    try:
        module = import_module(file.stem if file else name)
    except ImportError as error:
        raise UsageError(f"cannot import {name}: {error}") from error
    if file and Path(getattr(module, "__file__", None) or "").resolve() != file.resolve():
        raise UsageError(f"cannot import {name}: another module is called {file.stem}, so rename it")
    return module


def _class_name(kind: type[Family]) -> str:
    return f"{kind.__module__}.{kind.__qualname__}"


def manifest_keys(family: Family) -> dict[str, Any]:
    """What a manifest says of its family."""
    code = None if type(family) in packaged_families().values() else _class_name(type(family))
    return {"architecture": family.model_dump(mode="json"), "code": code}


def family_of(manifest: Manifest, source: Path, own: OwnFamilies = ()) -> Family:
    name = manifest.architecture.get("name")
    if manifest.code:
        module, _, class_name = manifest.code.rpartition(".")
        # A file may have been renamed since, or be named by its path in place of its package.
        alike = [kind for kind in own if kind.__name__ == class_name]
        kind = min(alike, key=lambda kind: kind.__module__ != module, default=None)
        if kind is None:
            raise UsageError(
                f"{source} needs the class {manifest.code!r}, which is not dartlit's. "
                "If you trust that code, name its file with --code FILE.py"
            )
    elif not isinstance(name, str) or (kind := packaged_families().get(name)) is None:
        raise DartlitError(f"{source} is of the family {name!r}, which this dartlit lacks: upgrade it")
    with reading_manifest(source):
        return kind.model_validate(manifest.architecture)


def family_for_export(family: Family, input_size: int) -> Family:
    """An export holds its net, so a packaged family with the same coder can score it."""
    packaged = packaged_families().get(family.name)
    if packaged is None or not isinstance(family, packaged):
        return family
    plain = packaged.model_validate(family.model_dump(include=set(packaged.model_fields)))
    return plain if plain.coder(input_size) == family.coder(input_size) else family
