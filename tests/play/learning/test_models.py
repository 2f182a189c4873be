import shutil
from functools import partial
from unittest import mock

import pytest

from dartlit.play.learning.finetuning import Finetuning, Verdict
from dartlit.play.web.views import state_of
from tests.homes import ask, visit
from tests.playing import until
from tests.running import SAMPLES


@pytest.fixture
def played(session):
    for _ in range(4):
        visit(session, 50, 95, 130)
    return session


def improve(session):
    ask(session, "improve")
    until(lambda: not session.models.attempt.is_running)
    return state_of(session)["learning"]


def test_cancelling_leaves_nothing_behind(played, tmp_path):
    ask(played, "improve")
    process = until(lambda: played.models.attempt.finetuning._process)
    visit(played, 50)
    ask(played, "cancel")
    learning = state_of(played)["learning"]
    assert (learning["training"], learning["error"], learning["labelled"]) == (None, "", 13)
    assert (process.poll() is None, list(tmp_path.glob("models/*"))) == (False, [])


def test_improving_trains_in_its_own_process_and_reports_its_progress(played, tmp_path):
    small = ["data.epoch_images=3", "data.input_size=128", "data.patches=1"]
    played.models.new_finetuning = partial(Finetuning, 1, small)
    ask(played, "improve")
    stages = []
    until(
        lambda: (
            stages.append(played.models.attempt.finetuning.progress) or not played.models.attempt.is_running
        )
    )
    learning = state_of(played)["learning"]
    trial = learning["models"][1]["trial"]
    assert (learning["error"], trial["trained_on"], trial["validated_on"]) == ("", 9, 3)
    assert (("Validating", 1) in stages, stages[-1][0]) == (True, "Comparing the new model with the old")
    files = sorted(path.name for path in tmp_path.glob("models/**/*"))
    assert files == ["1", "model.onnx", "model.safetensors"]
    ask(played, "model", name="1")
    assert played.models.in_use.manifest.input.size == 128


@pytest.mark.parametrize(("new_pcs", "in_use"), [(59, "starter"), (60, "1"), (61, "1")])
def test_a_new_model_is_switched_to_unless_it_is_worse(played, new_pcs, in_use):
    def train(photos, old, board, output):
        output.mkdir()
        shutil.copyfile(SAMPLES / "export_v1.onnx", output / "model.onnx")
        return Verdict(60, new_pcs)

    played.models.new_finetuning = lambda: mock.Mock(run=train)
    learning = improve(played)
    assert (learning["error"], learning["in_use"], played.store.settings.model) == ("", in_use, in_use)
    ask(played, "model", name="starter")
    assert played.store.settings.model == "starter"
