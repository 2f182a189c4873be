import nbclient
import nbformat
import pytest

from tests.running import ROOT, SAMPLE_MODEL, SMALL_RUN

BRIEF = [*SMALL_RUN, "data.train_images=8", "data.val_images=4", "data.epoch_images=8"]
# What stands in for each notebook's first code cell, which holds its settings.
SETTINGS = {
    "1_data": "overrides = ['experiment=quick', 'data.train_images=8']",
    "2_training": f"overrides = {BRIEF}; folder = 'run'",
    "3_errors": f"model = {str(SAMPLE_MODEL)!r}; overrides = ['data.train_images=1', 'data.val_images=12']",
}


@pytest.mark.parametrize("path", sorted((ROOT / "notebooks").glob("*.ipynb")), ids=lambda path: path.stem)
def test_it_is_stored_clean_and_runs(path, tmp_path):
    notebook = nbformat.read(path, as_version=4)
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    assert not any(cell.outputs or cell.execution_count for cell in code)
    code[0].source += f"\n{SETTINGS[path.stem]}"
    nbclient.NotebookClient(notebook, timeout=600, resources={"metadata": {"path": tmp_path}}).execute()
    assert any("image/png" in output.get("data", {}) for cell in code for output in cell.outputs)
