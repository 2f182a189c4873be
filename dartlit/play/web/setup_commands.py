"""What the page may ask of the cameras and the pictures."""

from typing import Annotated, Literal, TypeAlias

from pydantic import Field

from dartlit.domain.board import SECTORS
from dartlit.domain.orientation import Turn
from dartlit.inference.follow.sources import MOST_SOURCES
from dartlit.inference.follow.state import BoardView
from dartlit.play.cameras.rig import Rig
from dartlit.play.cameras.twenty import turn_to_tap
from dartlit.play.refusals import RefusedError, UnconfirmedError
from dartlit.play.session import Session
from dartlit.play.web.command import Command, Index

Fraction: TypeAlias = Annotated[float, Field(ge=0, le=1)]


class ChooseCameras(Command):
    cameras: list[Annotated[str, Field(max_length=300)]] = Field(max_length=MOST_SOURCES)

    def run(self, session: Session) -> None:
        session.choose_cameras(self.cameras)


class Replay(Command):
    def run(self, session: Session) -> None:
        session.replay()


def _rig_of(session: Session) -> Rig:
    if session.rig is None:
        raise RefusedError("That camera has not found a board.")
    return session.rig


class SetTwenty(Command):
    """By a tap in the frame, or by a turn from where it is now."""

    camera: Index
    place: tuple[Fraction, Fraction] | None = None
    sectors: int = 0
    flip: bool = False

    def run(self, session: Session) -> None:
        _rig_of(session).set_twenty(self.camera, self._turn)

    def _turn(self, board: BoardView) -> Turn:
        return turn_to_tap(board, self.place) if self.place else Turn(self.sectors % len(SECTORS), self.flip)


class ReadNumerals(Command):
    camera: Index

    def run(self, session: Session) -> None:
        _rig_of(session).read_numerals(self.camera)


class NameBoard(Command):
    name: Literal["regulation", "soft"] | None

    def apply(self, session: Session) -> None:
        session.name_board(self.name)


class KeepPictures(Command):
    keep_pictures: bool
    most_megabytes: int = Field(ge=1, le=100_000)

    def apply(self, session: Session) -> None:
        session.photos.sync()
        if not self.confirmed and (count := len(session.photos.over_limit(self.most_megabytes))):
            details = [f"That deletes {count} of them, the oldest. Corrected pictures stay."]
            raise UnconfirmedError(f"Limit the pictures to {self.most_megabytes} MB?", details, "Delete")
        session.store.change(keep_pictures=self.keep_pictures, most_megabytes=self.most_megabytes)


class DeletePictures(Command):
    def run(self, session: Session) -> None:
        if not self.confirmed:
            details = ["Their labels go with them, corrections too. Games and models stay."]
            raise UnconfirmedError("Delete all pictures?", details, "Delete")
        # Training has a copy of them.
        session.coach.cancel()
        with session.changing():
            session.pictures.forget_recent()
            session.photos.clear()


SETUP_COMMANDS: dict[str, type[Command]] = {
    "cameras": ChooseCameras,
    "replay": Replay,
    "twenty": SetTwenty,
    "read-numerals": ReadNumerals,
    "board": NameBoard,
    "keep": KeepPictures,
    "delete-pictures": DeletePictures,
}
