"""Give each question of an executed notebook its mark, by nbgrader's rules."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import nbformat
from nbformat import NotebookNode
from nbgrader.preprocessors import IgnorePattern
from nbgrader.utils import determine_grade, has_failed, is_grade, is_solution, is_task
from traitlets.config import Config

from .execution import NotebookExecutor
from .release import get_grade_id
from .restoration import Restoration
from .variables import find_assigned_names, find_read_names


@dataclass
class MarkedNotebook:
    cells: list[NotebookNode]  # with outputs
    marks: dict[str, float | None] = field(default_factory=dict)  # by grade_id
    problems: list[str] = field(default_factory=list)


def is_question(cell: NotebookNode) -> bool:
    return is_grade(cell) or is_task(cell)


def is_test(cell: NotebookNode) -> bool:
    return is_grade(cell) and cell.cell_type == "code" and not is_solution(cell)


def get_points(cell: NotebookNode) -> float:
    return float(cell.metadata.nbgrader.get("points", 0))


def find_affected_cells(
    cells: Sequence[NotebookNode], lost_names: Mapping[int, set[str]]
) -> set[int]:
    """Return the indices of the cells that may fail only because other code did not run.

    Those are the cells that read a lost variable, and the tests directly under a lost answer.
    """
    affected: set[int] = set()
    names: set[str] = set()
    is_answer_lost = False
    for index, cell in enumerate(cells if lost_names else []):
        if is_solution(cell):
            is_answer_lost = index in lost_names
        if cell.cell_type == "code":
            if names & find_read_names(cell.source):
                affected.add(index)
                names |= find_assigned_names(cell.source)
            else:
                names -= find_assigned_names(cell.source)
        if is_answer_lost:
            affected.add(index)
        names |= lost_names.get(index, set())
    return affected


def mark_notebook(
    restoration: Restoration, executor: NotebookExecutor, config: Config
) -> MarkedNotebook:
    cells = restoration.cells
    marked = MarkedNotebook(cells, problems=list(restoration.problems))
    results = executor.execute_cells(
        {index: cell.source for index, cell in enumerate(cells) if cell.cell_type == "code"}
    )
    output_filter = IgnorePattern(config=config)
    for index, result in sorted(results.items()):
        cell = cells[index]
        cell.outputs = [nbformat.from_dict(output) for output in result["outputs"]]
        cell.metadata.verdict = result["verdict"]
        if output_filter.enabled:
            output_filter.preprocess_cell(cell, {}, index)
        if result["stop_reason"]:
            name = get_grade_id(cell) or "an added cell"
            marked.problems.append(f"stopped: {name} {result['stop_reason']}")
            if not is_test(cell):
                restoration.record_lost_cell(index)

    affected = find_affected_cells(cells, restoration.lost_names)
    grade_ids: dict[str, list[str]] = defaultdict(list)  # by problem
    for index, cell in enumerate(cells):
        if not is_question(cell):
            continue
        mark, problem = None, ""
        try:
            mark = determine_grade(cell)[0] if is_grade(cell) else None
        except (KeyError, ValueError):
            problem = "invalid partial credit"
        if not is_test(cell):
            # nbgrader's checksum omits attachments, so it gives 0 if only an image was added.
            if mark is None or index in restoration.lost_names or cell.metadata.get("is_submitted"):
                mark, problem = None, "mark by hand"
        elif mark is not None and mark < get_points(cell):
            result = results[index]
            if result["verdict"] == "undecided":
                mark, problem = None, "undecided"
            elif result["stop_reason"] or index in affected:
                mark, problem = None, "not marked"
            elif result["diagnosis_id"] == "step-limit":
                problem = "no marks for an endless function"
            elif has_failed(cell) and all(each.output_type != "error" for each in cell.outputs):
                problem = "no marks for output on stderr"
        marked.marks[get_grade_id(cell)] = mark
        if problem:
            grade_ids[problem].append(get_grade_id(cell))
    marked.problems += [f"{problem}: {', '.join(ids)}" for problem, ids in grade_ids.items()]
    marked.problems = list(dict.fromkeys(marked.problems))
    return marked
