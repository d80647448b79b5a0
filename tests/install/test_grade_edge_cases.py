"""`learning-slowdown grade`, on added cells, manual answers and text that must be escaped."""

import copy

import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell

from tests.support.homework import (
    answer_notebook,
    create_cell,
    find_cell,
    get_marks,
    grade_zip,
    hide_test,
    read_feedback,
    release_assignments,
    write_source,
)

pytestmark = pytest.mark.prepared

# By grade_id: the solution and the test.
QUESTIONS = {
    "one": ("one = 1", "assert one == 1"),
    "double": ("def double(x):\n    return 2 * x", "assert double(3) == 6"),
    "saved": ("open('result', 'w').close()", "open('result').close()"),
}
RIGHT_ANSWERS = {f"{name}-answer": solution for name, (solution, _) in QUESTIONS.items()}
ESSAY = "![](attachment:question.png)\n### BEGIN SOLUTION\nBecause\n### END SOLUTION"
FORMULA_IDS = [f"{prefix}A{row}" for row, prefix in enumerate("=+-@＝＋－＠", start=1)]


def create_notebooks(released):
    def create_notebook(answers=None, added_cells=None, **metadata):
        """`added_cells` maps an index in `released.cells` to the cell to insert there."""
        notebook = answer_notebook(released, RIGHT_ANSWERS | (answers or {}), **metadata)
        for index, cell in (added_cells or {}).items():
            notebook.cells.insert(index, cell)
        return notebook

    draft = copy.deepcopy(find_cell(released, "double-answer"))
    draft.update(id="draft", source="double = abs")
    notebooks = {
        "untouched-essay": create_notebook(),
        "added-first": create_notebook({"one-answer": "one = n"}, {0: new_code_cell("n = 1")}),
        "added-later": create_notebook(
            {"double-answer": "double = lambda x: n * x"}, {2: new_code_cell("n = 2")}
        ),
        "draft": create_notebook(added_cells={0: draft}),
        "reassigned": create_notebook(
            {"one-answer": "exit()", "double-answer": "double = lambda x: one"},
            {2: new_code_cell("one = 1")},
        ),
        "stopped-side-effect": create_notebook({"saved-answer": "exit()"}),
        "added-essay": create_notebook(added_cells={7: new_markdown_cell("Because")}),
        "image-essay": create_notebook(),
        "stderr": create_notebook(
            {"double-answer": "import sys\ndouble = lambda x: print(x, file=sys.stderr) or 2 * x"}
        ),
        "progress-bar": create_notebook(
            {"double-answer": "from tqdm import tqdm\ndouble = lambda x: sum(tqdm([x, x]))"}
        ),
        "<i>name": create_notebook(
            {
                "one-answer": "'<i>' + 'result'",
                "double-answer": "raise ValueError('<i>' + 'error')",
                "essay": "Because",
            },
            student_id="markup",
        ),
    }
    find_cell(notebooks["image-essay"], "essay").attachments["a.png"] = {"image/png": "BBBB"}
    find_cell(notebooks["<i>name"], "essay").attachments["a.png"] = {"image/png": '"><i>image'}
    return notebooks


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    course, cells = tmp_path_factory.mktemp("edge-cases"), []
    for name, (solution, test) in QUESTIONS.items():
        cells.append(create_cell(f"{name}-answer", solution, "answer"))
        cells.append(create_cell(name, hide_test(test), "test", 1))
    cells.append(create_cell("essay", ESSAY, "manual", 1, "markdown"))
    cells[-1].attachments = {"question.png": {"image/png": "AAAA"}}
    cells.append(create_cell("task", "Tidy your code.", "task", 1, "markdown"))
    write_source(course, "mixed", cells)
    notebooks = create_notebooks(release_assignments(course).mixed.homework)
    notebooks["<i>problem"] = {"cells": [None], "metadata": notebooks["<i>name"].metadata}
    notebooks |= dict.fromkeys(FORMULA_IDS, b"")
    return grade_zip(course, {f"{name}.ipynb": each for name, each in notebooks.items()})


# By student id: the marks (one, double, saved, essay, task, total), and part of the status.
EXPECTED_RESULTS = {
    "untouched-essay": ("1 1 1 0 - -", "mark by hand: task"),
    "added-first": ("1 1 1 0 - -", "mark by hand: task"),
    "added-later": ("1 1 1 0 - -", "mark by hand: task"),
    "draft": ("1 1 1 0 - -", "edited: duplicated double-answer"),
    "reassigned": ("- 0 1 0 - -", "not marked: one;"),
    "stopped-side-effect": ("1 1 - 0 - -", "not marked: saved;"),
    "added-essay": ("1 1 1 - - -", "essay is answered in another cell; mark by hand: essay"),
    "image-essay": ("1 1 1 - - -", "mark by hand: essay, task"),
    "stderr": ("1 0 1 0 - -", "no marks for output on stderr: double"),
    "progress-bar": ("1 1 1 0 - -", "mark by hand: task"),
}


@pytest.mark.parametrize("student_id", EXPECTED_RESULTS)
def test_marks_and_status(graded, student_id):
    marks, status = EXPECTED_RESULTS[student_id]
    assert get_marks(graded.rows[student_id]) == marks
    assert status in graded.rows[student_id]["status"]


@pytest.mark.parametrize("origin", ["name", "problem", "result", "error", "image"])
def test_feedback_escapes_html(graded, origin):
    html = read_feedback(graded, "markup")
    assert f"&lt;i&gt;{origin}" in html and f"<i>{origin}" not in html


@pytest.mark.parametrize("column, suffix", [("student_id", ""), ("file", ".ipynb")])
def test_grades_escape_formulas(graded, column, suffix):
    values = {row[column] for row in graded.rows.values()}
    assert {f"'{each}{suffix}" for each in FORMULA_IDS} <= values
