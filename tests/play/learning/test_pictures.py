"""The pictures of games, and their labels."""

import json
import shutil
from unittest import mock

import pytest

from dartlit.data.labels import shared_file
from dartlit.errors import DartlitError
from dartlit.play.learning import photo_set
from dartlit.play.refusals import UnconfirmedError
from dartlit.play.web.views import state_of
from tests.homes import ask, labels, opened, rows_in, start, visit


def place(session, dart, height):
    picture = max(session.store.pictures)
    return ask(session, "correct", game=1, dart=dart, board_mm=(0, -height), picture=picture)


def edit_labels(home, change):
    rows = json.loads((path := home / "photos/labels.json").read_bytes())
    change(rows, *rows)
    path.write_text(json.dumps(rows, indent=2, sort_keys=True))
    return rows


def test_corrections_and_undo_reach_the_labels(session):
    first, second, _ = visit(session, 50, 85, 130)
    seen = [([50], False), ([50, 85], False), ([50, 85, 130], False)]
    assert labels(session) == seen
    assert "has no place" in ask(session, "correct", game=1, dart=second, segment="T20")
    assert labels(session) == seen[:1]
    assert place(session, second, 100) is None
    assert labels(session) == [seen[0], ([50, 100], True), ([50, 100, 130], True)]
    assert ask(session, "remove", game=1, dart=first) is None
    assert labels(session) == [([], True), ([100], True), ([100, 130], True)]
    for moves in 7, 6, 5:
        ask(session, "undo", game=1, moves=moves)
    assert labels(session) == seen


def test_the_runner_up_keeps_the_label_with_the_tip_just_across_the_wire(session):
    (dart,) = visit(session, 96.5)
    assert ask(session, "correct", game=1, dart=dart, segment="T20") is None
    assert (labels(session), session.referee.game.darts[dart][1].board_mm) == ([([98], True)], (0, -97.5))


def test_a_missed_dart_leaves_no_picture_half_labelled(session):
    visit(session, 50, 130)
    assert ask(session, "add", game=1, visit=0, bounced=True) is None
    assert len(labels(session)) == 2
    ask(session, "add", game=1, visit=0, board_mm=(0, -70), picture=max(session.store.pictures))
    assert labels(session) == [([50, 130, 70], True)]
    assert "has no place" in ask(session, "add", game=1, visit=0, segment="5")
    assert labels(session) == []


def test_a_dart_that_is_given_away_keeps_its_label(session):
    start(session)
    *_, last = visit(session, 50, 130, pulled=False)
    ask(session, "give", game=1, visit=0, dart=last, player=1)
    place(session, last, 140)
    assert labels(session) == [([50], False), ([50, 140], True)]


def test_the_limit_asks_first_and_deletes_the_oldest_uncorrected_pictures(session):
    ask(session, "remove", game=1, dart=visit(session, 50)[0])
    for height in range(20, 60):
        visit(session, height)
    with pytest.raises(UnconfirmedError) as question:
        ask(session, "keep", keep_pictures=True, most_megabytes=1)
    assert len(labels(session)) == 41
    ask(session, "keep", keep_pictures=True, most_megabytes=1, confirmed=True)
    kept = labels(session)
    assert f"deletes {41 - len(kept)} of them" in question.value.details[0]
    assert (kept[0], kept[-1], ([20], False) in kept) == (([], True), ([59], False), False)
    assert 0.9e6 < sum(file.stat().st_size for file in session.photos.folder.rglob("*.jpg")) <= 1e6
    ask(session, "keep", keep_pictures=False, most_megabytes=1)
    assert "turned off" in ask(session, "remove", game=1, dart=visit(session, 130)[0])
    assert labels(session) == kept


def test_corrected_pictures_are_never_deleted(session):
    for height in range(20, 60):
        place(session, visit(session, height)[0], height + 1)
    ask(session, "keep", keep_pictures=True, most_megabytes=1)
    assert "fill the limit" in ask(session, "remove", game=1, dart=visit(session, 130)[0])
    assert labels(session) == [([height + 1], True) for height in range(20, 60)]
    assert "fill the limit" in state_of(session)["problems"][0]


def test_a_full_disk_stops_the_pictures_and_says_so(session):
    with mock.patch("shutil.disk_usage", return_value=mock.Mock(free=1000)):
        (dart,) = visit(session, 50)
    problem = "Pictures are not being saved: the disk is full."
    assert (labels(session), state_of(session)["problems"]) == ([], [problem])
    assert problem in ask(session, "remove", game=1, dart=dart)


@pytest.mark.parametrize("moved", ["photos", "photos/game-1"])
def test_pictures_that_were_moved_away_come_back_with_their_labels(tmp_path, moved):
    with opened(tmp_path) as session:
        place(session, visit(session, 50, 130)[0], 60)
        before = labels(session)
    (tmp_path / moved).rename(tmp_path / "away")
    with opened(tmp_path) as session:
        assert (labels(session), (tmp_path / moved).exists()) == ([], False)
    (tmp_path / "away").rename(tmp_path / moved)
    with opened(tmp_path) as session:
        assert labels(session) == before == [([60], True), ([60, 130], True)]


def test_pictures_that_are_copied_back_over_newer_ones_leave_all_labelled(tmp_path):
    with opened(tmp_path) as session:
        visit(session, 50)
    (tmp_path / "photos").rename(tmp_path / "away")
    with opened(tmp_path) as session:
        visit(session, 130)
    shutil.copytree(tmp_path / "away", tmp_path / "photos", dirs_exist_ok=True)
    with opened(tmp_path) as session:
        assert labels(session) == [([50], False), ([130], False)]


def test_a_persons_edits_of_the_labels_stay(tmp_path):
    def change(rows, first, second, third):
        rows[first]["xy"][4] = [0.5, 0.25]
        rows["mine"] = rows.pop(second) | {"img_folder": "", "img_name": "mine.jpg"}

    with opened(tmp_path) as session:
        darts = visit(session, 50, 85, 130)
        edited = edit_labels(tmp_path, change)
        place(session, darts[0], 60)
    with opened(tmp_path) as session:
        visit(session, 20)
        assert len(session.photos.rows) == 3
        rows = json.loads((tmp_path / "photos/labels.json").read_bytes())
        first, third, _ = edited
        assert (len(rows), rows[first], rows["mine"]) == (4, edited[first], edited["mine"])
        assert rows[third]["xy"][4] == [0.5, 0.38]
        ask(session, "delete-pictures", confirmed=True)
    assert json.loads((tmp_path / "photos/labels.json").read_bytes()) == {"mine": edited["mine"]}


def test_a_labels_file_that_is_being_edited_badly_is_left_alone(tmp_path):
    path = tmp_path / "photos/labels.json"
    with opened(tmp_path) as session:
        visit(session, 50)
        path.write_bytes(broken := path.read_bytes()[:-3])
        visit(session, 130)
        assert "not valid JSON" in state_of(session)["problems"][0]
    with pytest.raises(DartlitError, match="not valid JSON"):
        opened(tmp_path)
    assert path.read_bytes() == broken
    path.write_bytes(broken + b"}")
    with opened(tmp_path) as session:
        assert labels(session) == [([50], False), ([130], False)]


def test_every_fourth_visit_validates_and_copies_stay_on_their_side(tmp_path):
    for shift_mm in 0, 0.5:
        with opened(tmp_path) as session:
            for seed in range(7):
                visit(session, 100 + shift_mm + seed % 2, seed=seed)
            splits = [row.split for row in rows_in(session)]
    assert splits == 2 * ["train", "val", "train", "train", "train", "val", "train"]


def test_darts_that_stay_in_the_board_over_a_pass_stay_on_their_side(session):
    visit(session, 50, pulled=False)
    ask(session, "pass", game=1, visit=0)
    visit(session, 130, first=2)
    assert [(len(row.tips), row.split) for row in rows_in(session)] == [(1, "train"), (2, "train")]


def test_a_correction_costs_only_the_pictures_near_it(session):
    for height in range(20, 50):
        (dart,) = visit(session, height)
    with (
        mock.patch.object(photo_set, "label_of", wraps=photo_set.label_of) as labelled,
        mock.patch.object(shared_file, "parse_rows", wraps=shared_file.parse_rows) as parsed,
    ):
        place(session, dart, 70)
    assert (labelled.call_count, [len(call.args[0]) for call in parsed.call_args_list]) == (9, [1])
