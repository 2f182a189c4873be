"""A class from a config, for what can be built only later, in the process that uses it."""

from dataclasses import dataclass
from inspect import signature
from typing import Any

from dartlit.errors import UsageError


@dataclass(frozen=True)
class Factory:
    section: str
    kind: type[Any]
    arguments: dict[str, Any]  # which may hold more factories

    def build(self, *first: Any, **defaults: Any) -> Any:
        """Of `defaults`, it passes those that the class takes and the config leaves out."""
        taken = {name: value for name, value in defaults.items() if name in signature(self.kind).parameters}
        arguments = taken | _built(self.arguments)
        try:
            return self.kind(*first, **arguments)
        except Exception as error:  # other libraries' errors share no other base
            raise UsageError(f"{self.section}: {error}") from error


def _built(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _built(member) for key, member in value.items()}
    if isinstance(value, list):
        return list(map(_built, value))
    return value.build() if isinstance(value, Factory) else value
