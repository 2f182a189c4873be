"""`games.db`. All of it is also in memory, so that a game outlasts a disk that takes no more."""

import logging
import sqlite3
from dataclasses import replace
from pathlib import Path
from typing import Any

from dartlit.domain.games.game import Game
from dartlit.errors import DartlitError
from dartlit.play.games import schema
from dartlit.play.games.events import KEPT_EVENTS, EventLog
from dartlit.play.games.records import Picture

logger = logging.getLogger(__name__)


class Store:
    """Nothing is written until `commit`, and then all at once. It is for one thread at a time."""

    def __init__(self, path: Path) -> None:
        self._path, self._unsaved_moves = path, 0
        self.write_error: str | None = None
        try:
            self._db = sqlite3.connect(path, timeout=0.5, check_same_thread=False, isolation_level=None)
            version = self._version()
            contents = schema.read_contents(self._db, version)
        except sqlite3.Error as error:
            raise DartlitError(f"cannot open {path}: {error}") from error
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            cause = str(error) if type(error) is ValueError else "a row cannot be read"
            raise DartlitError(
                f"{path} is damaged: {cause}. Restore a copy, or name another --home"
            ) from error
        self.games, self.pictures, self.settings = contents.games, contents.pictures, contents.settings
        self.events = EventLog(contents.events)
        self._waiting = list(schema.upgrade(contents)) if version < schema.VERSION else []

    def put_game(self, game: Game) -> None:
        earlier = self.games[game.id].moves if game.id in self.games else ()
        pairs = enumerate(zip(earlier, game.moves, strict=False))
        shared = next(
            (index for index, (old, new) in pairs if old is not new), min(len(earlier), len(game.moves))
        )
        self.games[game.id] = game
        self._waiting += [schema.row_of(game), *schema.rows_of_moves(game, shared)]
        self._unsaved_moves += shared < max(len(earlier), len(game.moves))

    def put_picture(self, picture: Picture) -> None:
        if picture != self.pictures.get(picture.id):
            self.pictures[picture.id] = picture
            self._waiting.append(schema.row_of(picture))

    def drop_picture(self, picture: Picture) -> None:
        del self.pictures[picture.id]
        self._waiting.append(("DELETE FROM pictures WHERE id = ?", (picture.id,)))

    def change(self, **settings: Any) -> None:
        if (changed := replace(self.settings, **settings)) != self.settings:
            self.settings = changed
            self._waiting.append(schema.row_of(changed))

    def new_id(self) -> int:
        """Never given twice, not even after an undo."""
        self.change(last_id=self.settings.last_id + 1)
        return self.settings.last_id

    def commit(self) -> None:
        """What cannot be written now is tried again the next time."""
        for event in self.events.unpublished:
            self._waiting.append(("INSERT INTO events VALUES (?, ?)", event))
            self._waiting.append(("DELETE FROM events WHERE id <= ?", (event[0] - KEPT_EVENTS,)))
        if self._waiting:
            self._write()
        # Only now, lest a kill give the id of an event that a subscriber has to another.
        self.events.publish()

    def close(self) -> None:
        self.commit()
        self._db.close()
        if self.write_error:
            moves = f"{self._unsaved_moves} move{'s' * (self._unsaved_moves != 1)}"
            raise DartlitError(
                f"cannot write {self._path} ({self.write_error}), so it lacks the last {moves} of play, "
                "and the pictures and settings of that time"
            )

    def _write(self) -> None:
        try:
            with self._db:
                self._db.execute("BEGIN")
                for statement in self._waiting:
                    self._db.execute(*statement)
        except sqlite3.Error as error:
            if not self.write_error:
                logger.warning("Warning: cannot write %s: %s. The game goes on", self._path, error)
            self.write_error = str(error)
        else:
            self._waiting, self._unsaved_moves, self.write_error = [], 0, None

    def _version(self) -> int:
        version: int = self._db.execute("PRAGMA user_version").fetchone()[0]
        if version > schema.VERSION:
            raise DartlitError(f"{self._path} was written by a newer dartlit: upgrade to open it")
        if not version and self._db.execute("SELECT name FROM sqlite_master").fetchone():
            raise DartlitError(f"{self._path} is another program's database: name another --home")
        return version
