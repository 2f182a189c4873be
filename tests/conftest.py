import os
from pathlib import Path

import pytest

from dartlit.data.datasets.rendered import RenderedImages
from dartlit.data.labels.json_file import read_labels
from dartlit.data.synthetic.scene import draw_row, invent_rows
from dartlit.data.synthetic.write import write_set
from dartlit.domain.board import STANDARD_BOARD
from tests.running import SMALL_RUN, photos, run_module


@pytest.fixture(scope="session")
def real_data():
    if not os.environ.get("DARTLIT_TEST_DATA"):
        pytest.skip("DARTLIT_TEST_DATA does not name the real labels and photos")
    return Path(os.environ["DARTLIT_TEST_DATA"])


@pytest.fixture(scope="session")
def benchmark_rows(real_data):
    rows, bad = read_labels(real_data / "deepdarts" / "labels.json")
    assert (len(rows), bad) == (16050, [])
    return rows


@pytest.fixture(scope="session")
def rendered(tmp_path_factory):
    """A set on disk: 16 training images and 7 validation images, which two ranks cannot share evenly."""
    folder = tmp_path_factory.mktemp("rendered")
    rows = invent_rows("train", 16, 5, STANDARD_BOARD) + invent_rows("val", 7, 5, STANDARD_BOARD)
    write_set(folder, rows, 512, RenderedImages(draw_row, 5, STANDARD_BOARD).read)
    return folder


@pytest.fixture(scope="session")
def two_sets(tmp_path_factory):
    """Each has the folders train and val: `big` with 8 and 3 small images, and `small` with 2 and 2."""
    folder = tmp_path_factory.mktemp("sets")
    for seed, (name, train, val) in enumerate([("big", 8, 3), ("small", 2, 2)], 20):
        rows = invent_rows("train", train, seed, STANDARD_BOARD) + invent_rows(
            "val", val, seed, STANDARD_BOARD
        )
        write_set(folder / name, rows, 96, RenderedImages(draw_row, seed, STANDARD_BOARD).read)
    return [folder / "big", folder / "small"]


@pytest.fixture(scope="session")
def finished_run(rendered, tmp_path_factory):
    """The folder and the output of a small run, started as a user starts it."""
    folder = tmp_path_factory.mktemp("finished") / "run (é=1), done"
    done = run_module("dartlit.train", *SMALL_RUN, *photos(rendered), f"hydra.run.dir={folder}")
    assert done.returncode == 0, done.stderr
    return folder, done
