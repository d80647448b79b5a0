"""`learning-slowdown grade`."""

import argparse
import dataclasses
import math
import sys
from contextlib import suppress
from pathlib import Path

from nbgrader.preprocessors import Execute

from ..course import Course, add_course_argument, find_course, parse_path, resolve_name
from ..uploads import read_uploads
from .grader import Grader
from .output import FEEDBACK_DIRECTORY_NAME, GRADES_FILE_NAME
from .release import list_assignments, read_assignment, read_config
from .spreadsheet import ALTERED_ID_PATTERN
from .students import Student, group_submissions, sum_marks
from .submissions import Assignment, identify_notebook, infer_assignment, parse_submission

# These hold notebooks and pages that no student handed in.
NBGRADER_DIRECTORY_NAMES = ("source", "release", "autograded", "feedback")


def parse_timeout(text: str) -> float:
    with suppress(ValueError):
        if float(text) > 0:
            return float(text)
    raise argparse.ArgumentTypeError(f"must be a number of seconds > 0, got {text!r}")


def parse_arguments(program: str, arguments: list[str]) -> argparse.Namespace:
    description = (
        "Mark homework, and write grades.csv and a page of feedback for each student. "
        "This runs the students' code with your permissions."
    )
    parser = argparse.ArgumentParser(prog=program, description=description)
    parser.add_argument("submissions", type=parse_path, help="a directory or a zip")
    add_course_argument(parser)
    parser.add_argument(
        "--assignment", metavar="NAME", help="default: the one that the files answer"
    )
    parser.add_argument(
        "--output",
        type=parse_path,
        default="grades",
        metavar="DIRECTORY",
        help="default: %(default)s",
    )
    parser.add_argument(
        "--timeout",
        type=parse_timeout,
        metavar="SECONDS",
        help="for one cell. Default: Execute.timeout in nbgrader_config.py",
    )
    return parser.parse_args(arguments)


def find_homework_course(path: Path | None) -> Course:
    course = find_course(path)
    if not path and course.is_bundled and Path("homework/source").is_dir():
        # The lecturer's own questions, for the package's lessons.
        return dataclasses.replace(course, directory=Path("notebooks").resolve())
    return course


def print_summary(students: list[Student], ignored_names: list[str], grader: Grader) -> None:
    for student in students:
        for problem in student.problems:
            print(f"{student.id or student.file_names[0]}: {problem}")
    for name in ignored_names:
        print(f"{name}: ignored: not a notebook")
    totals = [sum_marks([each.marks.get(key) for key in grader.questions]) for each in students]
    print(
        f"Students: {len(students)}. With a problem: {sum(bool(s.problems) for s in students)}. "
        f"With marks left for you to enter: {totals.count(None)}."
    )
    if altered := [each.id for each in students if ALTERED_ID_PATTERN.fullmatch(each.id)]:
        print(f"A spreadsheet would alter ids such as {altered[0]}. Import student_id as text.")


def grade_submissions(options: argparse.Namespace) -> None:
    course = find_homework_course(options.course)
    source_directory, names = course.homework_directory / "source", list_assignments(course)
    if not names:
        raise ValueError(
            f"{source_directory} holds no assignment. Give --course, or start an edition with "
            "`learning-slowdown init`."
        )
    name = options.assignment and resolve_name(options.assignment, names, "unknown assignment")
    assignments: dict[str, Assignment] = {}
    for each in sorted(names, key=lambda each: each != name):
        with suppress(ValueError):  # a draft of another assignment must not stop this one
            assignments[each] = read_assignment(course, each)

    output_directory = options.output
    excluded = [course.homework_directory / each for each in NBGRADER_DIRECTORY_NAMES]
    excluded += [output_directory / GRADES_FILE_NAME, output_directory / FEEDBACK_DIRECTORY_NAME]
    uploads = read_uploads(options.submissions, [output_directory, *excluded])
    submissions = [parse_submission(upload) for upload in uploads]
    if not any(submission.is_notebook for submission in submissions):
        raise ValueError(f"{options.submissions} holds no notebook.")
    for submission in submissions:
        identify_notebook(submission, assignments)
    name = name or infer_assignment(submissions, names)
    assignment = assignments.get(name) or read_assignment(course, name)  # which raises its error
    students, ignored_names = group_submissions(submissions, name, assignment.keys())

    config = read_config(course)
    timeout_s = options.timeout or config.Execute.get("timeout", Execute.timeout.default_value)
    grader = Grader(name, assignment, config, timeout_s if (timeout_s or 0) > 0 else math.inf)
    print(f"Marking with {source_directory / name}", flush=True)
    grader.grade_students(students, output_directory)
    print_summary(students, ignored_names, grader)
    print(f"Wrote {output_directory / GRADES_FILE_NAME}, and the feedback beside it.")


def main(program: str, arguments: list[str]) -> None:
    options = parse_arguments(program, arguments)
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        grade_submissions(options)
    except (OSError, ValueError) as error:
        sys.exit(f"Cannot grade: {error}")
    except KeyboardInterrupt:
        sys.exit("\nGrading was interrupted. No earlier result was changed.")
