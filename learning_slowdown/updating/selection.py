"""Select the course that a directory of copies follows, when the command names none."""

from dataclasses import dataclass
from pathlib import Path

from .. import course
from ..course import COURSE_FILE_NAME, Course, find_course, read_course
from .manifest import Manifest, has_manifest
from .snapshots import hash_user_content


@dataclass(frozen=True)
class ReceivedCourse(Course):
    """The edition in a directory of copies. The package corrects only what came from it."""

    bundled_names: frozenset[str] = frozenset()

    def find_file(self, name: str) -> Path:
        path = course.LESSONS_DIRECTORY / name
        return path if name in self.bundled_names and path.is_file() else super().find_file(name)


def find_source_course(directory: Path) -> Course:
    """Return the course in the working directory if it can be copied from, or else the package's.

    It cannot be if it is `directory` itself, or a directory of copies, with a reader's answers.
    """
    found = find_course()
    if found.directory == directory.resolve() or has_manifest(found.directory):
        return read_course(course.LESSONS_DIRECTORY)
    return found


def has_own_course_file(directory: Path, manifest: Manifest, is_handout: bool) -> bool:
    """Whether course.toml was edited, or came from an edition and no new handout replaces it."""
    path = directory / COURSE_FILE_NAME
    if not path.is_file():
        return False
    entry = manifest["files"].get(COURSE_FILE_NAME, {"given": []})
    is_edited = hash_user_content(path.read_bytes()) not in entry["given"]
    return is_edited or (entry.get("is_own", False) and not is_handout)


def select_course(directory: Path, manifest: Manifest, is_handout: bool) -> Course:
    """Prefer an edition in the working directory, then the one received, and then the package."""
    source = find_source_course(directory)
    if not source.is_bundled or not has_own_course_file(directory, manifest, is_handout):
        return source
    entries = manifest["files"] if has_manifest(directory) else {}
    bundled_names = frozenset(name for name in entries if not entries[name].get("is_own"))
    received = read_course(directory / COURSE_FILE_NAME)
    return ReceivedCourse(**vars(received), bundled_names=bundled_names)
