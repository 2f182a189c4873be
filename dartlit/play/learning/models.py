"""`models/` in a home: the models to choose from, and the one in use."""

import filecmp
import logging
import shutil
from collections.abc import Callable
from pathlib import Path

from dartlit.errors import DartlitError
from dartlit.inference.backends import is_export, model_files
from dartlit.inference.detector import Detector
from dartlit.models.starter import STARTER, is_starter
from dartlit.play.games.records import STARTER_NAME, Brought, Switch
from dartlit.play.games.referee import now
from dartlit.play.games.store import Store
from dartlit.play.home import next_folder_in
from dartlit.play.learning.finetuning import WORKSPACE
from dartlit.play.refusals import RefusedError

# An export is the quickest on the CPU, and runs nowhere else.
MODEL_ENDINGS = (".onnx", ".param", ".safetensors")

logger = logging.getLogger(__name__)


class Models:
    def __init__(
        self, folder: Path, store: Store, load: Callable[[Path], Detector], given: Path | None, on_cpu: bool
    ) -> None:
        """The model `given` is copied in, and used from now on."""
        self.folder, self._store, self._load = folder, store, load
        self._endings = MODEL_ENDINGS if on_cpu else MODEL_ENDINGS[::-1]
        # It holds copies of pictures, which must not outlive a kill.
        shutil.rmtree(folder / WORKSPACE, ignore_errors=True)
        self.name = store.settings.model
        if given:
            self.use(self.bring(given))
            return
        try:
            self.in_use = self.open(self.name)
        except DartlitError as error:
            if self.name == STARTER_NAME:
                raise
            logger.warning("Warning: the model %s cannot be used, so the starter is: %s", self.name, error)
            self.name, self.in_use = STARTER_NAME, load(STARTER)

    def paths(self) -> dict[str, Path]:
        paths = {STARTER_NAME: STARTER}
        for name in sorted(self._names(), key=int):
            files = (self.folder / name / f"model{ending}" for ending in self._endings)
            paths |= {name: file} if (file := next(filter(Path.exists, files), None)) else {}
        return paths

    def open(self, name: str) -> Detector:
        if name not in self.paths():
            raise RefusedError(f"There is no such model in {self.folder.name}/.")
        return self._load(self.paths()[name])

    def use(self, name: str) -> None:
        self.in_use, self.name, settings = self.open(name), name, self._store.settings
        if name != settings.model:
            switch = Switch(settings.last_id, name, now())
            self._store.change(model=name, switches=(*settings.switches, switch))

    def new_folder(self) -> Path:
        return next_folder_in(self.folder, self._names())

    def bring(self, path: Path) -> str:
        """Copies a model in, unless the home has it already. Returns its name."""
        if is_starter(path):
            return STARTER_NAME
        self._load(path)
        # Any other file is read as safetensors.
        copies = {
            file: f"model{file.suffix.lower() if is_export(file) else '.safetensors'}"
            for file in model_files(path)
        }
        for name in self._names():
            held = {file: self.folder / name / copy for file, copy in copies.items()}
            if all(copy.exists() and filecmp.cmp(file, copy, shallow=False) for file, copy in held.items()):
                return name
        folder = self.new_folder()
        try:
            folder.mkdir(parents=True)
            for file, copy in copies.items():
                shutil.copyfile(file, folder / copy)
        except OSError as error:
            shutil.rmtree(folder, ignore_errors=True)
            raise DartlitError(f"cannot copy {path.name} into {self.folder}: {error.strerror}") from error
        brought = Brought(folder.name, path.name, now())
        self._store.change(brought_models=(*self._store.settings.brought_models, brought))
        return folder.name

    def _names(self) -> list[str]:
        settings = self._store.settings
        return [*(trial.name for trial in settings.trials), *(own.name for own in settings.brought_models)]
