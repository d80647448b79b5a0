"""Rebuild a submission from the lecturer's cells, with the student's answers and added cells.

nbgrader's OverwriteCells repairs a submission in place, and trusts its metadata: it fails on a
duplicated cell, and skips a test whose metadata is gone. Here no submitted metadata is kept.
"""

import copy
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

import nbformat
from nbformat import NotebookNode
from nbgrader.utils import is_grade, is_locked, is_solution

from .release import AssignmentNotebook, get_grade_id
from .submissions import SubmittedCell, get_images
from .variables import find_assigned_names, find_imported_modules


@dataclass
class Restoration:
    cells: list[NotebookNode] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    # By index in `cells`: where code of the student's is absent, the variables that it assigns.
    lost_names: dict[int, set[str]] = field(default_factory=dict)
    solutions: dict[int, str] = field(default_factory=dict)  # the lecturer's, by the same index

    def record_lost_cell(self, index: int) -> None:
        """Record that a cell's code, and any answer that it should hold, did not run."""
        for source in (self.cells[index].source, self.solutions.get(index, "")):
            self.lost_names.setdefault(index, set()).update(find_assigned_names(source))


@dataclass
class CellMatches:
    """The submitted cells, by the index of a released cell."""

    originals: dict[int, SubmittedCell] = field(default_factory=dict)
    # Those that the student added after that cell. The index -1 is the top of the notebook.
    additions: dict[int, list[SubmittedCell]] = field(default_factory=lambda: defaultdict(list))
    duplicated: set[int] = field(default_factory=set)


def has_same_source(cell: SubmittedCell, released_cell: NotebookNode) -> bool:
    """An image that `released_cell` lacks is a change to an answer cell."""
    return cell.source.strip() == released_cell.source.strip() and not (
        is_solution(released_cell) and set(cell.images) - set(get_images(released_cell))
    )


def is_earlier_version(cell: SubmittedCell, released_cell: NotebookNode) -> bool:
    """Whether the lecturer has changed the cell since the student received it."""
    return cell.checksum not in ("", released_cell.metadata.get("nbgrader", {}).get("checksum"))


def find_copies(
    cells: Sequence[SubmittedCell], released: Sequence[NotebookNode]
) -> dict[int, list[int]]:
    """Map each released cell's index to those of its copies: by grade_id, or id, or source."""
    by_grade_id = {get_grade_id(cell): i for i, cell in enumerate(released) if get_grade_id(cell)}
    by_id = {cell.id: index for index, cell in enumerate(released) if "id" in cell}
    copies, unmatched = defaultdict(list), []
    for position, cell in enumerate(cells):
        index = by_grade_id.get(cell.grade_id, by_id.get(cell.id))
        if index is None:
            unmatched.append(position)
        else:
            copies[index].append(position)
    for position in unmatched:
        for index, released_cell in enumerate(released):
            if index not in copies and has_same_source(cells[position], released_cell):
                copies[index].append(position)
                break
    return dict(copies)


def is_replacement(cell: SubmittedCell, source_cell: NotebookNode) -> bool:
    """Whether a cell with no known id, where an answer cell is missing, holds that answer."""
    if not is_solution(source_cell) or cell.cell_type != source_cell.cell_type:
        return False
    return cell.cell_type != "code" or bool(
        find_assigned_names(cell.source) & find_assigned_names(source_cell.source)
    )


def match_cells(cells: Sequence[SubmittedCell], notebook: AssignmentNotebook) -> CellMatches:
    released, matches = notebook.released.cells, CellMatches()
    indices: dict[int, int] = {}  # by position in `cells`
    redundant_positions = set()
    for index, positions in find_copies(cells, released).items():
        unchanged = [p for p in positions if has_same_source(cells[p], released[index])]
        changed = [p for p in positions if p not in unchanged]
        preferred = (
            (changed or unchanged) if is_solution(released[index]) else (unchanged or changed)
        )
        same_id = [p for p in preferred if cells[p].id == released[index].get("id")]
        indices[(same_id or preferred)[0]] = index
        redundant_positions.update(unchanged)  # a second `answer = ...` would erase the answer
        if len(positions) > 1:
            matches.duplicated.add(index)

    matched_indices, previous_index = set(indices.values()), -1
    for position, cell in enumerate(cells):
        if position not in indices:
            if position in redundant_positions or not cell.source.strip():
                continue
            index = previous_index + 1
            while index < len(released) and index not in matched_indices:
                if is_replacement(cell, notebook.source.cells[index]):
                    indices[position] = index
                    matched_indices.add(index)
                    break
                index += 1
        if position in indices:
            previous_index = indices[position]
            matches.originals[previous_index] = cell
        else:
            matches.additions[previous_index].append(cell)
    return matches


def list_edits(matches: CellMatches, released: Sequence[NotebookNode]) -> list[str]:
    grade_ids: dict[str, list[str]] = defaultdict(list)
    earlier_ids = []
    for index, released_cell in enumerate(released):
        if not (is_solution(released_cell) or is_locked(released_cell)):
            continue
        grade_id, cell = get_grade_id(released_cell), matches.originals.get(index)
        if cell is None:
            grade_ids["deleted"].append(grade_id)
            continue
        if index in matches.duplicated:
            grade_ids["duplicated"].append(grade_id)
        if is_earlier_version(cell, released_cell):
            earlier_ids.append(grade_id)
        elif is_locked(released_cell) and not has_same_source(cell, released_cell):
            grade_ids["changed the locked cell"].append(grade_id)
        if (cell.cell_type == "code") != (released_cell.cell_type == "code"):
            grade_ids["changed the type of"].append(grade_id)
        if cell.grade_id != grade_id:
            grade_ids["removed the metadata of"].append(grade_id)
    edits = [
        f"edited: {edit} {', '.join(ids) if len(ids) <= 4 else f'{len(ids)} cells'}"
        for edit, ids in grade_ids.items()
    ]
    if earlier_ids:
        edits.append(f"earlier version: you have since changed {', '.join(earlier_ids)}")
    if list(matches.originals) != sorted(matches.originals):
        edits.append("edited: reordered the cells")
    return edits


def create_added_cell(cell: SubmittedCell) -> NotebookNode:
    metadata = {"is_submitted": True, "images": cell.images}
    return nbformat.from_dict(
        {"cell_type": cell.cell_type, "source": cell.source, "metadata": metadata}
    )


def is_answered_elsewhere(index: int, matches: CellMatches, notebook: AssignmentNotebook) -> bool:
    """Whether an untouched answer cell's answer seems to be in a cell that its test cannot see."""
    cells = notebook.released.cells
    if is_grade(cells[index]):  # graded manually
        return bool(matches.additions[index - 1] or matches.additions[index])
    later_cells = [cell for i in range(index + 1, len(cells)) for cell in matches.additions[i]]
    later_cells += [
        cell
        for i, cell in matches.originals.items()
        if is_locked(cells[i]) and not has_same_source(cell, cells[i])
    ]
    return any(is_replacement(cell, notebook.source.cells[index]) for cell in later_cells)


def record_replaced_modules(restoration: Restoration) -> None:
    """After `sp = 3`, every later answer and test that uses `sp` fails, whatever its merit."""
    modules: dict[str, str] = {}
    for index, cell in enumerate(restoration.cells):
        if cell.cell_type != "code":
            continue
        imports = find_imported_modules(cell.source)
        if not cell.metadata.get("is_submitted"):
            modules |= imports
            continue
        assigned_names = find_assigned_names(cell.source) & modules.keys()
        if names := {name for name in assigned_names if imports.get(name) != modules[name]}:
            restoration.problems.append(f"edited: replaced the module {', '.join(sorted(names))}")
            restoration.lost_names.setdefault(index, set()).update(names)


def restore_notebook(cells: Sequence[SubmittedCell], notebook: AssignmentNotebook) -> Restoration:
    """A cell whose text is the student's has `metadata.is_submitted` and `metadata.images`."""
    released = notebook.released.cells
    matches = match_cells(cells, notebook)
    restoration = Restoration(problems=list_edits(matches, released))
    restoration.cells += map(create_added_cell, matches.additions[-1])
    has_answer = any(matches.additions.values())
    for index, master_cell in enumerate(notebook.master.cells):
        cell, submitted = copy.deepcopy(master_cell), matches.originals.get(index)
        is_changed = submitted is not None and not has_same_source(submitted, released[index])
        restored_index = len(restoration.cells)
        restoration.cells += [cell, *map(create_added_cell, matches.additions[index])]
        if is_solution(cell):
            restoration.solutions[restored_index] = notebook.source.cells[index].source
        if submitted and is_changed and is_locked(cell):
            lost_names = find_assigned_names(submitted.source) - find_assigned_names(cell.source)
            restoration.lost_names[restored_index] = lost_names
        elif submitted and is_changed:
            has_answer = True
            cell.source = submitted.source
            cell.metadata.update(is_submitted=True, images=submitted.images)
            if is_earlier_version(submitted, released[index]):  # its variable may have been renamed
                restoration.record_lost_cell(restored_index)
        elif is_solution(cell) and submitted is None:
            cell.source = ""
            restoration.record_lost_cell(restored_index)
        elif is_solution(cell) and is_answered_elsewhere(index, matches, notebook):
            restoration.problems.append(f"edited: {get_grade_id(cell)} is answered in another cell")
            restoration.record_lost_cell(restored_index)
    record_replaced_modules(restoration)
    if not has_answer and not restoration.problems and any(map(is_solution, released)):
        restoration.problems.append("blank: no answer cell was changed")
    return restoration
