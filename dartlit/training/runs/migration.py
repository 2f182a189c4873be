"""Brings the config of a run that an earlier release stored up to date."""

from typing import Any

from dartlit.common.nested import Section

_TAUGHT_SET = "dartlit.training.data.taught_set.TaughtSet"
MOVED_CLASSES = {
    "dartlit.architectures.PointArchitecture": "dartlit.models.point.Point",
    "dartlit.architectures.SsdArchitecture": "dartlit.models.ssd.Ssd",
    "dartlit.architectures.TinyArchitecture": "dartlit.models.tiny.Tiny",
    "dartlit.datasets.deepdarts.DeepDartsSet": "dartlit.data.datasets.deepdarts.DeepDartsSet",
    "dartlit.datasets.photos.PhotoSet": "dartlit.data.datasets.photos.PhotoSet",
    "dartlit.datasets.rendered.LifelikeSet": "dartlit.data.datasets.rendered.LifelikeSet",
    "dartlit.datasets.rendered.RenderedSet": "dartlit.data.datasets.rendered.RenderedSet",
    "dartlit.training.board_warp.BoardWarp": "dartlit.training.data.board_warp.BoardWarp",
    "dartlit.training.data.empty_boards.EmptyBoards": _TAUGHT_SET,
    "dartlit.training.events.RunEvents": "dartlit.reports.events.RunEvents",
    "dartlit.training.grid_loss.GridLoss": "dartlit.models.tiny.loss.GridLoss",
    "dartlit.training.prior_loss.PriorLoss": "dartlit.models.ssd.loss.PriorLoss",
    "dartlit.training.vote_loss.VoteLoss": "dartlit.models.point.loss.VoteLoss",
}
_PHOTO_SETS = ("dartlit.data.datasets.photos.PhotoSet", "dartlit.data.datasets.deepdarts.DeepDartsSet")


def migrate(config: Section) -> Section:
    if config["format_version"] > 1:
        return config
    migrated: Section = _with_moved_classes(config) | {"format_version": 2}
    # What a config meant before it had these keys.
    migrated["augment"].setdefault("relight", True)
    if migrated["data"].get("_target_") in _PHOTO_SETS:
        migrated["data"].setdefault("crop", False)
        migrated["data"]["trust_split"] = True
    if migrated["data"].get("_target_") == _TAUGHT_SET:
        migrated["data"]["no_darts"] = True
    return migrated


def _with_moved_classes(node: Any, key: str = "") -> Any:
    if isinstance(node, dict):
        return {name: _with_moved_classes(member, name) for name, member in node.items()}
    if isinstance(node, list):
        return [_with_moved_classes(member) for member in node]
    return MOVED_CLASSES.get(node, node) if key == "_target_" else node
