"""The reader's work in a saved notebook. `tests/data/work-1.json` was saved by JupyterLab."""

import asyncio
import copy
import shutil
from unittest.mock import MagicMock

import nbformat
import pytest
from jupyter_server.services.contents.filemanager import (
    AsyncFileContentsManager,
    FileContentsManager,
)
from nbformat.sign import MemorySignatureStore, NotebookNotary

from learning_slowdown import server_extension
from learning_slowdown.normalisation import WIDGET_VIEW
from learning_slowdown.refresh import refresh
from learning_slowdown.work import create_record, read_work
from tests.support.paths import NOTEBOOKS, TEST_DATA

LESSONS = sorted(NOTEBOOKS.glob("*.ipynb"))
SAMPLE = TEST_DATA / "work-1.json"
CHOICE = {"time": 0, "index": 0, "label": "About 460."}
SAMPLE_ITEMS = {
    "00767412/Predict": {"kind": "prediction", "first": CHOICE, "latest": CHOICE, "updated": 0},
    "f3b1a8c1/Slowdown": {
        "kind": "explorer",
        "settings": {"bias": "2", "epoch": "0", "rate": "0.15", "weight": "2.3"},
        "initial_settings": {},
        "step": None,
        "solved": True,
        "updated": 0,
    },
}


def create_manager(directory, manager_class=FileContentsManager):
    manager = manager_class(root_dir=str(directory))
    # An unclosed SQLite store would warn in whichever test the garbage collector next runs.
    manager.notary = NotebookNotary(store_factory=MemorySignatureStore, secret=b"test")
    server_extension._load_jupyter_server_extension(MagicMock(contents_manager=manager))
    return manager


def create_notebook(record, cell_id="cell"):
    cells = [nbformat.v4.new_code_cell("print(1)", id=cell_id)]
    return nbformat.v4.new_notebook(cells=cells, metadata={"learning_slowdown": {"work": record}})


def save_in_turn(directory, *notebooks):
    """Save each notebook to the same path, and return the file's final record."""
    manager = create_manager(directory)
    for notebook in notebooks:
        manager.save({"type": "notebook", "content": notebook}, "lesson.ipynb")
    return nbformat.read(directory / "lesson.ipynb", as_version=4).metadata.learning_slowdown.work


@pytest.mark.parametrize("manager_class", [FileContentsManager, AsyncFileContentsManager])
def test_opening_migrates_version_1_work(manager_class, tmp_path):
    shutil.copy(SAMPLE, tmp_path / "lesson.ipynb")
    model = create_manager(tmp_path, manager_class).get("lesson.ipynb")
    model = asyncio.run(model) if manager_class is AsyncFileContentsManager else model
    assert model["content"].metadata.learning_slowdown.work == create_record(SAMPLE_ITEMS)
    assert (tmp_path / "lesson.ipynb").read_bytes() == SAMPLE.read_bytes()


def test_migration_converts_the_step_the_initial_settings_and_the_option_index():
    notebook = nbformat.read(SAMPLE, as_version=4)
    notebook.cells[1].outputs[0].metadata.nnlib.work.state.chosen = "It never gets there."
    outputs = notebook.cells[2].outputs
    outputs.append(copy.deepcopy(outputs[0]))
    outputs[1].metadata.nnlib.work.update(of=["Slowdown", {"rate": "1"}], state={"stages": 7})
    items = read_work(notebook)["items"]
    assert items["00767412/Predict"]["first"]["index"] == 4
    item = items["f3b1a8c1/Slowdown/2"]
    assert (item["step"], item["initial_settings"], item["solved"]) == (6, {"rate": "1"}, False)


def test_version_1_work_does_not_override_later_work():
    notebook = nbformat.read(SAMPLE, as_version=4)
    withdrawn = SAMPLE_ITEMS["00767412/Predict"] | {"latest": None, "updated": 5}
    notebook.metadata.learning_slowdown = {"work": create_record({"00767412/Predict": withdrawn})}
    assert read_work(notebook)["items"]["00767412/Predict"] == withdrawn


@pytest.mark.parametrize("order", [1, -1])
def test_a_second_tab_loses_no_work(order, tmp_path):
    early, late = {"time": 1, "label": "A"}, {"time": 2, "label": "B"}
    older_items = {
        "cell": {"kind": "code", "attempts": [{"time": 1}, {"time": 3}], "updated": 3},
        "cell/Predict": {"kind": "prediction", "first": early, "latest": early, "updated": 1},
        "cell/Race": {"kind": "explorer", "step": 1, "solved": True, "updated": 1},
        "cell/Depth": {"kind": "explorer", "step": 9, "solved": False, "updated": 1},
    }
    newer_items = {
        "cell": {"kind": "code", "attempts": [{"time": 1}, {"time": 4}], "updated": 4},
        "cell/Predict": {"kind": "prediction", "first": late, "latest": late, "updated": 2},
        "cell/Race": {"kind": "explorer", "step": 2, "solved": False, "updated": 2},
    }
    tabs = [create_notebook(create_record(items)) for items in (older_items, newer_items)]
    assert save_in_turn(tmp_path, *tabs[::order])["items"] == {
        "cell": newer_items["cell"] | {"attempts": [{"time": 1}, {"time": 3}, {"time": 4}]},
        "cell/Predict": newer_items["cell/Predict"] | {"first": early},
        "cell/Race": newer_items["cell/Race"] | {"solved": True},
        "cell/Depth": older_items["cell/Depth"],
    }


@pytest.mark.parametrize("order", [1, -1])
def test_a_record_of_a_newer_version_is_not_changed(order, tmp_path):
    newer_record = {"version": 3, "entries": ["unknown"]}
    tabs = [create_notebook(newer_record), create_notebook(create_record(SAMPLE_ITEMS))]
    assert save_in_turn(tmp_path, *tabs[::order]) == newer_record


def test_saving_over_an_unrelated_notebook_takes_none_of_its_work(tmp_path):
    unrelated = create_notebook(create_record(SAMPLE_ITEMS), cell_id="00767412")
    assert save_in_turn(tmp_path, unrelated, create_notebook(create_record({})))["items"] == {}


def test_a_malformed_record_prevents_neither_saving_nor_opening(tmp_path):
    assert save_in_turn(tmp_path, create_notebook("text"), create_notebook("text")) == "text"
    assert create_manager(tmp_path).get("lesson.ipynb")["content"].cells[0].id == "cell"


@pytest.mark.parametrize("path", LESSONS, ids=lambda path: path.stem)
def test_opening_and_saving_a_lesson_changes_no_byte(path, tmp_path):
    shutil.copy(path, tmp_path)
    manager = create_manager(tmp_path)
    model = manager.get(path.name)
    for cell in model["content"].cells:
        cell.metadata.pop("trusted", None)
    manager.save(model, path.name)
    assert (tmp_path / path.name).read_bytes() == path.read_bytes()


@pytest.mark.slow
def test_refresh_removes_work_adds_missing_ids_and_encrypts_the_transport(tmp_path, capfd):
    notebook = create_notebook(create_record(SAMPLE_ITEMS))
    (tmp_path / "course.toml").write_text('id = "another-course"')
    nbformat.write(notebook, tmp_path / "a_lesson.ipynb")
    refresh(tmp_path / "a_lesson.ipynb")
    notebook = nbformat.read(tmp_path / "a_lesson.ipynb", as_version=4)
    expected = {"course_id": "another-course", "lesson_id": "a_lesson"}
    assert notebook.metadata.learning_slowdown == expected
    assert notebook.cells[0].outputs[0].text == "1\n"
    assert "without encryption" not in capfd.readouterr().err


def test_saving_leaves_other_widgets_and_still_pictures_alone():
    unrelated = {"data": {WIDGET_VIEW: {"model_id": "1"}}, "metadata": {}}
    notebook = nbformat.read(SAMPLE, as_version=4)
    notebook.cells[0].outputs.append(unrelated)
    before = copy.deepcopy(notebook)
    run_save_hook(notebook, SAMPLE.with_name("a new notebook.ipynb"))
    assert notebook == before


def run_save_hook(notebook, path):
    manager = MagicMock(root_dir=str(path.parent))
    server_extension.prepare_for_save(
        {"type": "notebook", "content": notebook}, f"/{path.name}", manager
    )
    return notebook


def simulate_execution(path):
    """With timings and widget state switched on, in a kernel that has run it before."""
    notebook = nbformat.read(path, as_version=4)
    notebook.metadata.kernelspec.display_name = "Python 3 (ipykernel)"
    notebook.metadata.language_info.version = "3.15.0"
    notebook.metadata.widgets = {"application/vnd.jupyter.widget-state+json": {"state": {}}}
    for cell in [cell for cell in notebook.cells if cell.cell_type == "code"]:
        cell.metadata.execution = {"iopub.status.busy": "2027-01-01T09:00:00Z"}
        for part in [part for part in [cell, *cell.outputs] if "execution_count" in part]:
            part.execution_count += 30
        for output in [output for output in cell.outputs if "text" in output]:
            output.text = output.text.replace("\n", "    \n", 1)
        cell.outputs.insert(0, nbformat.v4.new_output("stream", text="      \r"))
    notebook.cells.append(nbformat.v4.new_code_cell())
    return notebook


@pytest.mark.parametrize("path", LESSONS, ids=lambda path: path.stem)
def test_running_a_lesson_leaves_no_trace(path):
    assert run_save_hook(simulate_execution(path), path) == nbformat.read(path, as_version=4)


def test_a_notebook_that_is_not_a_lesson_is_left_alone(tmp_path):
    unrelated = simulate_execution(LESSONS[0])
    nbformat.write(unrelated, tmp_path / "theirs.ipynb")
    assert run_save_hook(copy.deepcopy(unrelated), tmp_path / "theirs.ipynb") == unrelated


def test_a_readers_own_kernel_cell_and_widget_stay_in_a_lesson():
    notebook = simulate_execution(LESSONS[0])
    notebook.metadata.kernelspec = {"name": "mine", "display_name": "Mine"}
    slider = nbformat.v4.new_output("display_data", {WIDGET_VIEW: {"model_id": "1"}})
    notebook.cells[-1].update(source="slider", outputs=[slider], metadata={"tags": ["mine"]})
    last = copy.deepcopy(notebook.cells[-1])
    run_save_hook(notebook, LESSONS[0])
    assert notebook.cells[-1] == last
    assert notebook.metadata.kernelspec["name"] == "mine" and "widgets" in notebook.metadata
