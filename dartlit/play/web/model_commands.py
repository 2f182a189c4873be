"""What the page may ask of the models."""

import os
from pathlib import Path
from typing import Annotated

from pydantic import Field

from dartlit.errors import DartlitError
from dartlit.play.learning.brought import count_photos
from dartlit.play.learning.models import MODEL_ENDINGS
from dartlit.play.refusals import RefusedError, UnconfirmedError
from dartlit.play.session import Session
from dartlit.play.web.command import Command, Index


class Improve(Command):
    def apply(self, session: Session) -> None:
        session.coach.improve()


class CancelImproving(Command):
    def run(self, session: Session) -> None:
        session.coach.cancel()


class ImproveByItself(Command):
    on: bool

    def run(self, session: Session) -> None:
        with session.changing():
            session.store.change(improves_itself=self.on)
        if not self.on and session.coach.gives_way:
            session.coach.cancel()


class UseModel(Command):
    name: str

    def apply(self, session: Session) -> None:
        session.use_model(self.name)


class _Bring(Command):
    """Once the page has sent the files."""

    upload: Index

    def run(self, session: Session) -> str:
        folder = session.uploads.folder_of(self.upload)
        try:
            return self.bring(session, folder)
        except DartlitError as error:
            raise RefusedError(str(error).replace(f"{folder}{os.sep}", "")) from error
        finally:
            session.uploads.clear()

    def bring(self, session: Session, folder: Path) -> str:
        raise NotImplementedError


class BringModel(_Bring):
    def bring(self, session: Session, folder: Path) -> str:
        files = [file for file in folder.iterdir() if file.suffix.lower() in MODEL_ENDINGS]
        if len(files) != 1:
            raise RefusedError("Choose one .onnx or .safetensors file, or a .param file with its .bin.")
        with session.changing():
            session.use_model(session.models.bring(files[0]))
        return f"{files[0].name} is now in use."


class BringSet(_Bring):
    title: Annotated[str, Field(max_length=255)]

    def bring(self, session: Session, folder: Path) -> str:
        photos = count_photos(folder)
        with session.changing():
            session.sets.add(folder, self.title, photos)
        return "The next model will learn from these photos too."


class RemoveSet(Command):
    name: str

    def apply(self, session: Session) -> None:
        if session.coach.running:
            raise RefusedError("A model is being trained on it. Wait for that, or cancel it.")
        if not self.confirmed:
            raise UnconfirmedError("Remove this folder?", ["Only the home's copy is deleted."], "Remove")
        session.sets.remove(self.name)


MODEL_COMMANDS: dict[str, type[Command]] = {
    "improve": Improve,
    "cancel": CancelImproving,
    "improve-by-itself": ImproveByItself,
    "model": UseModel,
    "bring-model": BringModel,
    "bring-set": BringSet,
    "remove-set": RemoveSet,
}
