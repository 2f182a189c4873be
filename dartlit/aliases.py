"""The old names of the classes that have moved. Stored configs and users' own YAML files hold them."""

import pkgutil
from importlib.abc import Loader
from importlib.machinery import ModuleSpec
from types import ModuleType

ALIASES = {
    "dartlit.architectures.PointArchitecture": "dartlit.models.point.Point",
    "dartlit.architectures.SsdArchitecture": "dartlit.models.ssd.Ssd",
    "dartlit.architectures.TinyArchitecture": "dartlit.models.tiny.Tiny",
    "dartlit.datasets.deepdarts.DeepDartsSet": "dartlit.data.datasets.deepdarts.DeepDartsSet",
    "dartlit.datasets.photos.PhotoSet": "dartlit.data.datasets.photos.PhotoSet",
    "dartlit.datasets.rendered.LifelikeSet": "dartlit.data.datasets.rendered.LifelikeSet",
    "dartlit.datasets.rendered.RenderedSet": "dartlit.data.datasets.rendered.RenderedSet",
    "dartlit.training.board_warp.BoardWarp": "dartlit.training.data.board_warp.BoardWarp",
    "dartlit.training.events.RunEvents": "dartlit.reports.events.RunEvents",
    "dartlit.training.grid_loss.GridLoss": "dartlit.models.tiny.loss.GridLoss",
    "dartlit.training.prior_loss.PriorLoss": "dartlit.models.ssd.loss.PriorLoss",
    "dartlit.training.vote_loss.VoteLoss": "dartlit.models.point.loss.VoteLoss",
}


class OldModules(Loader):
    """Makes the old names importable, so that they work wherever a class is named, Hydra included."""

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        is_old = any(old.startswith(f"{name}.") for old in ALIASES)
        return ModuleSpec(name, self, is_package=True) if is_old else None

    def exec_module(self, module: ModuleType) -> None:
        for old, new in ALIASES.items():
            home, _, name = old.rpartition(".")
            if home == module.__name__:
                setattr(module, name, pkgutil.resolve_name(new))
