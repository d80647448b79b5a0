"""Create and update a directory of copies of the lessons, by the cell merge."""

import json
import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from .. import course
from ..course import COURSE_FILE_NAME, Course, list_notebook_stems, read_course
from ..edition import collect_files, read_outlines
from ..notebook_io import parse_notebook, read_notebook, serialise_notebook
from ..outline import read_outline
from ..solutions import remove_solutions
from ..work import hash_content
from .manifest import MANIFEST_NAME, ManifestEntry, read_manifest
from .merge import describe_merge, index_cells, merge_notebooks
from .selection import ReceivedCourse, select_course
from .snapshots import Snapshot, create_snapshot, hash_user_content, infer_base


@dataclass(frozen=True)
class FileChange:
    name: str
    action: Literal["created", "replaced", "merged", "renamed", "removed", "skipped"]
    conflict_count: int = 0

    def describe(self) -> str:
        return {
            "created": f"Created {self.name}.",
            "replaced": f"Updated {self.name}, which you had not changed.",
            "merged": describe_merge(self.name, self.conflict_count),
            "renamed": f"Renamed your copy of a lesson to {self.name}, as the course has.",
            "removed": f"Removed {self.name}, which the course has dropped. It held no work.",
            "skipped": f"Kept your {self.name}, which cannot be merged with the course's version. "
            "To get that version, rename yours and run this command again.",
        }[self.action]


def copy_lessons(
    directory: Path, include_solutions: bool = True, course_path: Path | None = None
) -> list[FileChange]:
    manifest = read_manifest(directory)
    original_manifest = json.dumps(manifest)
    is_handout = not include_solutions
    source = (
        read_course(course_path) if course_path else select_course(directory, manifest, is_handout)
    )
    is_received = isinstance(source, ReceivedCourse)
    if not is_received and source.directory == directory.resolve():
        raise ValueError("that is the course's own directory. Name another.")
    if is_handout:
        reject_existing_solutions(directory)
        manifest["solutions"] = False  # persists, so that an update adds no solutions
    if not manifest["solutions"]:
        source = replace(source, include_solutions=False)

    contents = collect_files(source, is_strict=not is_received)
    changes = [] if is_received else list(follow_renames(directory, source, manifest["files"]))
    for name, content in contents.items():
        is_own = not source.find_file(name).is_relative_to(course.LESSONS_DIRECTORY)
        entry = manifest["files"].setdefault(name, {"given": [], "latest": None})
        if is_received and (is_own or name == COURSE_FILE_NAME):
            entry["is_own"] = True
            continue
        entry.pop("is_own", None)
        if is_own or (name == COURSE_FILE_NAME and not source.include_solutions):
            entry["is_own"] = True
        change = update_file(directory, name, content, entry)
        if change:
            changes.append(change)
        if not change or change.action != "skipped":
            entry["given"] = sorted({*entry["given"], hash_user_content(content)})
            entry["latest"] = hash_content(content)
            if name.endswith(".ipynb"):
                entry["base"] = create_snapshot(parse_notebook(content, name))
    changes += remove_dropped_lessons(directory, source, manifest["files"])
    if json.dumps(manifest) != original_manifest:
        write_atomically(directory / MANIFEST_NAME, json.dumps(manifest, indent=1).encode())
    return changes


def list_unlisted_copies(
    directory: Path, source: Course, entries: dict[str, ManifestEntry]
) -> list[Path]:
    """Return the lessons that `directory` has received, and that the course no longer lists."""
    stems = [stem for stem in list_notebook_stems(directory) if stem not in source.lessons]
    return [directory / f"{stem}.ipynb" for stem in stems if f"{stem}.ipynb" in entries]


def follow_renames(
    directory: Path, source: Course, entries: dict[str, ManifestEntry]
) -> Iterator[FileChange]:
    """Rename the reader's copy of each lesson that has kept its id under a new file name."""
    paths = list_unlisted_copies(directory, source, entries)
    if not paths:
        return
    new_names = {outline.id: f"{outline.file_stem}.ipynb" for outline in read_outlines(source)}
    for path in paths:
        with suppress(ValueError):  # a damaged copy stays as it is
            name = new_names.get(read_outline(path).id)
            if name and not os.path.lexists(directory / name):
                path.rename(directory / name)
                entries[name] = entries.pop(path.name)
                yield FileChange(name, "renamed")


def remove_dropped_lessons(
    directory: Path, source: Course, entries: dict[str, ManifestEntry]
) -> Iterator[FileChange]:
    """Remove the copies of lessons that the course no longer lists, unless they hold work."""
    for path in list_unlisted_copies(directory, source, entries):
        if path.is_symlink():
            continue
        if hash_user_content(path.read_bytes()) in entries[path.name]["given"]:
            path.unlink()
            yield FileChange(path.name, "removed")


def copy_data() -> None:
    """Copy `data/` and the lessons' modules into the working directory, for a lone lesson."""
    contents = collect_files(read_course(course.LESSONS_DIRECTORY), is_strict=False)
    for name, content in contents.items():
        if (name.startswith("data/") or name.endswith(".py")) and not os.path.lexists(name):
            write_atomically(Path(name), content)


def update_file(
    directory: Path, name: str, content: bytes, entry: ManifestEntry
) -> FileChange | None:
    """Bring the course's `content` into the reader's file, unless it has that version already."""
    path = directory / name
    if not os.path.lexists(path):
        write_atomically(path, content)
        return FileChange(name, "created")
    is_corrected = entry["latest"] != hash_content(content)
    if path.is_file() and not path.is_symlink():
        local_content = path.read_bytes()
        local_hash, course_hash = hash_user_content(local_content), hash_user_content(content)
        if local_hash in [*entry["given"], course_hash]:  # the file holds no work
            if local_content == content or (local_hash == course_hash and not is_corrected):
                return None
            write_atomically(path, content)
            return FileChange(name, "replaced")
        # With a version 1 manifest, a file that holds work may be older than `latest`.
        if path.suffix == ".ipynb" and (is_corrected or "base" not in entry):
            try:
                return merge_file(path, name, content, entry.get("base"))
            except (AttributeError, KeyError, TypeError, ValueError):  # an invalid notebook
                return FileChange(name, "skipped")
    return FileChange(name, "skipped") if is_corrected else None


def merge_file(path: Path, name: str, content: bytes, base: Snapshot | None) -> FileChange | None:
    local, upstream = read_notebook(path), parse_notebook(content, name)
    upstream_snapshot = create_snapshot(upstream)
    if base is None:
        released = json.loads(Path(__file__).with_name("released-snapshots.json").read_bytes())
        base = infer_base(local, [*released.get(name, []), upstream_snapshot])
    if base["cells"].keys().isdisjoint(index_cells(local.cells, base)):
        return FileChange(name, "skipped")  # an unrelated notebook of the same name
    if json.dumps(base) == json.dumps(upstream_snapshot):  # as text, so that order counts
        return None
    conflict_count = merge_notebooks(base, local, upstream)
    write_atomically(path, serialise_notebook(local))
    return FileChange(name, "merged", conflict_count)


def write_atomically(path: Path, content: bytes) -> None:
    # A truncated file would be taken for a reader's edit, and never be replaced.
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary_path = path.with_name(f".{path.name}.partial")
    temporary_path.write_bytes(content)
    temporary_path.replace(path)


def has_solutions(path: Path) -> bool:
    notebook = read_notebook(path)
    sources = [cell.source for cell in notebook.cells]
    remove_solutions(notebook)
    return sources != [cell.source for cell in notebook.cells]


def reject_existing_solutions(directory: Path) -> None:
    if names := [
        path.name for path in sorted(directory.glob("[!.]*.ipynb")) if has_solutions(path)
    ]:
        raise ValueError(f"these files exist and have solutions: {names}. Use a new directory.")
