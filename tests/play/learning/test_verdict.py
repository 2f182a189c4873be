from types import SimpleNamespace

import pytest

from dartlit.play.games.records import Switch
from dartlit.play.learning.corrections import over_time, players_correct
from dartlit.play.learning.evidence import Arrival, visits_to_judge
from dartlit.play.learning.verdict import Mark, Sheet, compare
from tests.homes import ask, visit

# What a model made of a dart that the game has as a 20: the segment, and whether it found it again.
_MARKS = {"+": ("20", True), "-": ("20", False), "x": ("5", True)}


def sheet(marks, corrected=0, rendered=0):
    """Each dart is of another visit, and the first ones were corrected."""
    arrivals = [Arrival(SimpleNamespace(moment=dart), ["20"], dart < corrected) for dart in range(len(marks))]
    real = [Mark(dart, arrivals[dart], [_MARKS[own][0]], _MARKS[own][1]) for dart, own in enumerate(marks)]
    return Sheet(real, [rendered] * 10, 30)


@pytest.mark.parametrize(
    ("old", "new", "corrected", "rendered", "do_correct", "is_better"),
    [
        ("+" * 20, "+" * 20, 0, 3, False, False),  # a tie, whatever the rendered darts say
        ("-" * 11, "+" * 11, 0, 3, False, False),  # too few
        ("-" * 5 + "+" * 15, "+" * 20, 0, 0, False, False),  # within chance
        ("-" * 6 + "+" * 14, "+" * 20, 0, 0, False, True),
        ("-" * 2 + "+" * 18, "+" * 20, 0, 1, False, True),  # the rendered darts put it beyond chance
        ("x" * 6 + "+" * 14, "+" * 20, 6, 0, True, True),
        (
            "x" * 6 + "+" * 14,
            "+" * 20,
            0,
            0,
            True,
            False,
        ),  # uncorrected, the old model's word counts for nothing
        ("x" * 6 + "+" * 14, "+" * 6 + "x" * 6 + "+" * 8, 6, 3, True, False),  # it spoils as many as it mends
        ("+" * 20, "-" * 6 + "+" * 14, 0, 3, False, False),
    ],
)
def test_a_new_model_must_win_on_real_darts_beyond_chance(
    old, new, corrected, rendered, do_correct, is_better
):
    verdict = compare(sheet(old, corrected), sheet(new, corrected, rendered), do_correct)
    assert (verdict.is_better, verdict.figures[0].number) == (is_better, len(old))


def test_evidence_has_each_correction_and_ends_where_the_darts_are_unknown(session):
    _, named, removed = visit(session, 50, 95, 130)
    ask(session, "correct", game=1, dart=named, segment="D3")
    ask(session, "remove", game=1, dart=removed)
    _, fallen = visit(session, 50, 95)
    ask(session, "correct", game=1, dart=fallen, bounced=True)
    visit(session, 50)
    ask(session, "add", game=1, visit=2, segment="7")
    visits = visits_to_judge(session.store.pictures.values(), session.store.games)
    assert [[arrival[1:] for arrival in own[0]] for own in visits] == [
        [(["20"], False), (["D3"], True), ([], True)],
        [(["20"], False)],
    ]


def test_a_picture_is_judged_on_all_the_darts_that_came_since_the_last_known_one(session):
    visit(session, 50, 130)
    ask(session, "add", game=1, visit=0, board_mm=(0, -103), picture=max(session.store.pictures))
    (judged,) = visits_to_judge(session.store.pictures.values(), session.store.games)
    assert (judged[0][-1].segments[-2:], judged[0][-1].is_corrected) == (["20", "T20"], True)
    assert sum(arrival.darts for arrival in judged[0]) == 3


def test_darts_that_came_together_count_one_by_one():
    arrivals = [Arrival(SimpleNamespace(moment=moment), ["1", "20", "20"], True) for moment in range(6)]
    old, new = (
        Sheet([Mark(number, arrival, seen, True) for number, arrival in enumerate(arrivals)])
        for seen in (["1", "20", "5"], ["1", "20", "20"])
    )
    verdict = compare(old, new, players_correct=True)
    assert (verdict.figures[0], verdict.is_better) == (("darts", 18, 66.7, 100), True)


def test_corrections_are_counted_in_stretches_that_end_at_each_switch(session):
    darts = [dart for _ in range(25) for dart in visit(session, 50, 95, 130)]
    games = session.store.games.values()
    assert not players_correct(games)
    ask(session, "correct", game=1, dart=darts[0], segment="D3")
    ask(session, "correct", game=1, dart=darts[1], segment="20")  # as it was
    ask(session, "correct", game=1, dart=darts[2], bounced=True)
    ask(session, "remove", game=1, dart=darts[40])
    ask(session, "remove", game=1, dart=darts[-1])
    stretches, counts = over_time(games, [Switch(darts[63], "1", "")])
    assert (stretches, counts, players_correct(games)) == ([(0, 32, 1), (32, 32, 1), (64, 11, 1)], [64], True)
