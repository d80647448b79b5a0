"""Submissions to the homework template, and the commands that need nbgrader."""

import csv
import io
import json
import os
import shutil
import subprocess
import zipfile
from types import SimpleNamespace

import nbformat

from tests.support.environments import get_prepared_path
from tests.support.paths import ROOT

RIGHT_ANSWERS = {
    "log-cosh-answer": "answer_1 = x * a * (1 - a) * sp.sinh(a - y) / sp.cosh(a - y)",
    "tanh-match-answer": "answer_2 = -0.5 * sp.log(1 - a**2) - y / 2 * sp.log((1 + a) / (1 - a))",
    "softened-answer": 'r = sp.Symbol("r")\nanswer_3 = sp.log(1 - r) - sp.log(r)',
    "log-likelihood-answer": (  # it prints and warns, which must not cost marks
        "def my_costs(z, y):\n    print(z, np.log(0), file=__import__('sys').stderr)\n"
        "    return np.logaddexp.reduce(z, 1) - z[y == 1]\n"
        "a = y = 0.5"
    ),
}
WRONG_ANSWERS = RIGHT_ANSWERS | {
    "log-cosh-answer": "answer_1 = sp.tanh(a - y) * sigma_prime(z)",
    "tanh-match-answer": "answer_2 = np.log(1 - a**2)",
    "log-likelihood-answer": (
        "def my_costs(z, y):\n    return -(y * np.log(nnlib.softmax(z))).sum(axis=1)"
    ),
}
UNDECIDED_ANSWERS = RIGHT_ANSWERS | {
    "softened-answer": 'r = sp.Symbol("r")\n'
    "answer_3 = sp.log(1 / r - 1) * (sp.atan(r) + sp.atan(1 / r)) * 2 / sp.pi"
}
ENDLESS_ANSWERS = RIGHT_ANSWERS | {
    "log-likelihood-answer": "def my_costs(z, y):\n    while True:\n        print(z)"
}
# Prints, for each assignment, its released notebooks or its error.
RELEASE_SCRIPT = """
import json, pathlib
from learning_slowdown.course import Course
from learning_slowdown.grading.release import create_student_notebooks, list_assignments

course, results = Course(pathlib.Path("notebooks").resolve(), ()), {}
for name in list_assignments(course):
    try:
        results[name] = create_student_notebooks(course, name)
    except ValueError as error:
        results[name] = str(error)
print(json.dumps(results))
"""


def create_zip(files):
    """`files` maps each name to bytes, or to a value to write as JSON."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content if isinstance(content, bytes) else json.dumps(content))
    return buffer.getvalue()


def copy_template(course_directory):
    return shutil.copytree(ROOT / "learning_slowdown/homework", course_directory / "homework")


def run_with_nbgrader(*arguments, cwd):
    """Run the checkout's code in the Python that has the `grade` extra."""
    paths = [str(ROOT), *filter(None, [os.getenv("PYTHONPATH")])]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(paths), "PYTHONUTF8": "1"}
    environment.pop("TQDM_DISABLE", None)  # the grader must set it for its own workers
    command = [get_prepared_path("NBGRADER_PYTHON"), *arguments]
    return subprocess.run(command, cwd=cwd, env=environment, capture_output=True, encoding="utf-8")


def run_grade(course_directory, *arguments):
    return run_with_nbgrader("-m", "learning_slowdown", "grade", *arguments, cwd=course_directory)


def release_assignments(course_directory):
    result = run_with_nbgrader("-c", RELEASE_SCRIPT, cwd=course_directory)
    assert result.returncode == 0, result.stderr
    return nbformat.from_dict(json.loads(result.stdout))


def read_grades(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def grade_zip(course, files, *options):
    (course / "class.zip").write_bytes(create_zip(files))
    result = run_grade(course, "class.zip", *options)
    assert result.returncode == 0, result.stderr
    rows = read_grades(course / "grades/grades.csv")
    by_id = {row["student_id"]: row for row in rows}
    assert len(by_id) == len(rows)
    return SimpleNamespace(course=course, stdout=result.stdout, rows=by_id)


def get_marks(row):
    """Return the questions' marks and the total, with "-" for an empty cell."""
    return " ".join(value or "-" for value in list(row.values())[1:-2])


def read_feedback(graded, stem):
    return (graded.course / f"grades/feedback/{stem}.html").read_text("utf-8")


def find_cell(notebook, grade_id):
    cells = notebook.cells
    return next(c for c in cells if c.metadata.get("nbgrader", {}).get("grade_id") == grade_id)


def answer_notebook(released, answers, **metadata):
    """Return a copy with `answers`, by grade_id. `metadata` is what the site adds."""
    notebook = nbformat.from_dict(json.loads(json.dumps(released)))
    for grade_id, source in answers.items():
        find_cell(notebook, grade_id).source = source
    if metadata:
        notebook.metadata.learning_slowdown = metadata
    return notebook


def create_cell(grade_id, source, kind, points=None, cell_type="code"):
    """`kind` is "locked", "answer", "test", "manual" or "task"."""
    metadata = {
        "grade": kind in ("test", "manual"),
        "solution": kind in ("answer", "manual"),
        "locked": kind in ("locked", "test", "task"),
        "task": kind == "task",
        "grade_id": grade_id,
        "schema_version": 3,
    }
    if points is not None:
        metadata["points"] = points
    create = nbformat.v4.new_code_cell if cell_type == "code" else nbformat.v4.new_markdown_cell
    return create(source, metadata={"nbgrader": metadata})


def hide_test(source):
    return f"### BEGIN HIDDEN TESTS\n{source}\n### END HIDDEN TESTS"


def write_source(course_directory, assignment, cells, stem="homework", metadata=None):
    path = course_directory / f"homework/source/{assignment}/{stem}.ipynb"
    path.parent.mkdir(parents=True, exist_ok=True)
    nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata=metadata or {}), path)
    return path
