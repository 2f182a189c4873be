"""Turns what the cameras report, and what players ask for, into moves of the game that is on."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import datetime

from dartlit.domain.board import Board
from dartlit.domain.games.game import Game
from dartlit.domain.games.moves import Add, Assign, Dart, Move, Pass, Sighting, Total
from dartlit.domain.games.places import turned_move
from dartlit.domain.games.standing import Rules
from dartlit.domain.games.wording import consequences
from dartlit.domain.orientation import Turn
from dartlit.inference.follow.events import ThrowEvent
from dartlit.play.games.store import Store
from dartlit.play.refusals import RefusedError, UnconfirmedError

# The id of every game of the demo, none of which is stored.
DEMO_GAME = 0
_UNNAMED = ("Player",)


def now() -> str:
    return datetime.now().astimezone().isoformat(timespec="seconds")


class Referee:
    def __init__(self, store: Store, on_change: Callable[[Game, list[int]], None]) -> None:
        """`on_change` gets a stored game, and the indices of the visits that have changed in it."""
        self._store, self._on_change = store, on_change
        self._demo: Game | None = None

    @property
    def current(self) -> Game | None:
        return self._demo or self._store.games.get(self._store.settings.game or DEMO_GAME)

    @property
    def game(self) -> Game:
        if self.current is None:
            raise RefusedError("No game has been started.")
        return self.current

    @property
    def is_demo(self) -> bool:
        return self._demo is not None

    def start(self, rules: Rules, players: Sequence[str]) -> None:
        game = Game(DEMO_GAME if self._demo else len(self._store.games) + 1, now(), rules, tuple(players))
        if self._demo:
            self._demo = game
        else:
            self._store.put_game(game)
            self._store.change(game=game.id)
        self._announce("game")

    def resume(self, game_id: int) -> None:
        if self._demo:
            raise RefusedError("End the demo first.")
        if game_id not in self._store.games:
            raise RefusedError("There is no such game.")
        self._store.change(game=game_id)
        self._announce("game")

    def start_demo(self) -> None:
        self._demo = Game(DEMO_GAME, now(), Rules("x01", out="straight"), ("Home", "Away"))
        self._announce("game")

    def end_demo(self) -> None:
        was_on, self._demo = self.is_demo, None
        if was_on and self.current:
            self._announce("game")

    def see_throw(self, event: ThrowEvent) -> int:
        """Returns the dart's id. With no game on, it starts free practice."""
        if self.current is None:
            self.start(Rules(), _UNNAMED)
        # The darts of a finished visit were pulled unseen, or were never in the board.
        if event["dart"] == 1 and not self.game.standing.darts_left:
            self.see_takeout()
        x, y = event["board_mm"]
        seen = Sighting(event["segment"], (x, y), event["confidence"], event["wire_mm"], event["runner_up"])
        dart = Dart(self._store.new_id(), event["segment"], seen)
        self._put(self.game.after(Add(len(self.game.visits) - 1, self.game.standing.player, dart)))
        self._announce("dart", id=dart.id)
        return dart.id

    def see_takeout(self) -> None:
        """The turn may have been passed by hand already."""
        if self.current and self.game.visits[-1].darts:
            self.pass_turn(takeout=True)

    def pass_turn(self, takeout: bool = False) -> None:
        self._put(self.game.after(Pass(self.game.standing.player, takeout)))
        self._announce("turn")

    def correct(self, move: Move, confirmed: bool) -> None:
        """For every move of a player's but a pass. It asks before it rewrites a leg that is over."""
        before, after = self.game, self.game.after(move)
        if not confirmed and (details := consequences(before, after)):
            raise UnconfirmedError("Change a leg that is over?", details, "Change it")
        if isinstance(move, Add):
            visit, about = move.visit, {"id": move.dart.id}
        elif isinstance(move, Assign | Total):
            visit, about = move.visit, {}
        elif not isinstance(move, Pass):
            visit, about = (after.darts.get(move.dart) or before.darts[move.dart])[0], {"id": move.dart}
        self._put(after)
        self._announce("correction", visit, action=move.move, **about)
        if len(after.visits) > len(before.visits):
            self._announce("turn")

    def undo(self) -> None:
        if not self.game.moves:
            raise RefusedError("There is nothing to undo.")
        self._announce("correction", *self._put(self.game.after_undo())[:1], action="undo")

    def redo(self) -> None:
        if not self.game.undone:
            raise RefusedError("There is nothing to redo.")
        self._announce("correction", *self._put(self.game.after_redo())[:1], action="redo")

    def turn_darts(self, visits: Sequence[int], turn: Turn, board: Board) -> None:
        """Scores those visits again, now that the 20 has turned out to be elsewhere."""
        game = self.game
        darts = {move.dart.id for move in game.moves if isinstance(move, Add) and move.visit in visits}
        moves = tuple(turned_move(move, darts, turn, board) for move in game.moves)
        for visit in self._put(replace(game, moves=moves, undone=())):
            self._announce("correction", visit, action="rescore")

    def mark_scored(self, recording: str, frames: int) -> None:
        self._put(
            replace(self.game, recordings=tuple((dict(self.game.recordings) | {recording: frames}).items()))
        )

    def _put(self, game: Game) -> list[int]:
        """Returns the visits that have changed."""
        changed = game.changed_visits(self.game)
        if self._demo:
            self._demo = game
        else:
            self._store.put_game(game)
            self._on_change(game, changed)
        return changed

    def _announce(self, event: str, visit: int | None = None, **more: object) -> None:
        """With the visit that changed and the scores, so that a subscriber needs no rules."""
        game, standing = self.game, self.game.standing
        index = len(game.visits) - 1 if visit is None else min(visit, len(game.visits) - 1)
        played = standing.visits[index]
        darts = [
            {"id": dart.id, "segment": dart.segment, "board_mm": dart.board_mm}
            for dart in game.visits[index].darts
        ]
        self._store.events.add(
            {"event": event, **more, "game": game.id, "kind": game.rules.kind, "players": game.players}
            | {"visit": index + 1, "player": played.player, "darts": darts}
            | {"points": played.result.points, "bust": played.result.bust, "scores": standing.leg.scores}
            | {"legs": standing.legs_won, "sets": standing.sets_won, "winner": standing.winner}
        )
