"""The output directory of `grade`."""

import pytest

from learning_slowdown.grading.output import reserve_file_name, stage_results
from tests.support.paths import read_directory_files


def write_results(directory, student_id, assignment="first"):
    with stage_results(directory, assignment) as staging_directory:
        (staging_directory / "grades.csv").write_text(student_id)
        (staging_directory / f"feedback/{student_id}.html").write_text(student_id)


def test_page_names_are_safe_and_unique():
    used_names = set()
    student_ids = ["../a/b", "Ann", "ann", "ANN", "NUL", "", "王" * 200]
    assert [reserve_file_name(each, used_names) for each in student_ids] == [
        *("_a_b.html", "Ann.html", "ann~2.html", "ANN~3.html", "_NUL.html", "unidentified.html"),
        f"{'王' * 50}.html",
    ]


def test_unedited_results_are_replaced(tmp_path):
    write_results(tmp_path, "ann")
    write_results(tmp_path, "bob")
    assert read_directory_files(tmp_path) == {"grades.csv": b"bob", "feedback/bob.html": b"bob"}


@pytest.mark.parametrize("name", ["grades.csv", "feedback/ann.html"])
def test_an_edited_file_is_kept(tmp_path, name):
    write_results(tmp_path, "ann")
    (tmp_path / name).write_text("edited")
    with pytest.raises(ValueError, match="has been edited"):
        write_results(tmp_path, "bob")
    assert (tmp_path / name).read_text() == "edited"


@pytest.mark.parametrize("manifest", [None, "{", "{}"])
def test_a_file_without_a_valid_manifest_is_kept(tmp_path, manifest):
    (tmp_path / "grades.csv").write_text("manual")
    if manifest:
        (tmp_path / ".manifest.json").write_text(manifest)
    with pytest.raises(ValueError, match="was not written by this command"):
        write_results(tmp_path, "ann")
    assert (tmp_path / "grades.csv").read_text() == "manual"


def test_another_assignments_results_are_kept(tmp_path):
    write_results(tmp_path, "ann")
    with pytest.raises(ValueError, match="is for the assignment 'first'"):
        write_results(tmp_path, "ann", "second")


def test_an_edit_during_a_run_keeps_both_results(tmp_path):
    write_results(tmp_path, "ann")
    with pytest.raises(ValueError, match="new results"), stage_results(tmp_path, "first") as staged:
        (staged / "grades.csv").write_text("new")
        (tmp_path / "grades.csv").write_text("edited")
    assert [(each / "grades.csv").read_text() for each in (tmp_path, staged)] == ["edited", "new"]


def test_an_interrupted_run_changes_nothing(tmp_path):
    write_results(tmp_path, "ann")
    files = read_directory_files(tmp_path)
    with pytest.raises(KeyboardInterrupt), stage_results(tmp_path, "first") as staged:
        (staged / "grades.csv").write_text("new")
        raise KeyboardInterrupt
    assert read_directory_files(tmp_path) == files
