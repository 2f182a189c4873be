"""`games.db`. All of it is also in memory, so that a game outlasts a disk that takes no more."""

import logging
import sqlite3
from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field, TypeAdapter

from dartlit.domain.games.moves import Move
from dartlit.errors import DartlitError
from dartlit.play.games.game import Game
from dartlit.play.games.records import Picture, Settings

STORE_FILE = "games.db"
SCHEMA_VERSION = 1
_SCHEMA = f"""
BEGIN;
CREATE TABLE games (id INTEGER PRIMARY KEY, body TEXT NOT NULL);
CREATE TABLE moves (game INTEGER, position INTEGER, body TEXT NOT NULL, PRIMARY KEY (game, position));
CREATE TABLE pictures (id INTEGER PRIMARY KEY, body TEXT NOT NULL);
CREATE TABLE settings (id INTEGER PRIMARY KEY, body TEXT NOT NULL);
PRAGMA user_version = {SCHEMA_VERSION};
COMMIT;
"""
_GAME, _PICTURE, _SETTINGS = TypeAdapter(Game), TypeAdapter(Picture), TypeAdapter(Settings)
_MOVE: TypeAdapter[Move] = TypeAdapter(Annotated[Move, Field(discriminator="move")])

logger = logging.getLogger(__name__)


class Store:
    """Changes reach the disk together, at `commit`. It is for one thread at a time."""

    def __init__(self, path: Path) -> None:
        self._path, self._waiting = path, list[tuple[str, tuple[object, ...]]]()
        self.trouble: str | None = None
        try:
            self._db = sqlite3.connect(path, timeout=0.5, check_same_thread=False)
            self._check_version()
            moves = defaultdict(list)
            for game, body in self._db.execute("SELECT game, body FROM moves ORDER BY game, position"):
                moves[game].append(_MOVE.validate_json(body))
            games = map(_GAME.validate_json, self._bodies("games"))
            self.games = {game.id: replace(game, moves=tuple(moves[game.id])) for game in games}
            self.pictures = {own.id: own for own in map(_PICTURE.validate_json, self._bodies("pictures"))}
            self.settings = next(map(_SETTINGS.validate_json, self._bodies("settings")), Settings())
        except (sqlite3.Error, ValueError) as error:
            raise DartlitError(f"cannot open {path}: {str(error).splitlines()[0]}") from error

    @property
    def game(self) -> Game | None:
        """The latest."""
        return next(reversed(self.games.values()), None)

    def add_game(self, game: Game) -> None:
        self.games[game.id] = game
        self._put("games", game.id, _GAME.dump_json(game, exclude={"moves"}))

    def add_move(self, game: Game, move: Move) -> None:
        self.games[game.id] = game.after(move)
        values = game.id, len(game.moves), _MOVE.dump_json(move).decode()
        self._waiting.append(("INSERT INTO moves VALUES (?, ?, ?)", values))

    def drop_move(self, game: Game) -> None:
        self.games[game.id] = game.undone()
        values = game.id, len(game.moves) - 1
        self._waiting.append(("DELETE FROM moves WHERE game = ? AND position = ?", values))

    def add_picture(self, picture: Picture) -> None:
        self.pictures[picture.id] = picture
        self._put("pictures", picture.id, _PICTURE.dump_json(picture))

    def drop_picture(self, picture: Picture) -> None:
        del self.pictures[picture.id]
        self._waiting.append(("DELETE FROM pictures WHERE id = ?", (picture.id,)))

    def change(self, **settings: Any) -> None:
        self.settings = replace(self.settings, **settings)
        self._put("settings", 1, _SETTINGS.dump_json(self.settings))

    def new_id(self) -> int:
        """Never given twice, not even after an undo."""
        self.change(last_id=self.settings.last_id + 1)
        return self.settings.last_id

    def commit(self) -> None:
        """What cannot be written now is tried again the next time."""
        try:
            with self._db:
                for statement in self._waiting:
                    self._db.execute(*statement)
        except sqlite3.Error as error:
            if not self.trouble:
                logger.warning("Warning: cannot write %s: %s. The game goes on", self._path, error)
            self.trouble = f"The game is not being saved ({error}). It will be, once that is mended."
        else:
            self._waiting, self.trouble = [], None

    def close(self) -> None:
        self.commit()
        self._db.close()

    def _check_version(self) -> None:
        (version,) = self._db.execute("PRAGMA user_version").fetchone()
        if version > SCHEMA_VERSION:
            raise DartlitError(f"{self._path} was written by a newer dartlit: upgrade to open it")
        if not version:
            if self._db.execute("SELECT name FROM sqlite_master").fetchone():
                raise DartlitError(f"{self._path} is another program's database: name another --home")
            self._db.executescript(_SCHEMA)

    def _bodies(self, table: str) -> list[str]:
        return [body for (body,) in self._db.execute(f"SELECT body FROM {table} ORDER BY id")]

    def _put(self, table: str, key: int, body: bytes) -> None:
        self._waiting.append((f"INSERT OR REPLACE INTO {table} VALUES (?, ?)", (key, body.decode())))
