"""Show a lesson for a projector, with live sliders."""

import argparse
import asyncio
import os
import re
import secrets
import tempfile
import webbrowser
from contextlib import suppress
from pathlib import Path
from threading import Thread
from typing import Any
from urllib.parse import quote

import nbformat
from voila.app import Voila
from voila.tornado.execution_request_handler import ExecutionRequestHandler

from ..colab import without_setup
from ..course import COURSE_FILE_NAME, Course, add_course_argument, find_course, read_course
from ..edition import collect_files, write_files
from ..kernels import SERVER_ENCRYPTION_OPTION
from ..notebook_io import read_notebook
from ..outline import read_outline
from ..websocket import NoDelayConnection

DATA_DIRECTORY = Path(__file__).resolve().parent  # contains voila/templates


def resolve_lesson(lesson: str, course: Course) -> Path:
    """Return the notebook that `lesson` identifies: by its number, its name or its path."""
    for name in course.lessons:
        number = re.match(r"\d+", name)
        if lesson == name or (number and lesson.isdecimal() and int(lesson) == int(number[0])):
            return course.find_lesson(name)
    path = Path(lesson).resolve()
    if path.suffix != ".ipynb" or not path.is_file():
        raise ValueError(
            f"the course has no lesson {lesson}, and {path} is not a notebook. "
            f"The lessons are: {', '.join(course.lessons)}."
        )
    read_notebook(path)
    return path


def list_lessons(directory: Path) -> list[dict[str, str]]:
    """Return the URL and the title of each readable lesson in `directory`."""
    lessons = []
    for name in read_course(directory / COURSE_FILE_NAME).lessons:
        with suppress(OSError, ValueError):
            outline = read_outline(directory / f"{name}.ipynb")
            lessons.append({"url": quote(f"{name}.ipynb"), "title": outline.plain_title})
    return lessons


def prepare_notebook(request: Any, notebook: nbformat.NotebookNode, cwd: str) -> Any:
    # Reading the token sets its cookie, which a page needs to shut its kernel down on closing.
    _ = request.xsrf_token
    directory = Path(request.contents_manager.root_dir, cwd)
    notebook.metadata["projector_lessons"] = list_lessons(directory)  # for the template
    return without_setup(notebook)


class BackgroundExecutionHandler(ExecutionRequestHandler):
    """Executes the notebook in a task, so that the WebSocket keeps reading its pongs.

    Tornado reads no frame until `on_message` has returned. Voilà executes every cell there, so a
    notebook that outlasts the ping timeout of 90 s would lose its connection.
    """

    execution: asyncio.Task[None] | None = None

    def on_message(self, message: str | bytes) -> None:
        if self.execution is None or self.execution.done():
            self.execution = asyncio.create_task(super().on_message(message))

    def on_close(self) -> None:
        if self.execution:
            self.execution.cancel()
        if hasattr(self, "_executor"):  # Voilà sets it once execution has begun
            super().on_close()


class Projector(Voila):
    """Serves a directory, so that links between lessons work, and opens one of its lessons."""

    lesson_name = ""

    @property
    def display_url(self) -> str:
        return f"{self.connection_url}voila/render/{quote(self.lesson_name)}?token={self.token}"

    def init_handlers(self) -> list[tuple[Any, ...]]:
        replacements = {ExecutionRequestHandler: BackgroundExecutionHandler}
        return [
            (pattern, replacements.get(handler, handler), *options)
            for pattern, handler, *options in super().init_handlers()
        ]

    def launch_browser(self) -> None:
        # The token goes through a private file, as in JupyterLab: a command line is public.
        page = Path(self.connection_dir, "open.html")
        page.write_text(f'<meta http-equiv="refresh" content="0; url={self.display_url}">')
        Thread(target=webbrowser.open, args=[page.as_uri()], daemon=True).start()


def serve_lesson(path: Path, port: int, opens_browser: bool) -> None:
    search_paths = [str(DATA_DIRECTORY), os.environ.get("JUPYTER_PATH")]
    os.environ["JUPYTER_PATH"] = os.pathsep.join(filter(None, search_paths))
    os.environ["TQDM_DISABLE"] = "1"  # an output appears only when its cell has finished
    projector = Projector.instance()
    projector.lesson_name = path.name
    projector.kernel_websocket_connection_class = NoDelayConnection
    projector.initialize(
        [
            str(path.parent),
            "--template=projector",
            "--strip_sources=False",
            "--progressive_rendering=True",  # Markdown shows at once, and outputs as they arrive
            "--MappingKernelManager.cull_idle_timeout=600",  # if a page sent no shutdown request
            SERVER_ENCRYPTION_OPTION,
            "--show_tracebacks=True",
            "--Voila.ip=127.0.0.1",
            f"--port={port}",
            f"--Voila.open_browser={opens_browser}",
        ]
    )
    projector.token = os.environ.get("JUPYTER_TOKEN") or secrets.token_hex(24)
    projector.tornado_settings["allow_remote_access"] = False  # rejects other Host headers
    projector.voila_configuration.prelaunch_hook = prepare_notebook
    projector.start()


def main(program: str, arguments: list[str]) -> None:
    parser = argparse.ArgumentParser(prog=program, description=__doc__)
    parser.add_argument("lesson", nargs="?", help="a number, a name or a path; default: the first")
    add_course_argument(parser)
    parser.add_argument("--port", type=int, default=8866, help="the first port to try")
    parser.add_argument("--no-browser", action="store_true", help="only print the URL")
    options = parser.parse_args(arguments)
    if not 0 < options.port < 65536:
        parser.error(f"--port must be from 1 to 65535, not {options.port}.")
    with tempfile.TemporaryDirectory() as directory:
        try:
            course = find_course(options.course)
            path = resolve_lesson(options.lesson or course.lessons[0], course)
            if path in map(course.find_lesson, course.lessons):
                write_files(Path(directory), collect_files(course, is_strict=False))
                path = Path(directory, path.name)
        except (OSError, ValueError) as error:
            parser.error(str(error))
        serve_lesson(path, options.port, not options.no_browser)
