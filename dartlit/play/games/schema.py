"""The tables of `games.db`: reading them, checking that they are whole, and migrating version 1."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import Annotated, Any, NamedTuple, TypeAlias

from pydantic import Field, TypeAdapter

from dartlit.domain.games.game import Game
from dartlit.domain.games.moves import Move
from dartlit.play.games.records import Picture, Settings

Statement: TypeAlias = tuple[str, tuple[object, ...]]

VERSION = 2
_TABLES = [
    *(f"{name} (id INTEGER PRIMARY KEY, body TEXT NOT NULL)" for name in ("games", "pictures", "settings")),
    "moves (game INTEGER, position INTEGER, body TEXT NOT NULL, PRIMARY KEY (game, position))",
    "events (id INTEGER PRIMARY KEY, body TEXT NOT NULL)",
]
_GAME, _PICTURE, _SETTINGS = TypeAdapter(Game), TypeAdapter(Picture), TypeAdapter(Settings)
_MOVE: TypeAdapter[Move] = TypeAdapter(Annotated[Move, Field(discriminator="move")])


class Contents(NamedTuple):
    games: dict[int, Game]
    pictures: dict[int, Picture]
    settings: Settings
    events: list[tuple[int, str]]


def row_of(record: Game | Picture | Settings) -> Statement:
    if isinstance(record, Game):
        # The count shows when the last move has gone missing.
        body = _GAME.dump_python(record, mode="json", exclude={"moves"}) | {"moves": len(record.moves)}
        return "INSERT OR REPLACE INTO games VALUES (?, ?)", (record.id, json.dumps(body))
    if isinstance(record, Picture):
        values = record.id, _PICTURE.dump_json(record).decode()
        return "INSERT OR REPLACE INTO pictures VALUES (?, ?)", values
    return "INSERT OR REPLACE INTO settings VALUES (1, ?)", (_SETTINGS.dump_json(record).decode(),)


def rows_of_moves(game: Game, first: int) -> Iterator[Statement]:
    yield "DELETE FROM moves WHERE game = ? AND position >= ?", (game.id, first)
    for position, move in enumerate(game.moves[first:], first):
        yield "INSERT INTO moves VALUES (?, ?, ?)", (game.id, position, _MOVE.dump_json(move).decode())


def upgrade(contents: Contents) -> Iterator[Statement]:
    """Brings a new or an older database to this version."""
    for table in _TABLES:
        yield f"CREATE TABLE IF NOT EXISTS {table}", ()
    yield from map(row_of, contents.games.values())
    yield from map(row_of, contents.pictures.values())
    yield row_of(contents.settings)
    yield f"PRAGMA user_version = {VERSION}", ()


def read_contents(database: sqlite3.Connection, version: int) -> Contents:
    """Raises a `ValueError` that names the damage."""
    if not version:
        return Contents({}, {}, Settings(), [])
    if (finding := database.execute("PRAGMA quick_check").fetchone()[0]) != "ok":
        raise ValueError(finding.splitlines()[-1])
    moves = defaultdict[int, list[Move]](list)
    for game, position, body in database.execute("SELECT * FROM moves ORDER BY game, position"):
        if position != len(moves[game]):
            raise ValueError(f"move {len(moves[game]) + 1} of game {game} is missing")
        moves[game].append(_MOVE.validate_json(body))
    games, pictures, settings = (
        [json.loads(body) for (body,) in database.execute(f"SELECT body FROM {table} ORDER BY id")]
        for table in ("games", "pictures", "settings")
    )
    if version == 1:
        settings = settings or [{}]
        _from_version_1(games, pictures, settings[0], moves)
    if not settings:
        raise ValueError("its settings are missing")
    contents = Contents(
        {game.id: game for game in (_game_of(body, moves) for body in games)},
        {picture.id: picture for picture in map(_PICTURE.validate_python, pictures)},
        _SETTINGS.validate_python(settings[0]),
        [] if version == 1 else database.execute("SELECT * FROM events ORDER BY id").fetchall(),
    )
    _check_references(contents, max(moves, default=0))
    return contents


def _from_version_1(
    games: list[Any], pictures: list[Any], settings: Any, moves: dict[int, list[Move]]
) -> None:
    for game in games:
        game["rules"]["out"] = "double" if game["rules"].pop("double_out") else "straight"
        game["moves"], settings["game"] = len(moves[game["id"]]), game["id"]
    for picture in pictures:
        picture["split"] = "val" if picture.pop("validates") else "train"
    for trial in settings.get("trials", ()):
        _, _, old, new = figures = "pictures", *map(trial.pop, ("validated_on", "old_pcs", "new_pcs"))
        trial |= {"figures": [figures], "is_better": new >= old}
        settings["tried_at"] = settings["last_id"]
    settings["twenties"] = [(camera, (degrees, None)) for camera, degrees in settings.get("twenties", ())]


def _game_of(body: Any, moves: dict[int, list[Move]]) -> Game:
    count = body.pop("moves")
    game = replace(_GAME.validate_python(body), moves=tuple(moves[body["id"]]))
    if len(game.moves) != count:
        raise ValueError(f"game {game.id} has {len(game.moves)} of its {count} moves")
    try:
        _ = game.standing
    except (LookupError, ValueError, ZeroDivisionError) as error:
        raise ValueError(f"the moves of game {game.id} do not fit together") from error
    return game


def _check_references(contents: Contents, last_with_moves: int) -> None:
    games, pictures, settings, _ = contents
    last = max(last_with_moves, settings.game or 0, *(picture.game for picture in pictures.values()))
    if missing := next((number for number in range(1, last + 1) if number not in games), None):
        raise ValueError(f"game {missing} is missing")
    if any(
        number > settings.last_id
        for ids in (pictures, *(g.entered for g in games.values()))
        for number in ids
    ):
        raise ValueError("its settings are missing, or older than its games")
