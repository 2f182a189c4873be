import json
import shutil
import sqlite3
from contextlib import closing

import pytest

from dartlit.errors import DartlitError
from dartlit.play.games.records import Twenty
from dartlit.play.games.store import Store
from dartlit.play.home import locked_home
from dartlit.play.web.views import state_of
from tests.homes import ask, labels, opened, thrown, visit
from tests.running import SAMPLES


def files_in(home):
    return {path: path.read_bytes() for path in home.rglob("[!.]*") if path.is_file()}


def execute(path, statement):
    with closing(sqlite3.connect(path)) as database, database:
        database.execute(statement)


@pytest.mark.parametrize(
    ("statement", "words"),
    [
        ("PRAGMA user_version = 3", "newer dartlit"),
        ("CREATE TABLE mine (a)", "another program's"),
        (None, "cannot open"),
    ],
)
def test_a_database_that_is_not_ours_is_left_alone(tmp_path, statement, words):
    (path := tmp_path / "games.db").write_text("" if statement else "no database")
    if statement:
        execute(path, statement)
    before = path.read_bytes()
    with pytest.raises(DartlitError, match=words):
        Store(path)
    assert path.read_bytes() == before


@pytest.mark.parametrize(
    ("version", "statement", "words"),
    [
        (1, "DELETE FROM moves WHERE game = 2 AND position = 1", "move 2 of game 2 is missing"),
        (1, "DELETE FROM games WHERE id = 1", "game 1 is missing"),
        (1, "DELETE FROM games WHERE id = 2", "game 2 is missing"),
        (1, "DELETE FROM settings", "settings are missing"),
        (1, "UPDATE moves SET body = replace(body, '\"dart\":7', '\"dart\":5')", "game 2 do not fit"),
        (1, "UPDATE pictures SET body = '[]'", "a row cannot be read"),
        (1, "DROP TABLE pictures", "no such table"),
        (2, "DELETE FROM moves WHERE game = 1 AND position = 1", "game 1 has 1 of its 2 moves"),
        (2, "DELETE FROM settings", "settings are missing"),
        (2, "UPDATE moves SET body = '{'", "a row cannot be read"),
    ],
)
def test_a_damaged_home_is_refused_in_one_line_and_left_alone(tmp_path, version, statement, words):
    home = shutil.copytree(SAMPLES / f"home_v{version}", tmp_path / "home")
    execute(home / "games.db", statement)
    before = files_in(home)
    with pytest.raises(DartlitError, match=words) as refusal:
        opened(home)
    assert ("\n" in str(refusal.value), files_in(home)) == (False, before)


def test_an_empty_database_does_not_cost_the_labels(tmp_path):
    home = shutil.copytree(SAMPLES / "home_v1", tmp_path / "home")
    (home / "games.db").write_bytes(b"")
    before = files_in(home)
    with pytest.raises(DartlitError, match="missing or empty"), locked_home(home):
        pass
    assert files_in(home) == before


def test_an_older_copy_of_the_database_overwrites_no_picture(tmp_path):
    with opened(tmp_path) as session:
        visit(session, 50)
        older = (tmp_path / "games.db").read_bytes()
        visit(session, 85)
    (tmp_path / "games.db").write_bytes(older)
    with opened(tmp_path) as session:
        visit(session, 130)
        assert labels(session) == [([50], False), ([85], False), ([130], False)]


@pytest.mark.parametrize("version", [1, 2])
def test_a_stored_home_opens_whole(tmp_path, version):
    home = shutil.copytree(SAMPLES / f"home_v{version}", tmp_path / "home")
    stored = (home / "photos/labels.json").read_bytes()
    # The second time, it has been migrated.
    for _ in range(2):
        with opened(home) as session:
            (cricket, x01, *_), settings = session.store.games.values(), session.store.settings
            assert (cricket.players, cricket.standing.leg.scores) == (("Zoë",), [0])
            assert (x01.title, x01.rules.legs, x01.rules.out) == ("301", 2, "double")
            assert (x01.standing.leg.scores, thrown(session)) == ([221, 276], ["T20 20", "0 B"])
            assert (settings.most_megabytes, settings.trials[0].figures[0].new) == (20, 40)
            assert settings.twenties == (("browser:1", Twenty(90, None)),)
        assert json.loads((home / "photos/labels.json").read_bytes()) == json.loads(stored)
    with opened(home) as session:
        ask(session, "remove", game=2, dart=14)
        assert labels(session)[-1] == ([], True)


def test_version_2_keeps_its_new_moves_and_its_events(tmp_path):
    with opened(shutil.copytree(SAMPLES / "home_v2", tmp_path / "home")) as session:
        ask(session, "resume", game=3, confirmed=True)
        ask(session, "redo", game=3, moves=5)
        game = session.referee.game
        assert (game.rules.out, game.rules.sets, game.standing.leg.scores) == ("master", 2, [361, 441])
        assert [number for number, _ in session.store.events.after(0)] == list(range(1, 13))


def test_version_1_keeps_straight_out(tmp_path):
    home = shutil.copytree(SAMPLES / "home_v1", tmp_path / "home")
    execute(home / "games.db", "UPDATE games SET body = replace(body, 'true', 'false')")
    with opened(home) as session:
        assert session.referee.game.rules.out == "straight"


def test_the_game_outlasts_a_full_disk_and_the_exit_says_what_was_lost(tmp_path):
    def fill_the_disk():
        session.store._db.execute("PRAGMA max_page_count = 1")
        while not session.store.write_error:
            ask(session, "pass", game=1, visit=len(session.referee.game.visits) - 1)

    session = opened(tmp_path).thing
    visit(session, 50)
    fill_the_disk()
    visit(session, 50)
    assert "The game is not being saved" in state_of(session)["problems"][0]
    session.store._db.execute("PRAGMA max_page_count = 1000")
    visit(session, 50)
    assert state_of(session)["problems"] == []
    fill_the_disk()
    visit(session, 50)
    with pytest.raises(DartlitError, match=r"disk is full.* lacks the last 3 moves"):
        session.close()
    with opened(tmp_path) as session:
        assert session.referee.game.standing.leg.scores == [60]
