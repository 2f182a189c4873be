"""Turns what the cameras report, and what players ask for, into moves of the latest game."""

from collections.abc import Sequence
from datetime import datetime

from dartlit.domain.games.moves import Add, Advance, Correct, Dart, Move, Pass, Place, Remove, Sighting
from dartlit.domain.games.standing import Rules
from dartlit.errors import DartlitError
from dartlit.inference.follow.events import ThrowEvent
from dartlit.play.games.feed import Feed
from dartlit.play.games.game import Game
from dartlit.play.games.store import Store

_UNNAMED = ("Player",)


class RefusedError(DartlitError):
    """A request that makes no sense as things now stand."""


def now() -> str:
    return datetime.now().astimezone().isoformat(timespec="seconds")


class Referee:
    def __init__(self, store: Store, feed: Feed) -> None:
        self._store, self._feed = store, feed

    @property
    def game(self) -> Game:
        if self._store.game is None:
            raise RefusedError("No game has been started.")
        return self._store.game

    def start(self, rules: Rules, players: Sequence[str]) -> None:
        number = max(self._store.games, default=0) + 1
        self._store.add_game(Game(number, now(), rules, tuple(players)))
        self._announce("game")

    def see_throw(self, event: ThrowEvent) -> int:
        """Returns the dart's id. With no game on, it starts free practice."""
        if self._store.game is None:
            self.start(Rules(), _UNNAMED)
        # The darts of a finished visit were pulled unseen, or were never in the board.
        if event["dart"] == 1 and self.game.visits[-1].darts and not self.game.standing.darts_left:
            self.pass_turn()
        x, y = event["board_mm"]
        seen = Sighting(event["segment"], (x, y), event["confidence"], event["wire_mm"], event["runner_up"])
        dart = Dart(self._store.new_id(), event["segment"], seen)
        self._make(Add(len(self.game.visits) - 1, self.game.standing.player, dart), "dart", id=dart.id)
        return dart.id

    def see_takeout(self) -> None:
        """The turn may have been passed by hand already."""
        if self._store.game and self.game.visits[-1].darts:
            self.pass_turn()

    def pass_turn(self) -> None:
        self._make(Pass(self.game.standing.player), "turn")

    def add(self, visit: int, segment: str, placed: Place | None, bounced: bool) -> None:
        if not 0 <= visit < len(self.game.visits):
            raise RefusedError("That visit has been undone.")
        dart = Dart(self._store.new_id(), segment, None, placed, bounced, checked=True)
        move = Add(visit, self.game.standing.visits[visit].player, dart)
        self._make(move, "correction", visit, action="add", id=dart.id)

    def amend(self, move: Correct | Remove | Advance) -> None:
        if move.dart not in self.game.darts:
            raise RefusedError("That dart has been removed.")
        self._make(move, "correction", self.game.darts[move.dart][0], action=move.move, id=move.dart)

    def undo(self) -> None:
        if not self.game.moves:
            raise RefusedError("There is nothing to undo.")
        earlier = self.game.visits
        self._store.drop_move(self.game)
        pairs = enumerate(zip(earlier, self.game.visits, strict=False))
        changed = next((index for index, (old, new) in pairs if old != new), None)
        self._announce("correction", changed, action="undo")

    def _make(self, move: Move, event: str, visit: int | None = None, **more: object) -> None:
        self._store.add_move(self.game, move)
        self._announce(event, visit, **more)

    def _announce(self, event: str, visit: int | None = None, **more: object) -> None:
        """With the visit that changed and the scores, so that a subscriber needs no rules."""
        game = self.game
        index, standing = len(game.visits) - 1 if visit is None else visit, game.standing
        played = standing.visits[index]
        darts = [
            {"id": dart.id, "segment": dart.segment, "board_mm": dart.board_mm}
            for dart in game.visits[index].darts
        ]
        own = {"visit": index + 1, "player": played.player, "darts": darts, "bust": played.result.bust}
        facts = {"game": game.id, "kind": game.rules.kind, "players": game.players, **own}
        scores = {"scores": list(standing.leg.scores), "legs": standing.legs_won, "winner": standing.winner}
        self._feed.publish({"event": event, **more, **facts, **scores})
