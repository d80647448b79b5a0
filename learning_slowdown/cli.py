"""The command line of `learning-slowdown`, `python -m nnlib` and `python start.py COMMAND`."""

import argparse
import os
import sys
from itertools import takewhile
from pathlib import Path
from urllib.parse import quote

from . import course
from .course import add_course_argument
from .edition import describe_publication
from .extras import require_extra
from .updating import copies
from .updating.manifest import has_manifest

DEFAULT_DIRECTORY = "slowdown-lessons"
COMMAND_HELP = """\
commands, each with its own --help:
  init      start an edition of your own
  update    merge the course's corrections into your lessons
  handout   copy the lessons without their solutions
  refresh   execute lessons and save their outputs
  present   show a lesson on a projector
  site      build the static site
  grade     mark a directory or a zip of homework
  report    chart a class's exported work

For a directory that has the name of a command, write ./NAME."""


def copy_and_report(options: argparse.Namespace, include_solutions: bool = True) -> None:
    directory = options.directory
    try:
        changes = copies.copy_lessons(directory, include_solutions, options.course)
    except (OSError, ValueError) as error:
        sys.exit(f"Cannot copy the lessons into {directory}: {error}")
    new_file_count = sum(change.action == "created" for change in changes)
    print(f"The lessons are in {directory}. New files: {new_file_count}.", flush=True)
    for change in changes:
        if change.action != "created":
            print(change.describe(), flush=True)


def parse_directory(text: str) -> Path:
    return course.parse_path(text).resolve()


def add_directory_argument(parser: argparse.ArgumentParser, default: str) -> None:
    parser.add_argument(
        "directory", nargs="?", type=parse_directory, default=default, help="default: %(default)s"
    )


def open_lessons(program: str, arguments: list[str]) -> None:
    parser = argparse.ArgumentParser(
        prog=program,
        usage="%(prog)s [directory] [--course PATH] [--no-solutions]\n"
        "       [--copy-only | JupyterLab options]\n"
        "       %(prog)s COMMAND [options]",
        description="Copy the lessons into a directory and open them in JupyterLab.\n"
        "Corrections are merged into your copies, and your work is kept.",
        epilog=COMMAND_HELP,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add_directory_argument(parser, DEFAULT_DIRECTORY)
    add_course_argument(parser)
    parser.add_argument("--copy-only", action="store_true", help="do not open JupyterLab")
    parser.add_argument("--no-solutions", action="store_true", help="keep only the hints")
    # JupyterLab gets everything from the first unknown option on. Otherwise the value in
    # `--port 9000` would be parsed as the directory.
    flags = ["-h", "--help", "--copy-only", "--no-solutions", "--course"]
    own_arguments = list(
        takewhile(lambda arg: arg.partition("=")[0] in flags or not arg.startswith("-"), arguments)
    )
    options = parser.parse_args(own_arguments)
    copy_and_report(options, include_solutions=not options.no_solutions)
    if options.copy_only:
        return

    from jupyterlab.labapp import LabApp

    from .kernels import SERVER_ENCRYPTION_OPTION

    os.chdir(options.directory)
    defaults = [
        f"--LabApp.default_url=/lab/tree/{quote(course.find_course().lessons[0])}.ipynb",
        "--ServerApp.jpserver_extensions=nbgitpuller=False",  # it would pull any URL
        SERVER_ENCRYPTION_OPTION,
    ]
    LabApp.launch_instance([*defaults, *arguments[len(own_arguments) :]])


def run_handout(program: str, arguments: list[str]) -> None:
    description = "Copy the lessons for a class, without their solutions or your own saved work."
    parser = argparse.ArgumentParser(prog=program, description=description)
    add_directory_argument(parser, DEFAULT_DIRECTORY)
    add_course_argument(parser)
    options = parser.parse_args(arguments)
    copy_and_report(options, include_solutions=False)
    print(describe_publication(course.find_course(options.course)))


def run_update(program: str, arguments: list[str]) -> None:
    description = (
        "Merge the course's corrections into your lessons, and keep your work. A git clone is "
        "updated from its origin, and a directory of copies from the installed package or from"
        " --course."
    )
    parser = argparse.ArgumentParser(prog=program, description=description)
    default = course.PACKAGE_DIRECTORY.parent if course.IS_CHECKOUT else "."
    add_directory_argument(parser, str(default))
    add_course_argument(parser)
    options = parser.parse_args(arguments)
    directory = options.directory
    if options.course or has_manifest(directory):
        copy_and_report(options)
        return
    require_extra("update")
    from .updating.clone import update_clone

    update_clone(directory)


def run_init(program: str, arguments: list[str]) -> None:
    from .scaffold import create_edition

    description = "Start an edition: a course file, an example lesson and an example homework."
    parser = argparse.ArgumentParser(prog=program, description=description)
    add_directory_argument(parser, ".")
    directory = parser.parse_args(arguments).directory
    try:
        create_edition(directory)
    except (OSError, ValueError) as error:
        sys.exit(f"Cannot start an edition in {directory}: {error}")
    print(f"Edit {directory / 'notebooks' / course.COURSE_FILE_NAME} to choose the lessons.")


def run_refresh(program: str, arguments: list[str]) -> None:
    from . import refresh

    refresh.main(program, arguments)


def run_present(program: str, arguments: list[str]) -> None:
    require_extra("present")
    from .projector import server

    server.main(program, arguments)


def run_site(program: str, arguments: list[str]) -> None:
    require_extra("site")
    from .site.command import main as site_main

    site_main(program, arguments)


def run_grade(program: str, arguments: list[str]) -> None:
    require_extra("grade")
    from .grading.command import main as grade_main

    grade_main(program, arguments)


def run_report(program: str, arguments: list[str]) -> None:
    from .report.command import main as report_main

    report_main(program, arguments)


COMMANDS = {
    "init": run_init,
    "update": run_update,
    "handout": run_handout,
    "refresh": run_refresh,
    "present": run_present,
    "site": run_site,
    "grade": run_grade,
    "report": run_report,
}


def main() -> None:
    program = os.environ.pop("LEARNING_SLOWDOWN_PROGRAM", "learning-slowdown")  # set by start.py
    arguments = sys.argv[1:]
    if arguments and arguments[0] in COMMANDS:
        COMMANDS[arguments[0]](f"{program} {arguments[0]}", arguments[1:])
    else:
        open_lessons(program, arguments)
