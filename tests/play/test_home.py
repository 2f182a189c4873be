"""What a home keeps: games, pictures with their labels, and models."""

import json
import shutil
import sqlite3
from contextlib import closing
from functools import cache, partial
from unittest import mock

import numpy as np
import pytest

from dartlit.data.labels.json_file import read_labels
from dartlit.domain.board import STANDARD_BOARD
from dartlit.errors import DartlitError
from dartlit.inference.detector import Detector
from dartlit.play.cameras.rig import Crop, Settled
from dartlit.play.games.store import Store
from dartlit.play.learning.finetuning import Finetuning, Verdict
from dartlit.play.session import Session
from dartlit.play.web.commands import COMMANDS
from dartlit.play.web.views import state_of
from tests.playing import until
from tests.running import SAMPLES

load = cache(Detector.load)
# Face on, with 500 mm across the picture.
CROP = Crop(
    0,
    np.random.default_rng(0).integers(0, 255, (200, 200, 3), np.uint8),
    STANDARD_BOARD.calibration_mm / 500 + 0.5,
)


@pytest.fixture
def session(tmp_path):
    with closing(Session(tmp_path, [], load)) as session:
        yield session


def visit(session, *heights_mm, takeout=True, all_known=True):
    """The cameras see a dart land at each height above the bull. Returns their ids."""
    for dart, height in enumerate(heights_mm, 1):
        seen = {"segment": STANDARD_BOARD.score_at(0, -height).segment, "board_mm": [0, -height]}
        event = {"event": "throw", "dart": dart, "confidence": 0.9, "wire_mm": 5, "runner_up": "1", **seen}
        session._hear([event], Settled([CROP], dart, all_known))
    ids = [dart.id for dart in session.referee.game.visits[-1].darts]
    if takeout:
        session._hear([{"event": "takeout"}], Settled([CROP], 0, True))
    return ids


def ask(session, command, **body):
    COMMANDS[command].model_validate(body).run(session)


def labels(session):
    """For each row, the heights of its tips, and whether a person had a hand in it."""
    path = session.pictures.folder / "labels.json"
    rows, bad = read_labels(path) if path.exists() else ([], [])
    rows.sort(key=lambda row: int(row.id))
    assert (bad, all((session.pictures.folder / row.path).exists() for row in rows)) == ([], True)
    return [([round(250 - 500 * y) for _, y in row.tips], not row.is_model_labelled) for row in rows]


def test_corrections_and_undo_reach_the_labels(session):
    first, second, _ = visit(session, 50, 95, 130)
    seen = [([50], False), ([50, 95], False), ([50, 95, 130], False)]
    assert labels(session) == seen
    ask(session, "correct", game=1, dart=second, segment="T20")
    assert labels(session) == seen[:1]
    ask(session, "correct", game=1, dart=second, board_mm=(0, -100), picture=max(session.store.pictures))
    assert labels(session) == [seen[0], ([50, 100], True), ([50, 100, 130], True)]
    ask(session, "remove", game=1, dart=first)
    assert labels(session) == [([], True), ([100], True), ([100, 130], True)]
    for moves in 7, 6, 5:
        ask(session, "undo", game=1, moves=moves)
    assert labels(session) == seen


def test_a_missed_dart_leaves_no_picture_half_labelled(session):
    visit(session, 50, 130)
    ask(session, "add", game=1, visit=0, bounced=True)
    assert len(labels(session)) == 2
    ask(session, "add", game=1, visit=0, board_mm=(0, -70), picture=max(session.store.pictures))
    assert labels(session) == [([50, 130, 70], True)]
    ask(session, "add", game=1, visit=0, segment="5")
    assert labels(session) == []


def test_darts_that_stood_before_the_cameras_began_keep_a_visit_out(session):
    visit(session, 50, all_known=False)
    assert (labels(session), len(session.pictures.of_game(session.referee.game))) == ([], 1)


def test_the_limit_drops_uncorrected_pictures_first_and_keeping_can_be_turned_off(session):
    ask(session, "keep", keep_pictures=True, most_megabytes=1)
    ask(session, "remove", game=1, dart=visit(session, 50)[0])
    for height in range(20, 90):
        visit(session, height)
    kept = labels(session)
    assert (kept[0], kept[-1], ([20], False) in kept) == (([], True), ([89], False), False)
    assert 0.9e6 < sum(file.stat().st_size for file in session.pictures.folder.rglob("*.jpg")) <= 1e6
    ask(session, "keep", keep_pictures=False, most_megabytes=1)
    visit(session, 130)
    assert labels(session) == kept


def test_a_full_disk_stops_the_pictures_and_not_the_game(session, tmp_path):
    with mock.patch("shutil.disk_usage", return_value=mock.Mock(free=1000)):
        visit(session, 50)
    assert (labels(session), state_of(session)["troubles"]) == (
        [],
        ["Pictures are not being saved: the disk is full."],
    )
    session.store._db.execute("PRAGMA max_page_count = 1")
    for _ in range(30):
        visit(session, 50)
    assert "The game is not being saved" in state_of(session)["troubles"][0]
    session.store._db.execute("PRAGMA max_page_count = 1000")
    visit(session, 50)
    with closing(Store(tmp_path / "games.db")) as stored:
        assert (stored.game.standing.leg.scores, state_of(session)["troubles"]) == ([32 * 20], [])


@pytest.mark.parametrize(
    ("statement", "words"),
    [
        ("PRAGMA user_version = 2", "newer dartlit"),
        ("CREATE TABLE mine (a)", "another program's"),
        (None, "cannot open"),
    ],
)
def test_a_database_that_is_not_ours_is_left_alone(tmp_path, statement, words):
    (path := tmp_path / "games.db").write_text("" if statement else "no database")
    if statement:
        with closing(sqlite3.connect(path)) as database:
            database.execute(statement)
    before = path.read_bytes()
    with pytest.raises(DartlitError, match=words):
        Store(path)
    assert path.read_bytes() == before


def test_version_1_opens_whole(tmp_path):
    home = shutil.copytree(SAMPLES / "home_v1", tmp_path / "home")
    stored = (home / "photos/labels.json").read_bytes()
    with closing(Session(home, [], load)) as session:
        cricket, x01 = session.store.games.values()
        assert (cricket.players, cricket.standing.leg.scores) == (("Zoë",), [0])
        assert (x01.title, x01.rules.legs, x01.standing.leg.scores) == ("301", 2, [221, 276])
        assert [[dart.segment for dart in own.darts] for own in x01.visits] == [["T20", "20"], ["0", "B"]]
        assert (session.store.settings.most_megabytes, session.store.settings.trials[0].new_pcs) == (20, 40)
    assert json.loads((home / "photos/labels.json").read_bytes()) == json.loads(stored)


@pytest.fixture
def played(session):
    for _ in range(4):
        visit(session, 50, 95, 130)
    return session


def improve(session):
    ask(session, "improve")
    until(lambda: not session.models.attempt.is_running)
    return state_of(session)["learning"]


def test_cancelling_leaves_nothing_behind(played, tmp_path):
    ask(played, "improve")
    process = until(lambda: played.models.attempt.finetuning._process)
    visit(played, 50)
    ask(played, "cancel")
    learning = state_of(played)["learning"]
    assert (learning["training"], learning["error"], learning["labelled"]) == (None, "", 13)
    assert (process.poll() is None, list(tmp_path.glob("models/*"))) == (False, [])


def test_improving_trains_in_its_own_process_and_reports_its_progress(played, tmp_path):
    small = ["data.epoch_images=3", "data.input_size=128", "data.patches=1"]
    played.models.new_finetuning = partial(Finetuning, 1, small)
    ask(played, "improve")
    stages = []
    until(
        lambda: (
            stages.append(played.models.attempt.finetuning.progress) or not played.models.attempt.is_running
        )
    )
    learning = state_of(played)["learning"]
    trial = learning["models"][1]["trial"]
    assert (learning["error"], trial["trained_on"], trial["validated_on"]) == ("", 9, 3)
    assert (("Validating", 1) in stages, stages[-1][0]) == (True, "Comparing the new model with the old")
    files = sorted(path.name for path in tmp_path.glob("models/**/*"))
    assert files == ["1", "model.onnx", "model.safetensors"]
    ask(played, "model", name="1")
    assert played.models.in_use.manifest.input.size == 128


@pytest.mark.parametrize(("new_pcs", "in_use"), [(59, "starter"), (60, "1"), (61, "1")])
def test_a_new_model_is_switched_to_unless_it_is_worse(played, new_pcs, in_use):
    def train(photos, old, board, output):
        output.mkdir()
        shutil.copyfile(SAMPLES / "export_v1.onnx", output / "model.onnx")
        return Verdict(60, new_pcs)

    played.models.new_finetuning = lambda: mock.Mock(run=train)
    learning = improve(played)
    assert (learning["error"], learning["in_use"], played.store.settings.model) == ("", in_use, in_use)
    ask(played, "model", name="starter")
    assert played.store.settings.model == "starter"
