"""What a run's model states about the run: how the board lay, what it was trained on, and its figures."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from dartlit.data.labels.rows import Row
from dartlit.domain.board import STANDARD_BOARD
from dartlit.domain.framing import Box, ring_box
from dartlit.domain.orientation import is_mirrored, unmirrored
from dartlit.models.model_file import read_weights, save_weights
from dartlit.models.registry import manifest_keys
from dartlit.reports.results import Figures
from dartlit.training.data.turns import boards_of
from dartlit.training.runs.plan import Plan


def fitted_to(plan: Plan, rows: Sequence[Row]) -> Plan:
    """With what the training rows tell of the model."""
    family, stated = plan.model.family, _history(plan, rows)
    if boards := boards_of(rows):
        family = family.fitted_to([unmirrored(points) for points in boards])
        framing = Box(*np.median([ring_box(points) for points in boards], axis=0).round(4).tolist())
        mirrored = 2 * sum(map(is_mirrored, boards)) > len(boards)
        stated |= {"framing": framing, "mirrored": mirrored, **manifest_keys(family)}
    dimensions, *others = {row.of_set.board for row in rows}
    if dimensions and not others and plan.model.manifest.board == STANDARD_BOARD:
        stated["board"] = dimensions
    manifest = plan.model.manifest.model_copy(update=stated)
    return replace(plan, model=replace(plan.model, family=family, manifest=manifest))


def _history(plan: Plan, rows: Sequence[Row]) -> dict[str, Any]:
    """A resumed run's own model holds that of its `init`, which may be gone by now."""
    digests, data = {row.digest for row in rows if row.digest}, plan.config["data"]
    # Several sets name themselves.
    name = Path(str(data["root"])).name if data.get("root") else data["_target_"].rpartition(".")[2]
    sets = dict(Counter(row.of_set.name or name for row in rows))
    if earlier := plan.folder.model if plan.folder.model.exists() else plan.model.init:
        manifest = read_weights(earlier)[1]
        digests.update(manifest.trained_on)
        sets = manifest.sets if earlier == plan.folder.model and manifest.sets else manifest.sets | sets
    return {"trained_on": tuple(sorted(digests)), "sets": sets}


def record_figures(model: Path, figures: Mapping[str, Figures]) -> None:
    """Those of each folder are left out: a model gets passed around, and they are in the run's folder."""
    weights, manifest = read_weights(model)
    kept = {
        split: {key: value for key, value in every.items() if key != "folders"}
        for split, every in figures.items()
    }
    save_weights(model, weights, manifest.model_copy(update={"figures": kept}))
