"""What the page may ask for. Each names the state that it was asked in, as another page may be ahead."""

import unicodedata
from typing import Annotated, Self, TypeAlias

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, model_validator

from dartlit.domain.games.moves import Advance, Correct, Place, Remove
from dartlit.domain.games.segments import MISS, SEGMENTS
from dartlit.domain.games.standing import Rules
from dartlit.inference.follow.sources import MOST_SOURCES
from dartlit.play.games.referee import RefusedError
from dartlit.play.session import Session

_MOST_PLAYERS, _MOST_LETTERS, _MOST_LEGS, _MOST_DARTS = 8, 30, 21, 9
_STALE = "The game has moved on. Look again."


def _as_name(text: str) -> str:
    name = " ".join(unicodedata.normalize("NFC", text).split())
    if not 0 < len(name) <= _MOST_LETTERS or any(unicodedata.category(own) == "Cc" for own in name):
        raise ValueError(f"a name has 1 to {_MOST_LETTERS} letters")
    return name


Index: TypeAlias = Annotated[int, Field(ge=0, lt=2**31)]
Millimetres: TypeAlias = Annotated[float, Field(ge=-2000, le=2000)]
Fraction: TypeAlias = Annotated[float, Field(ge=0, le=1)]


class Command(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    def run(self, session: Session) -> None:
        with session.changing():
            self.apply(session)

    def apply(self, session: Session) -> None:
        raise NotImplementedError


class Start(Command):
    rules: Rules
    players: list[Annotated[str, AfterValidator(_as_name)]] = Field(min_length=1, max_length=_MOST_PLAYERS)

    @model_validator(mode="after")
    def _can_be_played(self) -> Self:
        if len(set(self.players)) < len(self.players):
            raise ValueError("two players have the same name")
        if not 1 <= self.rules.legs <= _MOST_LEGS:
            raise ValueError(f"a game is won with 1 to {_MOST_LEGS} legs")
        return self

    def apply(self, session: Session) -> None:
        session.referee.start(self.rules, self.players)


class _InGame(Command):
    game: Index

    def run(self, session: Session) -> None:
        with session.changing():
            if session.referee.game.id != self.game:
                raise RefusedError(_STALE)
            self.apply(session)


class _Scored(_InGame):
    """A segment, a place on a picture, or a bounce-out."""

    segment: str | None = None
    board_mm: tuple[Millimetres, Millimetres] | None = None
    picture: Index | None = None
    bounced: bool = False

    @model_validator(mode="after")
    def _says_one_thing(self) -> Self:
        if (self.segment in SEGMENTS) + (self.board_mm is not None) + self.bounced != 1:
            raise ValueError("expected a segment, a place or a bounce-out")
        return self

    def score(self, session: Session) -> tuple[str, Place | None, bool]:
        if self.board_mm is None:
            return MISS if self.bounced else str(self.segment), None, self.bounced
        moments = {own.id: own.moment for own in session.pictures.of_game(session.referee.game)}
        if self.picture not in moments:
            raise RefusedError("That picture is gone. Choose the segment instead.")
        x, y = (round(mm, 2) for mm in self.board_mm)
        segment = session.models.in_use.manifest.board.score_at(x, y).segment
        return segment, Place((x, y), moments[self.picture]), False


class AddDart(_Scored):
    visit: Index

    def apply(self, session: Session) -> None:
        if any(len(own.darts) >= _MOST_DARTS for own in session.referee.game.visits[self.visit :][:1]):
            raise RefusedError("That visit has too many darts.")
        session.referee.add(self.visit, *self.score(session))


class CorrectDart(_Scored):
    dart: Index

    def apply(self, session: Session) -> None:
        session.referee.amend(Correct(self.dart, *self.score(session)))


class RemoveDart(_InGame):
    dart: Index

    def apply(self, session: Session) -> None:
        session.referee.amend(Remove(self.dart))


class AdvanceDart(_InGame):
    dart: Index

    def apply(self, session: Session) -> None:
        session.referee.amend(Advance(self.dart))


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
        session.referee.undo()


class TakePicture(_InGame):
    def apply(self, session: Session) -> None:
        session.take_picture()


class ChooseCameras(Command):
    cameras: list[Annotated[str, Field(max_length=100)]] = Field(max_length=MOST_SOURCES)

    def run(self, session: Session) -> None:
        session.choose_cameras(self.cameras)


class PointAtTwenty(Command):
    camera: Index
    place: tuple[Fraction, Fraction] | None

    def apply(self, session: Session) -> None:
        session.point_at_twenty(self.camera, self.place)


class KeepPictures(Command):
    keep_pictures: bool
    most_megabytes: int = Field(ge=1, le=100_000)

    def apply(self, session: Session) -> None:
        session.store.change(**self.model_dump())


class DeletePictures(Command):
    def run(self, session: Session) -> None:
        # Training has a copy of them.
        session.models.cancel()
        with session.changing():
            session.pictures.clear()


class Improve(Command):
    def apply(self, session: Session) -> None:
        session.improve()


class CancelImproving(Command):
    def run(self, session: Session) -> None:
        session.models.cancel()


class UseModel(Command):
    name: str

    def apply(self, session: Session) -> None:
        session.use_model(self.name)


COMMANDS: dict[str, type[Command]] = {
    "start": Start,
    "add": AddDart,
    "correct": CorrectDart,
    "remove": RemoveDart,
    "advance": AdvanceDart,
    "pass": PassTurn,
    "undo": Undo,
    "picture": TakePicture,
    "cameras": ChooseCameras,
    "twenty": PointAtTwenty,
    "keep": KeepPictures,
    "delete-pictures": DeletePictures,
    "improve": Improve,
    "cancel": CancelImproving,
    "model": UseModel,
}
