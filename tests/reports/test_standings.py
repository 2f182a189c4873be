from pathlib import Path

import numpy as np
import pytest
from scipy.stats import permutation_test

from dartlit.domain.comparison import sign_flip_p
from dartlit.domain.metrics import wilson_interval
from dartlit.reports.standings import Contender, rank_groups
from dartlit.reports.totals import ImageTotals


def run(right, seed=0, label=60, sets="", **settings):
    totals = [
        ImageTotals(
            f"{index}.jpg", label, label - 10 * (mark == "0"), int(mark), 1, None, sets[index : index + 1]
        )
        for index, mark in enumerate(right)
    ]
    return Contender(Path(f"{settings}{seed}"), settings, totals, seed)


def test_each_set_is_scored_and_paired_on_its_own():
    first, second = rank_groups([run("110000", sets="aabbbb", lr=1), run("001111", sets="aabbbb", lr=2)])
    assert [first["sets"][name]["pcs"]["mean"] for name in "ab"] == [100, 0]
    assert [second["sets"][name]["pcs_difference"] for name in "ab"] == [-100, 100]
    assert (second["sets"]["b"]["p_value"], rank_groups([run("1")])[0]["sets"]) == (1 / 8, {})


def test_with_several_it_agrees_with_scipy():
    differences = [3, -1, 2, 2, 0, 1, -2, 3, 1]
    theirs = permutation_test([differences], np.sum, permutation_type="samples", n_resamples=np.inf)
    assert sign_flip_p(differences) == pytest.approx(theirs.pvalue)


def test_seeds_are_one_line_and_only_differences_are_shown():
    runs = [
        run("1000", 0, lr=1, size=8),
        run("1111", 0, lr=2, size=8, momentum=0.9),
        run("1110", 1, lr=1, size=8, new=False),
    ]
    first, second = rank_groups(runs)
    assert (first["seeds"], first["settings"], second["settings"]) == (
        [0, 1],
        {"lr": 1},
        {"lr": 2, "momentum": 0.9},
    )
    assert first["pcs"] == pytest.approx({"mean": 50, "deviation": 35.355}, abs=1e-3)
    assert (first["mase"]["mean"], second["pcs"]) == (5, {"mean": 100, "deviation": None})
    assert first["darts_right"] == first["pcs"]
    assert first["darts_right_interval"] == first["pcs_interval"] == wilson_interval(2, 4)
    assert (first["p_value"], second["pcs_difference"], second["p_value"]) == (None, 50, 0.25)


def test_runs_on_other_images_are_neither_joined_nor_paired():
    first, second = rank_groups([run("10", 0), run("11", 1, label=20)])
    assert (first["seeds"], second["pcs_difference"], second["p_value"]) == ([0], None, None)
