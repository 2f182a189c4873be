"""What every request of the page that changes something has in common."""

from typing import Annotated, TypeAlias

from pydantic import BaseModel, ConfigDict, Field

from dartlit.play.session import Session

Index: TypeAlias = Annotated[int, Field(ge=0, lt=2**31)]


class Command(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    confirmed: bool = False

    def run(self, session: Session) -> str | None:
        """Returns what the player should be told, if anything."""
        with session.changing():
            return self.apply(session)

    def apply(self, session: Session) -> str | None:
        raise NotImplementedError
