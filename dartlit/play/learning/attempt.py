"""One attempt at a better model, in a thread: it trains one, judges it, and switches on the evidence."""

import logging
import threading
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from dartlit.errors import DartlitError
from dartlit.play.games.records import STARTER_NAME, Trial
from dartlit.play.games.referee import now
from dartlit.play.learning.corrections import players_correct
from dartlit.play.learning.evidence import PicturedVisit
from dartlit.play.learning.finetuning import STAGES, Finetuning, workspace_in
from dartlit.play.learning.judging import examine
from dartlit.play.learning.verdict import compare
from dartlit.play.learning.work import CancelledError, Work

if TYPE_CHECKING:
    from dartlit.play.session import Session

_JUDGING = {"judging": 12}
_FIRST_SECONDS, _JUDGING_SECONDS = 360, 30

logger = logging.getLogger(__name__)


class Attempt:
    """The starter is always a rival too. Without `finetuning`, it is the only one."""

    def __init__(
        self, session: "Session", visits: Sequence[PicturedVisit], finetuning: Finetuning | None
    ) -> None:
        self._session, self._visits, self.finetuning = session, visits, finetuning
        settings, self._against = session.store.settings, session.models.name
        self.moment, self.error, self.is_running = settings.last_id, "", True
        self._players_correct = players_correct(session.store.games.values())
        seconds = [_FIRST_SECONDS, *(trial.seconds for trial in settings.trials if trial.seconds)][-1]
        self.work = Work(STAGES | _JUDGING, seconds) if finetuning else Work(_JUDGING, _JUDGING_SECONDS)
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    def cancel(self) -> None:
        """Not under the session's lock, which the thread needs to end."""
        self.work.cancel()
        self._thread.join()

    def _run(self) -> None:
        try:
            self._judge(self._train(self.finetuning) if self.finetuning else None)
        except CancelledError:
            pass
        except (DartlitError, OSError) as error:
            self.error = str(error)
            logger.warning("Warning: the model could not be improved: %s", error)
        finally:
            with self._session.changing():
                self.is_running = False

    def _train(self, finetuning: Finetuning) -> Trial:
        """Once it is made, the model is kept, whatever happens."""
        models = self._session.models
        with workspace_in(models.folder) as workspace:
            made = finetuning.run(self.work, workspace)
            with self._session.changing():
                trial = Trial(
                    made.replace(models.new_folder()).name, now(), self._against, len(finetuning.rows)
                )
                self._session.store.change(tried_at=self.moment)
                self._record(trial)
        return trial

    def _judge(self, trial: Trial | None) -> None:
        session, best = self._session, self._against
        names = dict.fromkeys([best, STARTER_NAME, *([trial.name] if trial else [])])
        rivals = {name: session.models.open(name) for name in names}
        sheets = examine(rivals, self._visits, session.pictures.crop_of, partial(self.work.reach, "judging"))
        with session.changing():
            if trial:
                figures, is_better = compare(sheets[best], sheets[trial.name], self._players_correct)
                self._record(
                    replace(trial, figures=figures, is_better=is_better, seconds=round(self.work.seconds))
                )
                best = trial.name if is_better else best
            if compare(sheets[best], sheets[STARTER_NAME], self._players_correct).is_better:
                best = STARTER_NAME
            session.store.change(reviewed_at=self.moment)
            # A model that was chosen meanwhile has not been compared.
            if session.models.name == self._against != best:
                session.use_model(best)

    def _record(self, trial: Trial) -> None:
        others = (own for own in self._session.store.settings.trials if own.name != trial.name)
        self._session.store.change(trials=(*others, trial))
