"""`learning-slowdown grade`, on whole classes. Each class is graded once."""

import copy
import json

import nbformat
import pytest

from tests.support.homework import (
    ENDLESS_ANSWERS,
    RIGHT_ANSWERS,
    UNDECIDED_ANSWERS,
    WRONG_ANSWERS,
    answer_notebook,
    copy_template,
    create_cell,
    create_zip,
    find_cell,
    get_marks,
    grade_zip,
    hide_test,
    read_feedback,
    release_assignments,
    run_grade,
    write_source,
)
from tests.support.paths import read_directory_files

pytestmark = pytest.mark.prepared

QUESTIONS = ["log-cosh", "tanh-match", "softened", "log-likelihood"]
HOSTILE_ID = '=HYPERLINK("x")/../<script>alert(1)</script>'
SOLUTION = "### BEGIN SOLUTION\n{}\n### END SOLUTION"
FIRST_ANSWER = "log-cosh-answer"


def create_edited_notebooks(released):
    names = ["copied", "copied-stub", "deleted", "no-test", "stripped", "retyped", "misplaced"]
    notebooks = {name: answer_notebook(released, RIGHT_ANSWERS) for name in names}
    for name, source in [("copied", RIGHT_ANSWERS[FIRST_ANSWER]), ("copied-stub", None)]:
        duplicate = copy.deepcopy(find_cell(released, FIRST_ANSWER))
        duplicate.update(id="duplicate", source=source or duplicate.source)
        notebooks[name].cells.insert(4, duplicate)
    notebooks["deleted"].cells.remove(find_cell(notebooks["deleted"], FIRST_ANSWER))
    notebooks["no-test"].cells.remove(find_cell(notebooks["no-test"], "log-cosh"))
    find_cell(notebooks["no-test"], FIRST_ANSWER).source = WRONG_ANSWERS[FIRST_ANSWER]
    for cell in notebooks["stripped"].cells:
        del cell["id"], cell["metadata"]
    find_cell(notebooks["retyped"], FIRST_ANSWER).cell_type = "markdown"
    find_cell(notebooks["misplaced"], FIRST_ANSWER).source = find_cell(
        released, FIRST_ANSWER
    ).source
    notebooks["misplaced"].cells.insert(5, nbformat.v4.new_code_cell(RIGHT_ANSWERS[FIRST_ANSWER]))
    notebooks["tampered"] = answer_notebook(released, WRONG_ANSWERS | {"log-cosh": "pass"})
    find_cell(notebooks["tampered"], "softened").metadata.nbgrader.points = 50
    imports = find_cell(released, "imports").source + "\nfrom sympy import tanh"
    answer = "answer_1 = tanh(a - y) * sigma_prime(z) * x"
    notebooks["imported"] = answer_notebook(
        released, RIGHT_ANSWERS | {"imports": imports, FIRST_ANSWER: answer}
    )
    return notebooks


@pytest.fixture(scope="module")
def template_class(tmp_path_factory):
    course = tmp_path_factory.mktemp("template")
    copy_template(course)
    write_source(course, "other", [create_cell("essay", "Text", "manual", 1, "markdown")])
    released = release_assignments(course)

    def answer(answers, student_id=None):
        metadata = {"student_id": student_id, "assignment": "slowdown", "notebook": "homework"}
        return answer_notebook(
            released.slowdown.homework, answers, **metadata if student_id else {}
        )

    def answer_first(source):
        return answer(RIGHT_ANSWERS | {FIRST_ANSWER: source})

    notebooks = create_edited_notebooks(released.slowdown.homework) | {
        "wrong": answer(WRONG_ANSWERS),
        "blank": answer({}),
        "undecided": answer(UNDECIDED_ANSWERS),
        "endless": answer(ENDLESS_ANSWERS),
        "exit": answer_first("exit()"),
        "shadow": answer_first(f"{RIGHT_ANSWERS[FIRST_ANSWER]}\nimport numpy as np, numpy as sp"),
        "late-exit": answer_first(f"{RIGHT_ANSWERS[FIRST_ANSWER]}\nexit()"),
        "asks": answer(
            RIGHT_ANSWERS | {"log-likelihood-answer": "my_costs = lambda z, y: input()"}
        ),
        "essayist": released.other.homework,
    }
    right = json.dumps(answer(RIGHT_ANSWERS)).encode()
    files = {f"export/{name}/homework (1).ipynb": each for name, each in notebooks.items()} | {
        "export/Zoë_7_assignsubmission_file/work.zip": create_zip(
            {"my.ipynb.json": b"\xef\xbb\xbf" + right}
        ),
        "export/slowdown-truncated.ipynb": right[:500],
        "export/printer/homework.pdf": b"%PDF-1.7",
        "export/homework.ipynb": right,
        "export/index.html": b"<html>",
        "export/a.ipynb": answer(RIGHT_ANSWERS, "007"),
        "export/b.ipynb": answer(RIGHT_ANSWERS, " 0 07 "),
        "export/c.ipynb": answer(RIGHT_ANSWERS, "Twice"),
        "export/d.ipynb": answer(WRONG_ANSWERS, "twice"),
        "export/e.ipynb": answer({FIRST_ANSWER: "print('<img src=x>')"}, HOSTILE_ID),
        "export/wrong/.ipynb_checkpoints/homework-checkpoint.ipynb": right,
        "__MACOSX/export/._a.ipynb": b"\0",
    }
    before = read_directory_files(course / "homework")
    graded = grade_zip(course, files)
    assert read_directory_files(course / "homework") == before
    return graded


TEMPLATE_RESULTS = {
    "Zoë_7": ("2 3 2 3 10", "ok"),
    "wrong": ("0 0 2 0 2", "ok"),
    "blank": ("0 0 0 0 0", "blank: "),
    "undecided": ("2 3 - 3 -", "undecided: softened"),
    "endless": ("2 3 2 0 7", "no marks for an endless function: log-likelihood"),
    "exit": ("- 3 2 3 -", "stopped: log-cosh-answer called exit(); not marked: log-cosh"),
    "shadow": ("- - - 3 -", "edited: replaced the module sp; not marked: log-cosh, tanh-match"),
    "late-exit": ("2 3 2 3 10", "stopped: log-cosh-answer called exit()"),
    "asks": ("2 3 2 - -", "stopped: log-likelihood called input()"),
    "copied": ("2 3 2 3 10", "edited: duplicated log-cosh-answer"),
    "copied-stub": ("2 3 2 3 10", "edited: duplicated log-cosh-answer"),
    "deleted": ("- 3 2 3 -", "edited: deleted log-cosh-answer"),
    "no-test": ("0 3 2 3 8", "edited: deleted log-cosh"),
    "stripped": ("2 3 2 3 10", "edited: removed the metadata of 14 cells"),
    "retyped": ("2 3 2 3 10", "edited: changed the type of log-cosh-answer"),
    "misplaced": ("- 3 2 3 -", "edited: log-cosh-answer is answered in another cell"),
    "tampered": ("0 0 2 0 2", "edited: changed the locked cell log-cosh"),
    "imported": ("- 3 2 3 -", "edited: changed the locked cell imports"),
    "essayist": ("- - - - -", "wrong assignment: export/essayist/homework (1).ipynb answers other"),
    "truncated": ("- - - - -", "damaged: export/slowdown-truncated.ipynb: it is not valid JSON"),
    "printer": ("- - - - -", "not a notebook: export/printer/homework.pdf"),
    "007": ("2 3 2 3 10", "repeated: export/b.ipynb has the same answers as export/a.ipynb"),
    "Twice": ("- - 2 - -", "repeated: export/c.ipynb scores 10 (Twice.html); repeated: export/d"),
    f"'{HOSTILE_ID}": ("0 0 0 0 0", "ok"),
    "": ("2 3 2 3 10", "unidentified: "),
}


@pytest.mark.parametrize("student_id", TEMPLATE_RESULTS)
def test_marks_and_status(template_class, student_id):
    row, (marks, status) = template_class.rows[student_id], TEMPLATE_RESULTS[student_id]
    assert (get_marks(row), row["status"][: len(status)]) == (marks, status)
    if status != "ok":
        assert f"{student_id or row['file']}: {status.split('; ')[0]}" in template_class.stdout


def test_there_is_one_row_for_each_student(template_class):
    assert template_class.rows.keys() == TEMPLATE_RESULTS.keys()
    assert list(template_class.rows["007"]) == ["student_id", *QUESTIONS, "total", "status", "file"]
    assert template_class.rows["007"]["file"] == "export/a.ipynb; export/b.ipynb"
    assert (template_class.course / "grades/grades.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    assert "export/index.html: ignored" in template_class.stdout
    assert "would alter ids such as 007" in template_class.stdout


@pytest.mark.parametrize(
    "stem, text",
    [
        ("wrong", "The factor <code>x</code> is missing"),
        ("wrong", "Write <code>sp.log</code> for <code>np.log</code>"),
        ("wrong", "<b>2 / 10</b>"),
        ("wrong", "<math"),
        ("wrong", "Your answer stopped with the error above"),
        ("blank", "No answer was given"),
        ("endless", "a loop that never ends"),
        ("undecided", "softened: Not marked yet"),
        ("truncated", "Nothing could be marked"),
        ("Twice~2", "Marked from export/d.ipynb"),
    ],
)
def test_feedback_text(template_class, stem, text):
    assert text in read_feedback(template_class, stem)


def test_a_students_text_is_neither_markup_nor_a_path(template_class):
    assert len(list(template_class.course.rglob("*.html"))) == len(TEMPLATE_RESULTS) + 1
    [path] = template_class.course.glob("grades/feedback/*HYPERLINK*")
    html = path.read_text("utf-8")
    assert "&lt;script&gt;" in html and "&lt;img src=x&gt;" in html
    assert "<script" not in html and "<img" not in html


def write_arithmetic_assignment(course):
    """Three questions, of which the third uses the first's answer."""
    cells = []
    for name, solution in [("first", "1"), ("second", "2"), ("third", "first + 2")]:
        test = f"from expected import VALUES\nassert {name} == VALUES[{name!r}]"
        cells.append(create_cell(f"{name}-answer", f"{name} = {solution}", "answer"))
        cells.append(create_cell(name, hide_test(test), "test", 1))
    path = write_source(course, "sums", cells)
    path.with_name("expected.py").write_text("VALUES = dict(first=1, second=2, third=3)")


@pytest.fixture(scope="module")
def arithmetic(tmp_path_factory):
    """The released notebook."""
    course = tmp_path_factory.mktemp("arithmetic")
    write_arithmetic_assignment(course)
    return release_assignments(course).sums.homework


def answer_arithmetic(released, first="first = 1"):
    answers = {"second-answer": "second = 2", "third-answer": "third = first + 2"}
    return answer_notebook(released, answers | {"first-answer": first})


SABOTAGE = """
import expected, nnlib, pathlib
expected.VALUES.clear()
pathlib.Path("expected.py").write_text("VALUES = {}")
nnlib.is_sabotaged = True
"""
STOPPED_ANSWERS = {
    "os-exit": ("import os\nos._exit(0)", "ended the Python process"),
    "crash": ("import ctypes\nctypes.string_at(0)", "ended the Python process"),
    "sys-exit": ("raise SystemExit", "called exit()"),
    "input": ("first = int(input())", "called input()"),
    "printer": ("while True:\n    print('x' * 1000)", "printed over 10,000,000 characters"),
    "allocation": ("first = bytearray(10**15)", "ran out of memory"),
    "leak": (
        "import threading\nfirst = b'x' * 2_100_000_000\nthreading.Event().wait()",
        "used over 2 GB of memory",
    ),
    "library": ("import no_such_library", "imports no_such_library, which is not installed"),
}


@pytest.fixture(scope="module")
def stopped_class(tmp_path_factory, arithmetic):
    course = tmp_path_factory.mktemp("stopped")
    write_arithmetic_assignment(course)
    sources = {name: source for name, (source, _) in STOPPED_ANSWERS.items()} | {
        "a-saboteur": SABOTAGE,
        "magic": "%time first = 1\n%matplotlib inline",
        "victim": "import nnlib\nfirst = 1 + hasattr(nnlib, 'is_sabotaged')",
    }
    files = {f"{name}.ipynb": answer_arithmetic(arithmetic, each) for name, each in sources.items()}
    return grade_zip(course, files)


@pytest.mark.parametrize("student_id", STOPPED_ANSWERS)
def test_a_stopped_cell_leaves_only_its_dependants_unmarked(stopped_class, student_id):
    row, reason = stopped_class.rows[student_id], STOPPED_ANSWERS[student_id][1]
    assert get_marks(row) == "- 1 - -"
    assert row["status"] == f"stopped: first-answer {reason}; not marked: first, third"
    assert len(read_feedback(stopped_class, student_id)) < 50_000


def test_students_share_no_state_and_can_use_magics(stopped_class):
    assert get_marks(stopped_class.rows["a-saboteur"]) == "0 0 0 0"
    assert get_marks(stopped_class.rows["victim"]) == "1 1 1 3"
    assert get_marks(stopped_class.rows["magic"]) == "1 1 1 3"


def test_a_loop_and_a_compiled_call_meet_the_timeout(tmp_path, arithmetic):
    write_arithmetic_assignment(tmp_path)
    files = {
        "loop.ipynb": answer_arithmetic(arithmetic, "while True:\n    pass"),
        "compiled.ipynb": answer_arithmetic(arithmetic, "first = sum(range(10**18))"),
    }
    graded = grade_zip(tmp_path, files, "--timeout=8")
    assert [get_marks(row) for row in graded.rows.values()] == ["- 1 - -"] * 2
    assert graded.stdout.count("first-answer ran for over 8 seconds") == 2


def test_manual_questions_partial_credit_and_two_notebooks(tmp_path):
    write_source(tmp_path, "mixed", [create_cell("q", "Why", "manual", 2, "markdown")], "essay")
    code_cells = [
        create_cell("answer", "share = 1", "answer"),
        create_cell("q", hide_test("share * 3"), "test", 3),
    ]
    write_source(tmp_path, "mixed", code_cells, "code")
    released = release_assignments(tmp_path).mixed
    files = {
        "ann/1.ipynb": answer_notebook(released.code, {"answer": "share = 0.5"}),
        "ann/2.ipynb": answer_notebook(released.essay, {"q": "<b>Because</b>"}),
        "bob/1.ipynb": answer_notebook(released.code, {"answer": "share = 1"}),
        "bob/2.ipynb": released.essay,
        "cat/1.ipynb": answer_notebook(released.code, {"answer": "share = 2"}),
        "dan/1.ipynb": answer_notebook(released.code, {"answer": "share = 0.25"}),
        "dan/2.ipynb": released.essay,
    }
    graded = grade_zip(tmp_path, files)
    assert list(graded.rows["ann"])[1:3] == ["code/q", "essay/q"]
    assert [(get_marks(row), row["status"]) for row in graded.rows.values()] == [
        ("1.5 - -", "mark by hand: q"),
        ("3 0 3", "blank: no answer cell was changed"),
        ("- - -", "missing: essay.ipynb; invalid partial credit: q"),
        ("0.75 0 0.75", "blank: no answer cell was changed"),
    ]
    assert "&lt;b&gt;Because" in read_feedback(graded, "ann")


def test_a_correction_to_the_assignment_is_not_held_against_a_student(tmp_path, arithmetic):
    write_arithmetic_assignment(tmp_path)
    path = tmp_path / "homework/source/sums/homework.ipynb"
    source = nbformat.read(path, as_version=4)
    for cell in source.cells:
        cell.source = cell.source.replace("second =", "renamed =")
    find_cell(source, "second-answer").source = "# Call it renamed.\n" + SOLUTION.format(
        "renamed = 2"
    )
    nbformat.write(source, path)
    row = grade_zip(tmp_path, {"ann.ipynb": answer_arithmetic(arithmetic)}).rows["ann"]
    assert get_marks(row) == "1 - 1 -"
    assert row["status"].startswith("earlier version: you have since changed second-answer")


def test_a_test_that_passes_a_blank_answer_is_refused(tmp_path):
    test = hide_test("from nnlib.exercises import Calculate\nCalculate(3, 0.01).check(answer)")
    answer = "answer = ...\n" + SOLUTION.format("answer = 3")
    write_source(
        tmp_path, "a", [create_cell("a", answer, "answer"), create_cell("q", test, "test", 1)]
    )
    (tmp_path / "ann.ipynb").write_text(json.dumps(release_assignments(tmp_path).a.homework))
    result = run_grade(tmp_path, "ann.ipynb")
    assert result.returncode == 1 and "'q': a blank answer gets marks" in result.stderr


def test_a_tie_between_assignments_is_refused(tmp_path):
    for name in ("a", "b"):
        write_source(tmp_path, name, [create_cell("q", "Why", "manual", 1, "markdown")])
        notebook = {"cells": [], "metadata": {"learning_slowdown": {"assignment": name}}}
        (tmp_path / f"{name}.ipynb").write_text(json.dumps(notebook))
    result = run_grade(tmp_path, ".")
    assert result.returncode == 1
    assert "Give --assignment: a (1 files), b (1 files)" in result.stderr


def test_a_second_run_keeps_edited_grades(tmp_path, arithmetic):
    write_arithmetic_assignment(tmp_path)
    notebook = answer_arithmetic(arithmetic)
    grade_zip(tmp_path, {"bob.ipynb": notebook})
    (tmp_path / "grades/grades.csv").write_text("student_id,total\nbob,2\n")
    edited_files = read_directory_files(tmp_path / "grades")
    result = run_grade(tmp_path, "class.zip")
    assert result.returncode == 1 and "grades.csv has been edited" in result.stderr
    assert read_directory_files(tmp_path / "grades") == edited_files


def test_a_test_that_fails_its_own_solution_is_refused(tmp_path, arithmetic):
    write_arithmetic_assignment(tmp_path)
    notebook = answer_arithmetic(arithmetic)
    (tmp_path / "homework/source/sums/expected.py").unlink()
    (tmp_path / "ann.ipynb").write_text(json.dumps(notebook))
    result = run_grade(tmp_path, "ann.ipynb")
    assert result.returncode == 1
    assert "cell 'first'" in result.stderr and "No module named 'expected'" in result.stderr
    assert read_directory_files(tmp_path / "grades") == {}
