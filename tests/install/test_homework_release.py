"""The students' version of an assignment holds no answer."""

import json

import nbformat
import pytest

from tests.support.homework import (
    copy_template,
    create_cell,
    hide_test,
    release_assignments,
    write_source,
)
from tests.support.paths import read_directory_files

pytestmark = pytest.mark.prepared

# By assignment: a cell's source and kind, and part of the error.
REFUSED_CELLS = {
    "visible-mark": ("question.mark(answer)", "test", "`.mark(` would publish"),
    "visible-answer": (f"q = Derive(a)\n{hide_test('q.mark(b)')}", "test", "`Derive(` would"),
    "visible-number": ("q = Calculate(3, 0.1)", "test", "`Calculate(` would"),
    "visible-function": ("q = Implement(f)", "test", "`Implement(` would"),
    "no-begin-solution": ("x = 1\n### END SOLUTION", "answer", "has no `BEGIN SOLUTION`"),
    "lowercase-scheme": ("# begin mark scheme", "test", "does not recognise the marker"),
    "lowercase-solution": ("# begin solution", "test", "does not recognise the marker"),
    "no-begin": ("assert x == 1\n### END HIDDEN TESTS", "test", "has no `BEGIN HIDDEN TESTS`"),
    "no-end": ("### BEGIN HIDDEN TESTS\nassert x == 1", "test", "No end hidden tests"),
    "lowercase": (hide_test("assert x == 1").lower(), "test", "does not recognise the marker"),
    "not-an-answer": ("### BEGIN SOLUTION\n1\n### END SOLUTION", "locked", "non-solution cell"),
    "autotest": ("### AUTOTEST x", "test", "AUTOTEST needs"),
}


def write_source_with_secrets(course):
    scheme = "Plot it.\n=== BEGIN MARK SCHEME ===\nSECRET-scheme\n=== END MARK SCHEME ==="
    essay = "![](attachment:a.png)\n### BEGIN SOLUTION\n![](attachment:b.png)\n### END SOLUTION"
    cells = [
        create_cell("task", scheme, "task", 1, "markdown"),
        create_cell("essay", essay, "manual", 1, "markdown"),
    ]
    cells[1].attachments = {"a.png": {"image/png": "AAAA"}, "b.png": {"image/png": "SECRET-image"}}
    work = {"version": 2, "items": {"essay": {"kind": "code", "source": "SECRET-work"}}}
    metadata = {"widgets": {"state": "SECRET-widgets"}, "learning_slowdown": {"work": work}}
    write_source(course, "other-secrets", cells, metadata=metadata)


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    course = tmp_path_factory.mktemp("course")
    copy_template(course)
    for name, (source, kind, _) in REFUSED_CELLS.items():
        write_source(course, name, [create_cell("faulty", source, kind, 1)])
    write_source(course, "repeated-id", [create_cell("faulty", "", "locked") for _ in range(2)])
    tagged_cell = create_cell("faulty", "x = 1", "answer")
    tagged_cell.metadata.tags = ["solution"]
    write_source(course, "tagged", [tagged_cell])
    write_source(course, "truncated", []).write_text('{"cells": [')
    cells = [
        create_cell("code", "x = 'SECRET'", "answer"),
        create_cell("essay", "![](attachment:plot.png) SECRET", "manual", 1, "markdown"),
        nbformat.v4.new_markdown_cell("Hint <details><summary>Solution</summary>SECRET</details>"),
        nbformat.v4.new_code_cell("'SECRET'", metadata={"tags": ["solution"]}),
    ]
    cells[0].outputs = [nbformat.v4.new_output("stream", text="SECRET")]
    cells[1].attachments = {"plot.png": {"image/png": "SECRET"}}
    write_source(course, "secrets", cells)
    write_source_with_secrets(course)
    files = read_directory_files(course)
    results = release_assignments(course)
    assert read_directory_files(course) == files
    return results


@pytest.mark.parametrize("name", REFUSED_CELLS)
def test_a_published_answer_is_refused_by_file_and_cell(released, name):
    assert "homework.ipynb, cell 'faulty': " in released[name]
    assert REFUSED_CELLS[name][2] in released[name]


def test_an_invalid_source_is_refused_by_file(released):
    assert "cell 'faulty': another cell has the same grade_id" in released["repeated-id"]
    assert "cell 'faulty': its `solution` tag would delete it" in released["tagged"]
    assert "homework.ipynb is not a valid notebook" in released["truncated"]


def test_every_kind_of_solution_is_removed(released):
    notebook = released["secrets"].homework
    assert "SECRET" not in json.dumps(notebook)
    assert [cell.source for cell in notebook.cells[1:]] == ["YOUR ANSWER HERE", "Hint"]


@pytest.mark.parametrize("location", ["scheme", "image", "work", "widgets"])
def test_mark_schemes_solution_images_and_saved_state_are_removed(released, location):
    notebook = released["other-secrets"].homework
    assert f"SECRET-{location}" not in json.dumps(notebook)
    assert "a.png" in notebook.cells[1].attachments
