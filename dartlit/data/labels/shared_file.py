"""A `labels.json` that is changed a row at a time, while people and other programs may change it too."""

import json
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

from filelock import FileLock

from dartlit.common.atomic import write_atomically
from dartlit.data.labels.json_file import Entries, entries_of, parse_rows
from dartlit.data.labels.label_file import read_json, read_label_file
from dartlit.data.labels.rows import Row
from dartlit.errors import DartlitError

Fields: TypeAlias = dict[str, Any]

_LOCK_SECONDS = 10


class _Entry(NamedTuple):
    row: Row
    fields: Fields
    line: str


def checksum(fields: Fields | None) -> int | None:
    return None if fields is None else zlib.crc32(json.dumps(fields, sort_keys=True).encode())


class LabelsFile:
    """Rows go by their image's path. Only changed rows are parsed and formatted, so a change is quick."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._entries: dict[str, _Entry] = {}
        self._ids: set[str] = set()
        self._content: bytes | None = None  # None where there is no file
        self._is_dirty = False
        self.refresh()

    @property
    def exists(self) -> bool:
        return self._content is not None

    def paths(self) -> list[str]:
        return list(self._entries)

    def row(self, path: str) -> Row | None:
        return self._entries[path].row if path in self._entries else None

    def fields(self, path: str) -> Fields | None:
        return self._entries[path].fields if path in self._entries else None

    def refresh(self) -> bool:
        """Returns whether the file has changed. Its bytes tell, as two saves can share a time and a size."""
        content = read_label_file(self.path) if self.path.exists() else None
        if content == self._content and not self._is_dirty:
            return False
        document = {} if content is None else read_json(self.path)
        self._entries = self._parse([] if document in ({}, []) else entries_of(document, self.path))
        self._ids = {entry.row.id for entry in self._entries.values()}
        self._content, self._is_dirty = content, False
        return True

    @contextmanager
    def editing(self) -> Iterator[bool]:
        """Gives what `refresh` returns, and writes the changes at its end. It makes no folder for nothing."""
        lock = FileLock(self.path.with_name(".labels.lock"), _LOCK_SECONDS)
        with lock if self.path.parent.is_dir() else nullcontext():
            yield self.refresh()
            if self._is_dirty:
                self._write()

    def put(self, path: str, fields: Fields | None, first_id: int = 0) -> None:
        """None removes the row. A new row gets the first free id from `first_id` on."""
        if fields == self.fields(path):
            return
        self._is_dirty = True
        if fields is None:
            self._ids.remove(self._entries.pop(path).row.id)
            return
        free = (row_id for row_id in map(str, count(first_id)) if row_id not in self._ids)
        row_id = self._entries[path].row.id if path in self._entries else next(free)
        self._entries |= self._parse([(row_id, fields)])
        self._ids.add(row_id)

    def _parse(self, entries: Entries) -> dict[str, _Entry]:
        rows, bad = parse_rows(entries, any_points=True)
        if bad:
            raise DartlitError(f"{self.path} has a bad {bad[0]}. Mend it first: dartlit check lists them all")
        by_id = {row.id: row for row in rows}
        return {
            by_id[row_id].path: _Entry(by_id[row_id], fields, f"{json.dumps(row_id)}: {json.dumps(fields)}")
            for row_id, fields in entries
        }

    def _write(self) -> None:
        content = None
        if lines := ",\n".join([entry.line for entry in self._entries.values()]):
            write_atomically(self.path, content := f"{{\n{lines}\n}}\n".encode())
        else:
            self.path.unlink(missing_ok=True)
        self._content, self._is_dirty = content, False
