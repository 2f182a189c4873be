"""`models/` in a home: the models to choose from, and the making of another."""

import logging
import shutil
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from pathlib import Path

from dartlit.data.labels.rows import Row
from dartlit.inference.detector import Detector
from dartlit.models.starter import STARTER
from dartlit.play.games.records import STARTER_NAME, Trial
from dartlit.play.games.referee import now
from dartlit.play.games.store import Store
from dartlit.play.learning.attempt import Attempt, Job, why_not, workspace_in
from dartlit.play.learning.finetuning import Finetuning, Verdict
from dartlit.play.refusals import RefusedError

GIVEN_NAME = "given"

logger = logging.getLogger(__name__)


class Models:
    def __init__(
        self, folder: Path, store: Store, load: Callable[[Path], Detector], given: Path | None
    ) -> None:
        self._folder, self._store, self._load, self.given = folder, store, load, given
        self.attempt: Attempt | None = None
        self.new_finetuning: Callable[[], Finetuning] = Finetuning
        shutil.rmtree(workspace_in(folder), ignore_errors=True)
        self.name = GIVEN_NAME if given else store.settings.model
        if self.name not in self.paths():
            logger.warning("Warning: the model %s is gone from %s. Using the starter", self.name, folder)
            self.name = STARTER_NAME
        self.in_use = load(self.paths()[self.name])

    def paths(self) -> dict[str, Path]:
        made = {trial.name: self._folder / trial.name / "model.onnx" for trial in self._store.settings.trials}
        given = {GIVEN_NAME: self.given} if self.given else {}
        return {STARTER_NAME: STARTER} | given | {name: path for name, path in made.items() if path.exists()}

    def use(self, name: str) -> None:
        if name not in self.paths():
            raise RefusedError("There is no such model.")
        self.in_use, self.name = self._load(self.paths()[name]), name
        if name != GIVEN_NAME:
            self._store.change(model=name)

    def improve(
        self,
        photos: Path,
        rows: Sequence[Row],
        changing: Callable[[], AbstractContextManager[None]],
        switch: Callable[[str], None],
    ) -> None:
        if cause := "It is training already." if self.attempt and self.attempt.is_running else why_not(rows):
            raise RefusedError(cause)
        taken = [int(path.name) for path in self._folder.glob("*") if path.name.isdecimal()]
        name, against = str(max([len(self._store.settings.trials), *taken]) + 1), self.name
        validated = sum(row.split == "val" for row in rows)

        def finish(verdict: Verdict) -> None:
            trial = Trial(name, now(), against, len(rows) - validated, validated, *verdict)
            with changing():
                self._store.change(trials=(*self._store.settings.trials, trial))
                # A model that was chosen meanwhile has not been compared.
                if verdict.is_no_worse and self.name == against:
                    switch(name)

        job = Job(photos, rows, self.paths()[against], self.in_use.manifest.board, self._folder / name)
        self.attempt = Attempt(self.new_finetuning(), job, finish)

    def cancel(self) -> None:
        if self.attempt:
            self.attempt.cancel()
