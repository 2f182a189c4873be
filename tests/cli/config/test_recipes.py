import pytest

from dartlit.cli.config.planning import plan_new_run
from dartlit.data.datasets.photos import PhotoSet
from dartlit.domain.board import STANDARD_BOARD
from dartlit.errors import UsageError
from dartlit.models.net_input import pixels_to_input
from dartlit.models.registry import packaged_families
from dartlit.models.task import terms_of
from dartlit.training.data_module import DartDataModule
from tests.running import ROOT

RECIPES = {path.stem: path.read_text() for path in (ROOT / "conf/experiment").iterdir()}


@pytest.fixture(scope="module")
def loaded(two_sets):
    return PhotoSet(two_sets[1]).load(STANDARD_BOARD)


@pytest.mark.parametrize("family", packaged_families())
@pytest.mark.parametrize("recipe", RECIPES)
def test_every_recipe_takes_a_step_with_every_family(loaded, tmp_path, recipe, family):
    """From random weights: a recipe that starts from a model suits only that model's family."""
    overrides = [f"experiment={recipe}", f"model={family}", "init=null", "init_required=false"]
    overrides += ["data.input_size=96", "data.workers=0", "data.epoch_images=1", "model.width=0.125"]
    overrides += ["data.root=board"] * any(
        f"/data: {data}" in RECIPES[recipe] for data in ("photos", "empty", "taught")
    )
    plan = plan_new_run(overrides, tmp_path)
    data = DartDataModule(plan, *loaded)
    batch, net = next(iter(data.train_dataloader())), data.task.wrap(plan.model.family.build_net())
    maps = net(pixels_to_input(batch.images[:2], plan.model.manifest.input))
    targets = [target[:2] for target in batch.targets]
    loss = terms_of(data.task.loss(plan.learning.loss), maps, targets, data.coder)["loss"]
    assert (plan.model.family.name, loss.isfinite(), loss.requires_grad) == (family, True, True)


@pytest.mark.parametrize("recipe", ["finetune", "self_train"])
def test_each_of_several_sets_gets_as_much_fine_tuning_as_one_alone(tmp_path, recipe):
    def epoch_images(*overrides):
        return plan_new_run([f"experiment={recipe}", *overrides], tmp_path).data.loading.epoch_images

    assert epoch_images("data.root=[a,b,c]") == 3 * epoch_images("data.root=kitchen")
    assert epoch_images("data.root=[a,b,c]", "data.epoch_images=7") == 7


@pytest.mark.parametrize(
    ("typed", "refusal"), [("model.heads=2", "model.heads is not"), ("data.patches=3", "data.patches needs")]
)
def test_another_familys_key_is_refused_where_it_is_typed(tmp_path, typed, refusal):
    with pytest.raises(UsageError, match=refusal):
        plan_new_run(["experiment=deepdarts_d1", "model=ssd", f"++{typed}"], tmp_path)
