"""`learning-slowdown report`."""

import base64
import json
import re
from xml.etree import ElementTree

import pytest

from learning_slowdown.course import read_course
from learning_slowdown.report import command
from learning_slowdown.report.lessons import Prediction, parse_prediction, read_lessons
from learning_slowdown.report.page import format_completion
from learning_slowdown.report.students import read_class_work
from learning_slowdown.report.summary import summarise_class
from learning_slowdown.uploads import Upload
from nnlib.exercises import Predict
from tests.support.homework import create_zip
from tests.support.paths import NOTEBOOKS, TEST_DATA

LESSON_ID, WARM_UP, PREDICTION = "01_learning_slowdown", "694b8f6e", "80eaf4d0/Predict"
SAMPLE = (TEST_DATA / "work-export-v1.json").read_bytes()


@pytest.fixture(scope="module")
def lessons():
    return read_lessons(read_course(NOTEBOOKS))


def create_attempts(*diagnosis_ids, time=1):
    """An empty diagnosis id is a right answer."""
    attempts = [
        {"time": time + index, "verdict": "wrong" if name else "right"}
        | {"diagnosis": f"About {name}", "diagnosis_id": name}
        for index, name in enumerate(diagnosis_ids)
    ]
    return {"kind": "code", "attempts": attempts, "updated": time}


def create_vote(index, label, time=1):
    choice = {"time": time, "index": index, "label": label}
    return {"kind": "prediction", "first": choice, "latest": choice, "updated": time}


def create_export(export_id, items, lesson_id=LESSON_ID, version=2):
    lessons = {lesson_id: {"version": version, "items": items}}
    return json.loads(SAMPLE) | {"export_id": export_id, "lessons": lessons}


def create_notebook(items, lesson_id=LESSON_ID, **metadata):
    metadata |= {"lesson_id": lesson_id, "work": {"version": 2, "items": items}}
    return {"cells": [], "metadata": {"learning_slowdown": metadata}}


def summarise(lessons, files):
    """Return the class's summary, that of the lesson, and the problems by file name."""
    uploads = [
        Upload(
            tuple(name.split("/")), each if isinstance(each, bytes) else json.dumps(each).encode()
        )
        for name, each in files.items()
    ]
    work = read_class_work(uploads, "learning-slowdown", lessons)
    summary = summarise_class(work.students, lessons)
    return summary, summary.lessons[list(lessons).index(LESSON_ID)], dict(work.problems)


def test_the_sample_export_is_read(lessons):
    summary, lesson, problems = summarise(lessons, {"work.json": SAMPLE})
    assert (summary.student_count, summary.unknown_item_count, problems) == (1, 0, {})
    assert lesson.completion == {"Some right": 1}
    assert lesson.votes == {PREDICTION: {1: 1}}
    assert [(each.diagnosis_id, each.message) for each in summary.mistakes] == [
        ("flipped-sign", "The sign is flipped.")
    ]


@pytest.mark.parametrize("chosen_index", [None, 0, 1])
def test_the_right_option_is_read_from_a_saved_output(chosen_index):
    data, _ = Predict("Which?", {"a < b": "No.", "b's": "Yes."}, 1).render_still(chosen_index)
    assert parse_prediction({"data": data}) == Prediction("Which?", ("a < b", "b's"), 1)


def test_every_saved_prediction_is_found(lessons):
    for lesson in lessons.values():
        text = (NOTEBOOKS / f"{lesson.outline.file_stem}.ipynb").read_text("utf-8")
        assert len(lesson.predictions) == text.count("Decide first, then open your choice")
    assert lessons[LESSON_ID].predictions[PREDICTION].right_index == 2


def test_students_are_counted_rather_than_attempts_or_files(lessons):
    exercise_ids = lessons[LESSON_ID].outline.exercises
    files = {
        "ann.json": create_export("a", {WARM_UP: create_attempts("x", "x", "y")}),
        "ann (1).json": create_export("a", {WARM_UP: create_attempts("", "x", time=9)}),
        "bob.json": create_export("b", {WARM_UP: create_attempts("y")}),
        "cat.json": create_export("c", dict.fromkeys(exercise_ids, create_attempts(""))),
        "dan.json": create_export("d", {}),
    }
    summary, lesson, problems = summarise(lessons, files)
    assert lesson.completion == {"All right": 1, "Some right": 1, "None right": 1, "No work": 1}
    counts = [(m.diagnosis_id, m.student_count, m.attempted_count) for m in summary.mistakes]
    assert counts == [("y", 2, 3), ("x", 1, 3)]
    assert problems == {"ann (1).json": "repeated: counted as one with ann.json"}


def test_an_undecided_attempt_is_not_right(lessons):
    item = create_attempts("x")
    item["attempts"][0]["verdict"] = "undecided"
    summary, lesson, _ = summarise(lessons, {"ann.json": create_export("a", {WARM_UP: item})})
    assert (lesson.completion, summary.mistakes) == ({"None right": 1}, [])


def test_mean_completion_counts_only_right_exercises(lessons):
    exercise_ids = lessons[LESSON_ID].outline.exercises
    files = {
        "ann.json": create_export("a", dict.fromkeys(exercise_ids, create_attempts(""))),
        "bob.json": create_export("b", dict.fromkeys(exercise_ids, create_attempts("x"))),
    }
    _, lesson, _ = summarise(lessons, files)
    assert format_completion(lesson) == "50%"


def test_the_earliest_vote_counts_by_label_and_then_by_index(lessons):
    files = {
        "1.json": create_export("a", {PREDICTION: create_vote(2, "About 0.14.", time=9)}),
        "2.json": create_export("a", {PREDICTION: create_vote(3, "About 0.8.")}),
        "3.json": create_export("b", {PREDICTION: create_vote(1, "Since reworded")}),
        "4.json": create_export("c", {PREDICTION: create_vote(9, "Since removed")}),
        "5.json": create_export("d", {"removed": create_attempts("")}),
        "6.json": create_export("e", {WARM_UP: create_attempts("")}, "dropped_lesson"),
    }
    summary, lesson, _ = summarise(lessons, files)
    assert lesson.votes == {PREDICTION: {0: 1, 1: 1}}
    assert summary.unknown_item_count == 3


def test_one_students_notebooks_are_merged(lessons):
    notebook = create_notebook({WARM_UP: create_attempts("")})
    files = {
        f"ann/{LESSON_ID}.ipynb": notebook,
        "ann/second.ipynb": create_notebook({PREDICTION: create_vote(0, "")}, "02_cross_entropy"),
        "copy.ipynb": notebook,
        f"{LESSON_ID}.ipynb": create_notebook({WARM_UP: create_attempts("x")}),
        f"{LESSON_ID} (1).ipynb": create_notebook({WARM_UP: create_attempts("y")}),
    }
    summary, lesson, problems = summarise(lessons, files)
    assert (summary.student_count, list(problems)) == (3, ["copy.ipynb"])
    assert lesson.completion == {"Some right": 1, "None right": 2}


def test_a_notebook_with_work_of_version_1_is_known_by_its_title(lessons):
    notebook = json.loads((TEST_DATA / "work-1.json").read_bytes())
    title = lessons["02_cross_entropy"].outline.title
    notebook["cells"].insert(0, {"cell_type": "markdown", "source": [f"# {title}"]})
    uploads = [Upload((name,), json.dumps(notebook).encode()) for name in ("ann", "bob")]
    work = read_class_work(uploads, "learning-slowdown", lessons)
    assert [list(student) for student in work.students] == [["02_cross_entropy"]] * 2


@pytest.mark.parametrize(
    "content, kind",
    [
        (SAMPLE[:200], "damaged"),
        (create_export("", {}), "damaged"),
        (create_export("a", {WARM_UP: None}), "damaged"),
        (create_export("a", {WARM_UP: create_attempts(["x"])}), "damaged"),
        (create_export("a", {PREDICTION: create_vote("0", "x")}), "damaged"),
        ({"cells": [1], "metadata": {}}, "damaged"),
        (create_export("a", {}) | {"version": 2}, "newer version"),
        (create_export("a", None, version=3), "newer version"),
        (create_export("a", {}) | {"course_id": "other"}, "foreign"),
        (create_notebook({}, "other"), "foreign"),
        (create_notebook({WARM_UP: create_attempts("")}, course_id="other"), "foreign"),
        ([1, 2], "foreign"),
        (create_notebook({}), "empty"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_named_and_stops_nothing(lessons, content, kind):
    summary, _, problems = summarise(lessons, {"bad.json": content, "good.json": SAMPLE})
    assert summary.student_count == 1
    assert problems["bad.json"].startswith(f"{kind}: ")


def test_students_text_stays_text(tmp_path, capsys):
    text = "<script>$\\x$ $y$ 王\0\ud800"
    files = {"a.json": create_export("a", {WARM_UP: create_attempts(text)}), "<i>.json": b"{"}
    files["b.json"] = create_export("b", {}) | {"course_id": "<script>"}
    (tmp_path / "class.zip").write_bytes(create_zip(files))
    for _ in range(2):  # a report replaces an earlier one
        command.write_report(tmp_path / "class.zip", NOTEBOOKS, tmp_path / "report.html")
    assert "<i>.json: damaged" in capsys.readouterr().out
    html = (tmp_path / "report.html").read_text("utf-8")
    assert "<script" not in html and "&lt;i&gt;.json" in html
    svg = base64.b64decode(re.findall(r"svg\+xml;base64,([^\"]+)", html)[-1])
    assert "<script>$\\x$ $y$ 王" in " ".join(" ".join(ElementTree.XML(svg).itertext()).split())


def test_no_work_or_another_file_as_the_output_is_refused(tmp_path):
    with pytest.raises(SystemExit, match="holds no work"):
        command.main("report", [str(tmp_path), f"--output={tmp_path}/report.html"])
    (tmp_path / "work.json").write_bytes(SAMPLE)
    with pytest.raises(SystemExit, match="is not a report"):
        command.main("report", [str(tmp_path), f"--output={tmp_path}/work.json"])
    assert (tmp_path / "work.json").read_bytes() == SAMPLE
