"""`learning-slowdown` in mid-term: corrections arrive, and work is never written over."""

import io
import json
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

import nbformat
import pytest

from learning_slowdown import cli, course
from learning_slowdown.edition import collect_files, write_files
from learning_slowdown.extras import EXTRA_MODULES
from learning_slowdown.updating import copies
from learning_slowdown.updating.manifest import MANIFEST_NAME
from learning_slowdown.updating.merge import CORRECTION_NOTICE
from learning_slowdown.work import read_work
from tests.support.paths import FIRST_LESSON, ROOT, read_directory_files
from tests.support.releases import FIRST_RELEASE, SECOND_RELEASE

pytestmark = pytest.mark.slow

LESSON = "02_cross_entropy.ipynb"


@pytest.fixture
def course_directory(tmp_path, monkeypatch):
    """Two lessons and the data, which a test may correct."""
    directory = tmp_path / "course"
    lessons = tuple(Path(name).stem for name in [FIRST_LESSON, LESSON])
    write_files(directory, collect_files(course.Course(ROOT / "notebooks", lessons)))
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("learning_slowdown.course.LESSONS_DIRECTORY", directory)
    return directory


@pytest.fixture
def student_directory(tmp_path):
    return tmp_path / "mine"


@pytest.fixture
def run_cli(student_directory, monkeypatch, capsys):
    """Runs the command, and returns what it says after its first line."""

    def run_cli(*options):
        monkeypatch.setattr(
            sys, "argv", ["learning-slowdown", str(student_directory), "--copy-only", *options]
        )
        cli.main()
        return capsys.readouterr().out.splitlines()[1:]

    return run_cli


def edit_notebook(path, edit):
    notebook = nbformat.read(path, as_version=4)
    edit(notebook)
    nbformat.write(notebook, path)
    return path.read_bytes()


def correct_title(notebook):
    notebook.cells[0].source += " Corrected."


def add_answer(notebook):
    notebook.cells[1].source += "\nanswer = 42"


def add_cell(notebook):
    notebook.cells.append(nbformat.v4.new_markdown_cell("My notes"))


def get_prediction_cell(notebook):
    return next(cell for cell in notebook.cells if cell.source.endswith(".prediction"))


def add_version_1_work(notebook):
    work = {"version": 1, "of": "?", "state": {"chosen": "A"}}
    get_prediction_cell(notebook).outputs[0].metadata["nnlib"] = {"work": work}


def add_version_2_work(notebook):
    choice = {"time": 1, "index": 0, "label": "A"}
    item = {"kind": "prediction", "first": choice, "latest": choice, "updated": 1}
    record = {"version": 2, "items": {f"{get_prediction_cell(notebook).id}/Predict": item}}
    notebook.metadata.setdefault("learning_slowdown", {})
    notebook.metadata.learning_slowdown["work"] = record


def read_sources(path):
    return [cell.source for cell in nbformat.read(path, as_version=4).cells]


def simulate_execution(notebook):
    notebook.metadata.language_info.version = "3.11.7"
    notebook.cells[1].update(execution_count=99, outputs=[nbformat.v4.new_output("stream")])
    notebook.cells.append(nbformat.v4.new_code_cell())


@pytest.mark.parametrize("options", [[], ["--no-solutions"]])
def test_a_copy_that_was_only_run_is_refreshed_when_there_is_a_correction(
    options, course_directory, student_directory, run_cli
):
    run_cli(*options)
    run = edit_notebook(student_directory / LESSON, simulate_execution)
    assert run_cli(*options) == [] and (student_directory / LESSON).read_bytes() == run
    edit_notebook(course_directory / LESSON, correct_title)
    assert run_cli() == [f"Updated {LESSON}, which you had not changed."]
    text = (student_directory / LESSON).read_text("utf-8")
    assert "Corrected." in text and ("<summary>Solution" in text) == (not options)
    assert run_cli(*options) == []


@pytest.mark.parametrize("add_work", [add_answer, add_cell, add_version_1_work, add_version_2_work])
def test_a_correction_is_merged_into_a_copy_that_holds_work(
    add_work, course_directory, student_directory, run_cli
):
    run_cli()
    content = edit_notebook(student_directory / LESSON, add_work)
    assert run_cli() == [] and (student_directory / LESSON).read_bytes() == content
    expected = nbformat.read(student_directory / LESSON, as_version=4)
    for _ in range(2):
        edit_notebook(course_directory / LESSON, correct_title)
        correct_title(expected)
        assert run_cli() == [f"Updated {LESSON}, and kept your work in it"]
        merged = nbformat.read(student_directory / LESSON, as_version=4)
        assert merged.cells == expected.cells and read_work(merged) == read_work(expected)
    assert run_cli() == []


def test_update_reports_a_conflict_in_a_directory_of_copies(
    course_directory, student_directory, run_cli, capsys
):
    run_cli()
    edit_notebook(
        student_directory / LESSON, lambda notebook: notebook.cells[0].update(source="My title")
    )
    edit_notebook(course_directory / LESSON, correct_title)
    cli.run_update("update", [str(student_directory)])
    assert "changed too (1)" in capsys.readouterr().out
    corrected_title = read_sources(course_directory / LESSON)[0]
    assert read_sources(student_directory / LESSON)[:2] == [
        "My title",
        CORRECTION_NOTICE + corrected_title,
    ]


@pytest.mark.parametrize(
    ("commit", "options"),
    [(FIRST_RELEASE, None), (SECOND_RELEASE, []), (SECOND_RELEASE, ["--no-solutions"])],
)
def test_copies_from_a_release_are_merged(commit, options, student_directory, run_cli, tmp_path):
    release_directory = tmp_path / "release"
    archive_bytes = subprocess.check_output(["git", "archive", commit], cwd=ROOT)
    with tarfile.open(fileobj=io.BytesIO(archive_bytes)) as archive:
        archive.extractall(release_directory, filter="data")
    if options is None:  # that release wrote no manifest
        shutil.copytree(release_directory / "notebooks", student_directory)
    else:
        command = [sys.executable, "-m", "nnlib", student_directory, "--copy-only", *options]
        subprocess.run(command, cwd=release_directory, check=True)
        assert json.loads((student_directory / MANIFEST_NAME).read_text())["version"] == 1
    edit_notebook(student_directory / FIRST_LESSON, simulate_execution)
    name = "09_playground.ipynb"  # it has changed since both releases
    edit_notebook(student_directory / name, add_cell)

    assert f"Updated {name}, and kept your work in it" in run_cli()
    copies.copy_lessons(tmp_path / "expected", include_solutions=not options)
    for path in (tmp_path / "expected").glob("*.ipynb"):
        sources = [source for source in read_sources(student_directory / path.name) if source]
        assert ("My notes" in sources) == (path.name == name)
        assert [source for source in sources if source != "My notes"] == read_sources(path)
    assert json.loads((student_directory / MANIFEST_NAME).read_text())["version"] == 2
    assert run_cli() == []


@pytest.mark.parametrize("content", ["{", nbformat.writes(nbformat.v4.new_notebook())])
def test_a_file_that_cannot_be_merged_is_kept_and_named(
    content, course_directory, student_directory, run_cli
):
    run_cli()
    (student_directory / LESSON).write_text(content)
    edit_notebook(course_directory / LESSON, correct_title)
    [message] = run_cli()
    assert (
        message.startswith(f"Kept your {LESSON}")
        and (student_directory / LESSON).read_text() == content
    )


@pytest.mark.parametrize("options", [[], ["--no-solutions"]])
@pytest.mark.parametrize("add_work", [add_version_1_work, add_version_2_work])
def test_a_teachers_work_record_is_not_copied(
    add_work, options, course_directory, student_directory, run_cli
):
    edit_notebook(course_directory / LESSON, add_work)
    run_cli(*options)
    notebook = nbformat.read(student_directory / LESSON, as_version=4)
    assert read_work(notebook)["items"] == {} and get_prediction_cell(notebook).outputs == []


@pytest.mark.parametrize("command", ["present", "site", "update"])
def test_a_missing_extra_is_named(command, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, EXTRA_MODULES[command][0], None)
    monkeypatch.setattr(sys, "argv", ["learning-slowdown", command, str(tmp_path)])
    with pytest.raises(SystemExit, match=f"needs the '{command}' extra"):
        cli.main()


def test_a_broken_lesson_and_a_changed_table_are_kept_and_a_missing_one_returns(
    course_directory, student_directory, run_cli
):
    run_cli()
    table = "data/penguins-published.csv"
    for name in [FIRST_LESSON, table]:
        (student_directory / name).write_text("mine")
    (student_directory / LESSON).unlink()
    assert run_cli() == []
    assert read_directory_files(student_directory) == read_directory_files(course_directory) | {
        FIRST_LESSON: b"mine",
        table: b"mine",
    }


def test_an_interrupted_copy_leaves_no_half_lesson(
    course_directory, student_directory, run_cli, monkeypatch
):
    def write_half(path, content):
        path.write_text("{")
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Path, "write_bytes", write_half)
        run_cli()
    run_cli()
    assert read_directory_files(student_directory) == read_directory_files(course_directory)


@pytest.mark.parametrize(
    ("manifest", "message"), [('{"version": 3}', "a newer"), ("{", "is corrupt")]
)
def test_a_manifest_that_cannot_be_used_is_named(
    manifest, message, course_directory, student_directory, run_cli
):
    run_cli()
    assert json.loads((student_directory / MANIFEST_NAME).read_text())["version"] == 2
    (student_directory / MANIFEST_NAME).write_text(manifest)
    with pytest.raises(SystemExit, match=message):
        run_cli()


def test_no_solutions_leaves_a_directory_that_has_them_alone(
    course_directory, student_directory, run_cli
):
    run_cli()
    with pytest.raises(SystemExit, match="have solutions"):
        run_cli("--no-solutions")
    assert read_directory_files(student_directory) == read_directory_files(course_directory)


def test_a_directory_that_cannot_be_made_is_named(student_directory, run_cli):
    student_directory.write_text("mine")
    with pytest.raises(SystemExit, match="Cannot copy the lessons into .*mine"):
        run_cli()


def test_a_teachers_own_answer_is_not_handed_out(course_directory, student_directory, run_cli):
    def solve(notebook):
        cell = next(cell for cell in notebook.cells if "answer = ..." in cell.source)
        cell.source = cell.source.replace("...", "a - y")

    edit_notebook(course_directory / LESSON, solve)
    with pytest.raises(SystemExit, match=f"{LESSON} has been answered"):
        run_cli("--no-solutions")
    assert not student_directory.exists()
