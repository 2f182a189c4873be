import csv
from unittest import mock

from dartlit.play.games import history
from dartlit.play.games.darts_csv import darts_csv
from dartlit.play.web.game_views import history_view
from tests.homes import ask, opened, start, visit


def test_statistics_follow_corrections_of_any_game_and_cost_only_that_game(tmp_path):
    with opened(tmp_path) as session:
        for _ in range(3):
            start(session, kind="x01")
            visit(session, 100, 100, 100)
        ask(session, "resume", game=1, confirmed=True)
        with mock.patch.object(history, "tallies_of", wraps=history.tallies_of) as tallied:
            ask(session, "correct", game=1, dart=1, segment="20")
            view = history_view(session, 2)
    (ann,) = view["players"]
    assert (ann["games"], ann["tons"], len(ann["hits"])) == (3, {100: 0, 140: 1, 180: 2}, 9)
    assert ([game["id"] for game in view["games"]], view["has_more"], tallied.call_count) == ([3, 2], True, 1)
    with opened(tmp_path) as session:
        assert history_view(session, 2) == view


def test_a_typed_total_is_one_line_of_the_csv(session):
    start(session, kind="x01")
    ask(session, "total", game=1, visit=0, points=85)
    visit(session, 100)
    lines = csv.DictReader(darts_csv(session.store.games.values()).decode("utf-8-sig").splitlines())
    found = [[line[key] for key in ("player", "dart", "segment", "value", "scored_by")] for line in lines]
    assert found == [["Ann", "", "", "85", "player"], ["Bob", "1", "T20", "60", "camera"]]
