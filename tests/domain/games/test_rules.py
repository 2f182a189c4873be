import pytest

from dartlit.domain.games.checkout import checkout
from dartlit.domain.games.moves import (
    Add,
    Advance,
    Correct,
    Dart,
    Pass,
    Place,
    Remove,
    Sighting,
    Visit,
    visits_of,
)
from dartlit.domain.games.segments import SEGMENTS
from dartlit.domain.games.standing import Rules, standing_of, three_dart_average

X01, STRAIGHT, CRICKET = Rules("x01", 301), Rules("x01", 301, out="straight"), Rules("cricket")
MASTER, DOUBLE_IN, CLOCK = Rules("x01", 301, out="master"), Rules("x01", 301, double_in=True), Rules("clock")
TO_20 = " | | ".join(f"{number} D{number + 1} T{number + 2}" for number in range(1, 19, 3)) + " | | 19"
TO_40 = "T20 T20 T20 | | T20 20 1 | |"
CLOSED = "T20 T19 T18 | | T17 T16 T15 | |"


def standing(rules, text, players=2):
    visits = [Visit(darts=[Dart(0, name) for name in visit.split()]) for visit in text.split("|")]
    return standing_of(rules, players, visits)


@pytest.mark.parametrize(
    ("rules", "text", "scores", "winner", "darts_left"),
    [
        (X01, "", [301, 301], None, 3),
        (X01, "T20 B | DB 0", [216, 251], None, 1),
        (X01, "1 1 1 T20", [298, 301], None, 0),
        (X01, f"{TO_40} D20", [0, 301], 0, 0),
        (X01, f"{TO_40} D20 T20 | T20", [0, 301], 0, 0),
        (X01, f"{TO_40} 20 20", [40, 301], None, 0),
        (X01, f"{TO_40} T13", [40, 301], None, 0),
        (X01, f"{TO_40} 20 T20 D10", [40, 301], None, 0),
        (X01, "T20 T20 T20 | | T20 11 DB", [0, 301], 0, 0),
        (STRAIGHT, f"{TO_40} 20 20", [0, 301], 0, 0),
        (STRAIGHT, f"{TO_40} T13", [1, 301], None, 2),
        (STRAIGHT, f"{TO_40} T14", [40, 301], None, 0),
        (MASTER, f"{TO_40} 1 T13", [0, 301], 0, 0),
        (MASTER, f"{TO_40} 20 20", [40, 301], None, 0),
        (MASTER, f"{TO_40} T13", [40, 301], None, 0),
        (DOUBLE_IN, "T20 D5 20 | 20 B | 1", [270, 301], None, 2),
        (CLOCK, "1 3 T2 | 2", [3, 1], None, 2),
        (CLOCK, f"{TO_20} 20", [25, 1], None, 1),
        (CLOCK, f"{TO_20} 20 DB", [0, 1], 0, 0),
        (CRICKET, "T14 D20 D20", [20, 0], None, 0),
        (CRICKET, "T20 | T20 20 | T20", [0, 0], None, 2),
        (CRICKET, "DB DB DB", [75, 0], None, 0),
        (CRICKET, f"{CLOSED} DB B T20", [0, 0], 0, 0),
        (CRICKET, "T20 T19 T18 | DB DB | T17 T16 T15 | | DB B", [0, 25], None, 1),
        (CRICKET, "T20 T19 T18 | DB DB | T17 T16 T15 | | DB B D15", [30, 25], 0, 0),
        (Rules(), "T20 T20 T20 | 5 | DB", [230, 5], None, 2),
    ],
)
def test_scores(rules, text, scores, winner, darts_left):
    found = standing(rules, text)
    assert (found.leg.scores, found.winner, found.darts_left) == (scores, winner, darts_left)


def test_players_take_turns_to_begin_a_leg():
    rules, leg = Rules("x01", 301, legs=2), "T20 T20 T20 | | | T20 11 DB |"
    second, third = standing(rules, leg, 3), standing(rules, 2 * leg, 3)
    assert (second.player, second.legs_won, second.leg.scores) == (1, [1, 0, 0], [301] * 3)
    assert (third.player, third.legs_won, third.winner) == (2, [1, 1, 0], None)
    assert standing(rules, f"{2 * leg} | {leg}", 3).winner == 0


@pytest.mark.parametrize(
    ("rules", "text", "average"),
    [
        (X01, "", None),
        (X01, "T20", 180),
        (X01, "T20 |", 60),
        (X01, "T20 T20 T20 | T20 T20", 90),
        (X01, "T20 T20 T20 | T20 20 1 | D20 |", 3 * 301 / 7),
        (CRICKET, "T20 5 D19 |", 5),
    ],
)
def test_three_dart_averages(rules, text, average):
    assert three_dart_average(standing(rules, text, 1).visits) == average


@pytest.mark.parametrize(
    ("remaining", "darts", "way"),
    [
        (170, 3, "T20 T20 DB"),
        (160, 3, "T20 T20 D20"),
        (100, 3, "T20 D20"),
        (119, 3, "T19 T12 D13"),
        (126, 3, "T19 T19 D6"),
        (64, 3, "T16 D8"),
        (67, 3, "T9 D20"),
        (67, 2, "T17 D8"),
        (50, 3, "10 D20"),
        (60, 2, "20 D20"),
        (50, 1, "DB"),
        (40, 3, "D20"),
        (3, 2, "1 D1"),
        (99, 2, ""),
        (40, 0, ""),
    ],
)
def test_checkouts_are_the_usual_ones(remaining, darts, way):
    assert checkout(remaining, darts, "double") == tuple(way.split())


def test_every_checkout_finishes_and_only_the_bogey_numbers_have_none():
    ways = {score: [SEGMENTS[name] for name in checkout(score, 3, "double")] for score in range(2, 172)}
    assert [score for score, way in ways.items() if not way] == [159, 162, 163, 165, 166, 168, 169, 171]
    for score, way in ways.items():
        assert not way or (sum(dart.value for dart in way), way[-1].multiplier) == (score, 2)
    assert checkout(180, 3, "straight") == ("T20",) * 3


@pytest.mark.parametrize("remaining", range(61, 70))
def test_with_three_darts_the_sixties_leave_a_single_and_a_double_after_a_missed_treble(remaining):
    treble, double = (SEGMENTS[name] for name in checkout(remaining, 3, "double"))
    assert (treble.multiplier, double.number <= 20, remaining - treble.number <= 60) == (3, True, True)


def test_sets_are_won_by_legs_and_players_take_turns_to_begin_them():
    rules, won, lost = Rules("x01", 301, legs=2, sets=2, first=1), "T20 T20 T20 | | T20 11 DB |", "|"
    one_set = standing(rules, won + lost + won)
    assert (one_set.sets_won, one_set.legs_won, one_set.player, one_set.winner) == ([0, 1], [0, 0], 0, None)
    assert standing(rules, won + lost + won + lost + won + won).winner == 1


def test_a_correction_of_an_earlier_visit_takes_a_win_back_and_keeps_who_threw():
    moves = [Add(0, 0, Dart(number, "T20")) for number in range(3)] + [Pass(0), Pass(1)]
    moves += [Add(2, 0, Dart(3, "T20")), Add(2, 0, Dart(4, "11")), Add(2, 0, Dart(5, "DB")), Pass(0)]
    assert standing_of(X01, 2, visits_of(moves)).winner == 0
    for move, score in (Correct(0, "20"), 40), (Remove(1), 60), (Advance(5), 121):
        found = standing_of(X01, 2, visits_of([*moves, move]))
        assert (found.winner, found.leg.scores, found.player) == (None, [score, 301], 1)


@pytest.mark.parametrize(
    ("corrections", "board_mm"),
    [
        ([Correct(1, "20")], (0, -96)),
        ([Correct(1, "T20")], None),
        ([Correct(1, "0", bounced=True)], None),
        ([Correct(1, "T20", Place((0, -99), 5)), Correct(1, "T20")], (0, -99)),
        ([Correct(1, "T20", Place((0, -99), 5)), Correct(1, "T1")], None),
    ],
)
def test_a_segment_alone_gives_no_place(corrections, board_mm):
    thrown = Add(0, 0, Dart(1, "20", Sighting("20", (0, -96), 0.9, 1.4, "T20")))
    assert visits_of([thrown, *corrections])[0].darts[0].board_mm == board_mm
