"""What players may ask of a game. Each names the state that it was asked in, as another page may be ahead."""

import unicodedata
from typing import Annotated, Self, TypeAlias

from pydantic import AfterValidator, Field, model_validator

from dartlit.domain.games.game import Game
from dartlit.domain.games.moves import Add, Advance, Assign, Correct, Dart, Move, Place, Remove, Total, Visit
from dartlit.domain.games.places import across_the_wire
from dartlit.domain.games.segments import MISS, SEGMENTS, can_finish, totals_of
from dartlit.domain.games.standing import Rules
from dartlit.domain.visits import DARTS_A_VISIT
from dartlit.play.refusals import RefusedError, UnconfirmedError
from dartlit.play.session import Session
from dartlit.play.web.command import Command, Index

_MOST_PLAYERS, _MOST_LETTERS, _MOST_LEGS, _MOST_DARTS = 8, 30, 21, 9
_STALE = "The game has moved on. Look again."

Millimetres: TypeAlias = Annotated[float, Field(ge=-2000, le=2000)]


def _as_name(text: str) -> str:
    name = " ".join(unicodedata.normalize("NFC", text).split())
    if not 0 < len(name) <= _MOST_LETTERS or any(unicodedata.category(letter) == "Cc" for letter in name):
        raise ValueError(f"a name has 1 to {_MOST_LETTERS} letters")
    return name


class _SwitchesGame(Command):
    def run(self, session: Session) -> None:
        with session.changing():
            game = session.referee.current
            if game and game.is_unfinished and not (self.confirmed or session.referee.is_demo):
                details = [f"The game of {game.title} is not finished. You can resume it from History."]
                raise UnconfirmedError("Leave this game?", details, "Leave it")
            self.apply(session)
            session.watch_open_visit()


class Start(_SwitchesGame):
    rules: Rules
    players: list[Annotated[str, AfterValidator(_as_name)]] = Field(min_length=1, max_length=_MOST_PLAYERS)

    @model_validator(mode="after")
    def _can_be_played(self) -> Self:
        if len(set(self.players)) < len(self.players):
            raise ValueError("two players have the same name")
        if not (1 <= self.rules.legs <= _MOST_LEGS and 1 <= self.rules.sets <= _MOST_LEGS):
            raise ValueError(f"a game is won with 1 to {_MOST_LEGS} legs or sets")
        if not 0 <= self.rules.first < len(self.players):
            raise ValueError("one of the players must begin")
        return self

    def apply(self, session: Session) -> None:
        session.referee.start(self.rules, self.players)
        if session.referee.is_demo:
            session.pictures.forget_recent()


class Resume(_SwitchesGame):
    game: Index

    def apply(self, session: Session) -> None:
        session.referee.resume(self.game)


class _InGame(Command):
    game: Index

    def run(self, session: Session) -> str | None:
        with session.changing():
            if session.referee.game.id != self.game:
                raise RefusedError(_STALE)
            return self.apply(session)

    def correct(self, session: Session, move: Move) -> None:
        session.referee.correct(move, self.confirmed)

    def correct_and_learn(self, session: Session, move: Move, dart_id: int) -> str | None:
        before = session.referee.game
        self.correct(session, move)
        session.save()
        game = session.referee.game
        visit, dart = game.darts.get(dart_id) or before.darts[dart_id]
        cause = (dart.seen or dart_id in game.darts) and session.pictures.why_not_learnt(game, visit, dart)
        return f"The score is changed, but the model can't learn from it. {cause}" if cause else None


def _visit_of(game: Game, index: int) -> Visit:
    if index >= len(game.visits):
        raise RefusedError("That visit has been undone.")
    return game.visits[index]


def _dart_of(game: Game, dart_id: int) -> Dart:
    if dart_id not in game.darts:
        raise RefusedError("That dart has been removed.")
    return game.darts[dart_id][1]


class _Scored(_InGame):
    """A segment, a place on a picture, or a bounce-out."""

    segment: str | None = None
    board_mm: tuple[Millimetres, Millimetres] | None = None
    picture: Index = 0
    bounced: bool = False

    @model_validator(mode="after")
    def _says_one_thing(self) -> Self:
        if (self.segment in SEGMENTS) + (self.board_mm is not None) + self.bounced != 1:
            raise ValueError("expected a segment, a place or a bounce-out")
        return self

    def score(self, session: Session) -> tuple[str, Place | None]:
        if self.board_mm is None:
            return MISS if self.bounced else str(self.segment), None
        picture = session.pictures.get(self.picture)
        if picture is None or picture.game != self.game:
            raise RefusedError("That picture is gone. Choose the segment instead.")
        x, y = (round(mm, 2) for mm in self.board_mm)
        return (picture.board or session.board).score_at(x, y).segment, Place((x, y), picture.moment)


class AddDart(_Scored):
    visit: Index

    def apply(self, session: Session) -> str | None:
        game = session.referee.game
        visit = _visit_of(game, self.visit)
        if visit.total or len(visit.darts) >= _MOST_DARTS:
            raise RefusedError("That visit has no room for a dart.")
        segment, placed = self.score(session)
        dart = Dart(session.store.new_id(), segment, None, placed, self.bounced, checked=True)
        move = Add(self.visit, game.standing.visits[self.visit].player, dart)
        return self.correct_and_learn(session, move, dart.id)


class CorrectDart(_Scored):
    dart: Index

    def apply(self, session: Session) -> str | None:
        dart = _dart_of(session.referee.game, self.dart)
        segment, placed = self.score(session)
        # A segment just across the wire from where the cameras saw the dart says where it is.
        is_neighbour = self.segment and dart.seen and segment not in (dart.segment, dart.seen.segment)
        if (
            is_neighbour
            and dart.seen
            and (place := across_the_wire(session.board, dart.seen.board_mm, segment))
        ):
            placed = Place(place, dart.id)
        return self.correct_and_learn(session, Correct(self.dart, segment, placed, self.bounced), self.dart)


class RemoveDart(_InGame):
    dart: Index

    def apply(self, session: Session) -> str | None:
        return self.correct_and_learn(
            session, Remove(_dart_of(session.referee.game, self.dart).id), self.dart
        )


class AdvanceDart(_InGame):
    dart: Index

    def apply(self, session: Session) -> None:
        self.correct(session, Advance(_dart_of(session.referee.game, self.dart).id))


class Give(_InGame):
    """A dart to another player, or with no dart named, its whole visit."""

    visit: Index
    dart: Index | None = None
    player: Index

    def apply(self, session: Session) -> None:
        game = session.referee.game
        _visit_of(game, self.visit)
        if self.player >= len(game.players):
            raise RefusedError("There is no such player.")
        if self.dart is None:
            self.correct(session, Assign(self.visit, self.player))
        elif move := game.move_to_give(_dart_of(game, self.dart).id, self.player):
            self.correct(session, move)
        else:
            raise RefusedError(f"{game.players[self.player]} has no visit with room for it, before or after.")


class EnterTotal(_InGame):
    visit: Index
    points: int
    darts: int = Field(DARTS_A_VISIT, ge=1, le=DARTS_A_VISIT)  # fewer where it wins the leg
    # Whether it is meant for the visit that is being thrown.
    is_new: bool = True

    def apply(self, session: Session) -> None:
        game = session.referee.game
        visit, played = _visit_of(game, self.visit), game.standing.visits[self.visit]
        if visit.darts or self.is_new != (self.visit == len(game.visits) - 1):
            raise RefusedError(_STALE)
        if not game.rules.takes_totals:
            raise RefusedError(f"A total is not enough to score {game.title}.")
        darts = f"{self.darts} dart{'s' * (self.darts > 1)}"
        if self.points not in totals_of(self.darts):
            raise RefusedError(f"Nobody can score {self.points} with {darts}.")
        is_finish = game.rules.kind == "x01" and self.points == played.score + played.result.points
        if is_finish and not can_finish(self.points, self.darts, game.rules.out):
            raise RefusedError(f"Nobody can finish {self.points} with {darts}. For a bust, enter 0.")
        self.correct(session, Total(self.visit, played.player, self.points, self.darts))


class PassTurn(_InGame):
    visit: Index

    def apply(self, session: Session) -> None:
        if self.visit != len(session.referee.game.visits) - 1:
            raise RefusedError(_STALE)
        session.referee.pass_turn()


class Undo(_InGame):
    moves: Index

    def apply(self, session: Session) -> None:
        if self.moves != len(session.referee.game.moves):
            raise RefusedError(_STALE)
        self.step(session)

    def step(self, session: Session) -> None:
        session.referee.undo()


class Redo(Undo):
    def step(self, session: Session) -> None:
        session.referee.redo()


class TakePicture(_InGame):
    """For a person to place a missed dart on."""

    def apply(self, session: Session) -> None:
        if session.rig:
            session.scoring.take_picture(session.rig.settled, asked_for=True)


GAME_COMMANDS: dict[str, type[Command]] = {
    "start": Start,
    "resume": Resume,
    "add": AddDart,
    "correct": CorrectDart,
    "remove": RemoveDart,
    "advance": AdvanceDart,
    "give": Give,
    "total": EnterTotal,
    "pass": PassTurn,
    "undo": Undo,
    "redo": Redo,
    "picture": TakePicture,
}
