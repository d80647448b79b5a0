"""Parse uploaded notebooks, and find the assignment that each one answers."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from nbformat import NotebookNode
from nbgrader.utils import is_grade, is_solution

from ..uploads import Parts, Upload, to_printable
from ..work import METADATA_KEY
from .release import AssignmentNotebook, get_grade_id

MAX_CELL_COUNT = 1_000
MAX_SOURCE_LENGTH = 1_000_000  # characters in all cells
MAX_ID_LENGTH = 200

type Assignment = Mapping[str, AssignmentNotebook]  # by file stem


@dataclass(frozen=True)
class SubmittedCell:
    cell_type: str
    source: str
    images: tuple[tuple[str, str], ...] = ()  # each attachment's media type and base64 data
    id: str = field(default="", compare=False)
    grade_id: str = field(default="", compare=False)
    checksum: str = field(default="", compare=False)  # nbgrader's, of the cell as it was released


@dataclass
class Submission:
    parts: Parts
    is_notebook: bool = True  # by its content or its name
    error: str = ""  # why it has no cells
    cells: tuple[SubmittedCell, ...] = ()
    declared_id: str = ""
    assignment: str = ""
    notebook: str = ""  # a file stem in the assignment

    @property
    def name(self) -> str:
        return "/".join(self.parts)


def get_text(value: Any, *keys: str) -> str:
    """Return the string, or joined list of strings, at `value[keys[0]][keys[1]]...`, or ""."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    lines = value if isinstance(value, list) else [value]
    text = "".join(lines) if all(isinstance(line, str) for line in lines) else ""
    return text.encode(errors="replace").decode()  # JSON can hold a lone surrogate


def get_images(cell: Mapping[str, Any]) -> tuple[tuple[str, str], ...]:
    attachments = cell.get("attachments")
    return tuple(
        (media_type, data)
        for bundle in (attachments.values() if isinstance(attachments, dict) else [])
        for media_type in ("image/png", "image/jpeg")
        if (data := get_text(bundle, media_type))
    )


def parse_cell(cell: Any, index: int) -> SubmittedCell:
    match cell:
        case {"cell_type": str(), "source": str() | list() as source} if all(
            isinstance(line, str) for line in source
        ):
            return SubmittedCell(
                cell_type=cell["cell_type"] if cell["cell_type"] == "code" else "markdown",
                source=get_text(source).replace("\r\n", "\n"),
                images=get_images(cell),
                id=get_text(cell, "id"),
                grade_id=get_text(cell, "metadata", "nbgrader", "grade_id"),
                checksum=get_text(cell, "metadata", "nbgrader", "checksum"),
            )
    raise ValueError(f"cell {index + 1} has no source text or no cell_type")


def parse_submission(upload: Upload) -> Submission:
    """Read only the cells' sources and ids, so that damage to anything else costs no marks."""
    submission = Submission(upload.parts, upload.is_named_as_notebook or bool(upload.error))
    try:
        content = upload.parse_json()
        if not isinstance(content, dict) or not isinstance(content.get("cells"), list):
            raise ValueError("it has no list of cells")
        submission.is_notebook = True
        student_id, submission.assignment, submission.notebook = (
            to_printable(get_text(content, "metadata", METADATA_KEY, key)[:MAX_ID_LENGTH])
            for key in ("student_id", "assignment", "notebook")
        )
        submission.declared_id = student_id
        if len(content["cells"]) > MAX_CELL_COUNT:
            raise ValueError(f"it has over {MAX_CELL_COUNT:,} cells")
        cells = tuple(parse_cell(cell, index) for index, cell in enumerate(content["cells"]))
        if sum(len(cell.source) for cell in cells) > MAX_SOURCE_LENGTH:
            raise ValueError(f"its cells have over {MAX_SOURCE_LENGTH:,} characters")
        submission.cells = cells
    except ValueError as error:
        submission.error = to_printable(str(error))
        submission.is_notebook |= b'"cell_type"' in upload.content[:1_000]
    return submission


def compute_similarity(submission: Submission, released: NotebookNode) -> float:
    """Return 0 if the submission is not a copy of `released`, and up to 2 for an unchanged one.

    Assignments that were copied from one template share ids, so the cells' text counts too.
    """
    ids = {name for cell in submission.cells for name in (cell.id, cell.grade_id) if name}
    sources = {cell.source.strip() for cell in submission.cells}
    same_id = [cell for cell in released.cells if {cell.get("id"), get_grade_id(cell)} & ids]
    same_source = [cell for cell in released.cells if cell.source.strip() in sources]
    fixed_cell_count = sum(not is_solution(cell) for cell in released.cells)
    has_question = any(is_solution(cell) or is_grade(cell) for cell in same_id)
    if not has_question and len(same_source) <= fixed_cell_count / 2:
        return 0
    return (len(same_id) + len(same_source)) / len(released.cells)


def identify_notebook(submission: Submission, assignments: Mapping[str, Assignment]) -> None:
    """Set `assignment` and `notebook`, unless they are declared. The first wins a tie."""
    if submission.notebook in assignments.get(submission.assignment, {}):
        return
    similarities = {
        (name, stem): compute_similarity(submission, notebook.released)
        for name, notebooks in assignments.items()
        for stem, notebook in notebooks.items()
        if submission.assignment in ("", name)
    }
    submission.notebook = ""
    if any(similarities.values()):
        submission.assignment, submission.notebook = max(similarities, key=similarities.__getitem__)


def infer_assignment(submissions: Iterable[Submission], names: list[str]) -> str:
    """Return the only assignment, or the one that more than half of the recognised files answer."""
    if len(names) == 1:
        return names[0]
    counts = Counter(each.assignment for each in submissions if each.assignment in names)
    for name, count in counts.items():
        if count > counts.total() / 2:
            return name
    choices = ", ".join(f"{name} ({counts[name]} files)" for name in names)
    raise ValueError(f"the files do not identify one assignment. Give --assignment: {choices}.")
