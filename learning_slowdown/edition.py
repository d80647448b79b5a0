"""A course's files as readers receive them: in a handout, on the site and on the projector."""

import copy
import json
import re
from collections.abc import Callable
from pathlib import Path

from nbformat import NotebookNode

from . import course as courses
from .course import COURSE_FILE_NAME, Course, list_notebook_stems
from .navigation import list_link_paths, resolve_omitted_references, update_navigation
from .notebook_io import parse_notebook, serialise_notebook
from .outline import Outline, create_outline, read_outline
from .references import find_notebook_files, find_used_files
from .solutions import remove_solution_elements, remove_solutions, validate_exercises_unanswered
from .work import METADATA_KEY, remove_work

GLOSSARY_NAME = "glossary.md"


def read_outlines(course: Course) -> list[Outline]:
    outlines = [read_outline(course.find_lesson(name)) for name in course.lessons]
    validate_lesson_ids(outlines)
    return outlines


def validate_lesson_ids(outlines: list[Outline]) -> None:
    stems_by_id: dict[str, str] = {}
    for outline in outlines:
        first_stem = stems_by_id.setdefault(outline.id, outline.file_stem)
        if first_stem != outline.file_stem:
            raise ValueError(
                f"{first_stem} and {outline.file_stem} have the same lesson_id, {outline.id!r}, so "
                "they would share a reader's work. Run the `refresh` command on the copy."
            )


def create_reference_resolver(course: Course) -> Callable[[str], str]:
    """Return `resolve_omitted_references`, for Markdown beside the course's lessons."""
    unlisted_stems = set(list_notebook_stems(course.directory)).difference(course.lessons)
    paths = {f"notebooks/{stem}.ipynb" for stem in unlisted_stems}
    return lambda markdown: resolve_omitted_references(markdown, "notebooks", course.lessons, paths)


def write_course_title(notebook: NotebookNode, title: str) -> None:
    """The opening lesson's heading is the course's title."""
    heading = "# " + re.sub(r"[][\\`*_<>&$#]", r"\\\g<0>", " ".join(title.split()))
    for cell in notebook.cells[:1]:
        cell.source = re.sub(rf"(?m)\A# {Course.title}$", lambda _: heading, cell.source)


def format_course_file(course: Course) -> bytes:
    """Its author's comments and `homework` are left out. These JSON values are valid TOML."""
    lines = ["# This file drives the site, the handout, the projector and `update`."]
    for key in ["id", "title", "repository_url", "lessons", "include_solutions"]:
        lines.append(f"{key} = {json.dumps(getattr(course, key), ensure_ascii=False, indent=4)}")
    return "\n".join([*lines, ""]).encode()


def list_data_paths(course: Course) -> list[str]:
    return [
        path.relative_to(directory).as_posix()
        for directory in {course.directory, courses.LESSONS_DIRECTORY}
        for path in directory.glob("data/**/*")
    ]


def validate_links(notebook: NotebookNode, path: Path, course: Course) -> None:
    prose = "\n\n".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")
    for link in list_link_paths(prose):
        if not link.startswith(("../", "/")) and not course.find_file(link).exists():
            raise ValueError(f"{path} links to {link}, which does not exist.")


def collect_files(course: Course, is_strict: bool = True) -> dict[str, bytes]:
    """Return each file's content, by its path in the readers' directory.

    If `is_strict`, a link to a missing file is an error, and so is an answer that is left in an
    exercise of a course without solutions.
    """
    paths = {name: course.find_lesson(name) for name in course.lessons}
    contents = {path.name: path.read_bytes() for path in paths.values()}
    originals = {name: parse_notebook(contents[path.name], path) for name, path in paths.items()}
    outlines = [create_outline(original, name) for name, original in originals.items()]
    validate_lesson_ids(outlines)
    resolve_references = create_reference_resolver(course)
    used_files = find_used_files([GLOSSARY_NAME, *list_data_paths(course)], course.find_file)
    for name, path in paths.items():
        notebook = copy.deepcopy(originals[name])
        remove_work(notebook)
        if not course.include_solutions:
            remove_solutions(notebook)
            if is_strict:
                validate_exercises_unanswered(notebook, str(path))
        if METADATA_KEY in notebook.metadata:
            notebook.metadata[METADATA_KEY]["course_id"] = course.id
        update_navigation(notebook, name, outlines)
        write_course_title(notebook, course.title)
        for cell in notebook.cells:
            if cell.cell_type == "markdown":
                cell.source = resolve_references(cell.source)
        if is_strict:
            validate_links(notebook, path, course)
        used_files |= find_notebook_files(notebook, course.find_file)
        if notebook != originals[name]:
            contents[path.name] = serialise_notebook(notebook)

    for name, path in used_files.items():
        contents[name] = path.read_bytes()
        if path.suffix == ".md":
            markdown = contents[name].decode("utf-8-sig")
            markdown = markdown if course.include_solutions else remove_solution_elements(markdown)
            contents[name] = resolve_references(markdown).encode()
    contents[COURSE_FILE_NAME] = format_course_file(course)
    return contents


def describe_publication(course: Course) -> str:
    """Say which course is used, and which of its files no reader gets."""
    if course.is_bundled:
        return f"The course is {course.title}, with {len(course.lessons)} lessons."
    names = (path.relative_to(course.directory).as_posix() for path in course.directory.rglob("*"))
    private_names = ", ".join(
        name
        for name in sorted(set(names) - collect_files(course, is_strict=False).keys())
        if (course.directory / name).is_file() and not re.search(r"(^|/)(\.|__pycache__)", name)
    )
    description = f"The course is in {course.directory}."
    if private_names:
        description += f" Not published, since no listed lesson uses them: {private_names}."
    return description


def write_files(directory: Path, contents: dict[str, bytes]) -> None:
    for name, content in contents.items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_bytes(content)
