import random

import pytest

from dartlit.domain.games.game import Game
from dartlit.domain.games.moves import Add, Advance, Assign, Correct, Dart, Pass, Remove, Total
from dartlit.domain.games.standing import Rules
from dartlit.domain.games.statistics import statistics_of, tallies_of
from dartlit.domain.games.wording import consequences

WON = "T20 T20 T20 | 5 | T20 11 DB |"


def played(text, players=("Ann", "Bob"), **rules):
    """A bar is a takeout, and a dart's id is its place in the text."""
    game = Game(1, "", Rules("x01", 301, **rules), players)
    for number, word in enumerate(text.split()):
        player = game.standing.player
        game = game.after(
            Pass(player, True) if word == "|" else Add(len(game.visits) - 1, player, Dart(number, word))
        )
    return game


def visits(game):
    pairs = zip(game.standing.visits, game.visits, strict=True)
    return [
        " ".join([game.players[turn.player], *(dart.segment for dart in visit.darts)])
        for turn, visit in pairs
    ]


def test_undoing_a_dart_leaves_the_takeout_and_redo_brings_the_dart_back():
    game = played(WON)
    undone = game.after_undo()
    assert (visits(undone)[-2:], undone.standing.winner) == (["Ann T20 11", "Bob"], None)
    assert undone.after_undo().after_redo().after_redo() == game
    assert undone.after(Add(3, 1, Dart(99, "1"))).undone == ()


@pytest.mark.parametrize(
    ("text", "dart", "player", "after"),
    [
        ("1 2 3 4", 3, 1, ["Ann 1 2 3", "Bob 4"]),
        ("1 2 | 3 4", 3, 0, ["Ann 1 2 3", "Bob 4"]),
        ("1 2 | 3 4 |", 1, 1, ["Ann 1", "Bob 2 3 4", "Ann"]),
        ("1", 0, 1, ["Bob 1"]),
    ],
)
def test_a_dart_is_given_to_the_players_nearest_visit(text, dart, player, after):
    game = played(text)
    assert visits(game.after(game.move_to_give(dart, player))) == after


def test_any_run_of_moves_can_be_undone_to_the_start_and_redone():
    for seed in range(150):
        rng, game = random.Random(seed), played("", ("Ann", "Bob", "Cy"))
        for number in range(25):
            last, player, other = len(game.visits) - 1, game.standing.player, rng.randrange(3)
            moves = [Add(last, player, Dart(number, "T20"))] * 3 + [Pass(player), Assign(last, other)]
            moves += [Pass(player, True)] * 3 if game.visits[-1].darts else [Total(last, player, 60, 3)]
            if game.darts:
                dart = rng.choice(list(game.darts))
                moves += [Remove(dart), Advance(dart), game.move_to_give(dart, other) or Correct(dart, "1")]
            steps = [game.after_undo] * bool(game.moves) + [game.after_redo] * bool(game.undone)
            game = rng.choice(steps)() if steps and rng.random() < 0.3 else game.after(rng.choice(moves))
        earlier = game
        while earlier.moves:
            earlier = earlier.after_undo()
            assert visits(earlier)
        while len(earlier.moves) < len(game.moves):
            earlier = earlier.after_redo()
        assert earlier == game


@pytest.mark.parametrize(
    ("text", "move", "lines"),
    [
        (f"{WON} 20 |", Correct(4, "1"), []),
        (f"{WON} 20 |", Correct(10, "1"), []),
        (WON[:-2], Correct(8, "B"), []),
        (
            f"{WON} 20 |",
            Correct(0, "20"),
            [
                "Ann would no longer have won leg 1.",
                "Ann would be on 40, not 301.",
                "Bob would be on 276, not 281.",
            ],
        ),
    ],
)
def test_only_a_change_to_a_finished_leg_has_consequences(text, move, lines):
    game = played(text, legs=2)
    assert consequences(game, game.after(move)) == lines


def test_statistics():
    game = played("T20 20 20 | | T20 T20 20 | | 1 20 | | 20 D10 |")
    ann = statistics_of(tallies_of(game)[0].counts)
    assert (ann.darts, ann.won, ann.averages, ann.first_nine) == (11, 1, {"x01": 3 * 301 / 11}, 261 / 3)
    # The third visit's last dart went unseen at D20.
    assert (ann.checkouts, ann.checkout_darts, ann.best_leg, ann.best_finish) == (1, 3, 11, 40)
    assert ann.tons == {100: 1, 140: 1, 180: 0}
