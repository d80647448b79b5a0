"""A saved notebook as the Markdown that Sphinx reads, with the data that its scripts need."""

import json
import re
from copy import deepcopy
from html import escape
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

from nbformat import NotebookNode

from ..navigation import ATTRIBUTE_PATTERN, LINK_PATTERN, split_at_code_fences
from ..normalisation import IPYWIDGETS_TAG
from ..notebook_io import read_notebook
from ..outline import EXERCISE_TAG, create_outline
from ..references import find_code_files
from ..work import hash_content
from .assets import encode_chunk, write_asset
from .cells import CodeCell, describe_exercise, read_code_cells
from .frames import WidgetCell
from .outputs import format_output

SHOW_CODE_TAGS = {EXERCISE_TAG, "editable", "show-code"}  # these stay when the code is hidden
NOTE = "You can edit and run the code here, in your browser, which also keeps your work."
READ_ONLY_NOTE = (
    '<p class="read-only-note">This cell needs {}, which the page\'s Python lacks, so it is '
    "read-only. Download the lesson to run it in JupyterLab.</p>"
)
TOOLS = """<div class="tools">
<button class="download" hidden>Download with my answers</button>
<label hidden><input type="checkbox" class="with-code" autocomplete="off" checked>
Show and print the code</label>
</div>"""

type Widgets = dict[WidgetCell, dict[str, Any]]


def format_fence(language: str, text: str) -> str:
    """Return a block that nothing in `text` can close."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{language}\n{text}\n{fence}"


def format_raw_html(html: str) -> str:
    return format_fence("{raw} html", html)


def shows_widget(cell: NotebookNode) -> bool:
    """Return whether the cell's saved result is an explorer or a prediction."""
    for output in cell.outputs:
        if output.output_type == "execute_result" and "nnlib" in output.metadata:
            return "explorer" in output.metadata.nnlib or "image/png" not in output.data
    return False


def embed_attachments(cell: NotebookNode) -> str:
    """Return the cell's Markdown, with each pasted image as a data URL."""
    markdown = cell.source
    for name, bundle in cell.get("attachments", {}).items():
        for mime_type, data in bundle.items():
            url = f"data:{mime_type};base64,{''.join(data.split())}"
            markdown = markdown.replace(f"(attachment:{name})", f"({url})")
    return markdown


class Lesson:
    needs_outputs = True

    def __init__(self, path: Path, site_directory: Path) -> None:
        self.path, self.site_directory = path, site_directory
        self.notebook = read_notebook(path)
        self.outline = create_outline(self.notebook, path.stem)
        self.cells = read_code_cells(self.notebook, path.name)
        self.saved_cells = {c.id: c for c in self.notebook.cells if c.get("id") in self.cells}
        counts = [cell.execution_count for cell in self.saved_cells.values()]
        if self.needs_outputs and None in counts:
            raise ValueError(f"{path.name} has a cell never run. Use the `refresh` command on it.")
        sources = [cell.source for cell in self.cells.values() if not cell.is_read_only]
        self.used_files = find_code_files(sources, path.parent.joinpath)

    def get_widget_cells(self) -> list[WidgetCell]:
        cell_ids = [cell_id for cell_id, cell in self.saved_cells.items() if shows_widget(cell)]
        return [WidgetCell(self.path, cell_id) for cell_id in cell_ids]

    def format_code_cell(self, cell: CodeCell) -> list[str]:
        saved_cell = self.saved_cells[cell.id]
        code = [format_fence("python", cell.source)]
        if "hide-input" in cell.tags or saved_cell.metadata.get("jupyter", {}).get("source_hidden"):
            summary = '<details class="drawing"><summary>Drawing code</summary>'
            code = [format_raw_html(summary), *code, format_raw_html("</details>")]
        class_names = ["cell", "exercise"] if EXERCISE_TAG in cell.tags else ["cell"]
        # A bare value, such as True, means nothing without the code that gave it.
        mime_types = [set(output.get("data", {})) for output in saved_cell.outputs]
        if SHOW_CODE_TAGS.intersection(cell.tags) or {"text/plain"} in mime_types:
            class_names.append("show-code")
        note = "".join(map(READ_ONLY_NOTE.format, sorted(cell.missing_packages)))
        saved_outputs = [] if IPYWIDGETS_TAG in cell.tags else saved_cell.outputs  # only a repr
        outputs = "".join(format_output(output, self.site_directory) for output in saved_outputs)
        attributes = f'class="{" ".join(class_names)}" data-cell-id="{escape(cell.id)}"'
        return [
            format_raw_html(f'<div {attributes}><div class="input">'),
            *code,
            format_raw_html(f'{note}</div><div class="outputs">{outputs}</div></div>'),
        ]

    def write_linked_files(self, markdown: str) -> str:
        """Copy each picture, and each file that HTML names. Sphinx misses or misreads some."""

        def write_file(url: str) -> str | None:
            path = self.path.parent / unquote(url)
            if not path.is_file() or path.suffix in (".ipynb", ".md"):
                return None
            name = write_asset(self.site_directory, f"_images/{path.name}", path.read_bytes())
            return f"../{quote(name)}"

        def replace_picture(match: re.Match[str]) -> str:
            url = write_file(match[2])
            return f'<img alt="{escape(match[1])}" src="{url}">' if url else match[0]

        parts = split_at_code_fences(markdown)
        for index in range(0, len(parts), 2):
            prose = ATTRIBUTE_PATTERN.sub(lambda m: m[1] + (write_file(m[2]) or m[2]), parts[index])
            parts[index] = re.sub(f"!{LINK_PATTERN.pattern}", replace_picture, prose)
        return "".join(parts)

    def format_cell(self, cell: NotebookNode) -> list[str]:
        if cell.cell_type == "markdown":
            return [self.write_linked_files(embed_attachments(cell))]
        return self.format_code_cell(self.cells[cell.id]) if cell.get("id") in self.cells else []

    def hash_modules(self) -> str:
        """Hash the modules beside the lesson, which may define its checks."""
        paths = [path for path in self.used_files.values() if path.suffix == ".py"]
        return "".join(hash_content(path.read_bytes()) for path in paths)

    def describe_cell(self, cell: CodeCell, widgets: Widgets) -> dict[str, Any]:
        """Return the `CellData` of lesson.ts."""
        description = {
            "id": cell.id,
            "source": cell.source,
            "prerequisite_ids": cell.prerequisite_ids,
            "needed_ids": sorted(cell.needed_ids),
            "is_deferred": cell.is_deferred,
            "is_read_only": cell.is_read_only,
            "link_name": cell.link_name,
            "widget": widgets.get(WidgetCell(self.path, cell.id)),
        }
        if EXERCISE_TAG in cell.tags:
            sources = [self.cells[cell_id].source for cell_id in cell.prerequisite_ids]
            try:
                description["exercise"] = describe_exercise(cell, sources, self.hash_modules())
            except ValueError as error:
                raise ValueError(f"{self.path.name}: {error}") from error
        return description

    def write_data_files(self) -> dict[str, str]:
        """Copy the files that a runnable cell imports or names. Return their URLs in the site."""
        return {
            name: quote(write_asset(self.site_directory, f"_data/{path.name}", path.read_bytes()))
            for name, path in self.used_files.items()
        }

    def describe_page(self, widgets: Widgets) -> dict[str, Any]:
        """Return the `LessonData` of lesson.ts, less what every lesson shares.

        The page holds the notebook itself, so that a download needs no request and always matches
        the page. Only the outputs, which are large, are in a file of their own.
        """
        notebook = deepcopy(self.notebook)
        outputs = {}
        for cell in notebook.cells:
            if cell.cell_type == "code":
                outputs[cell.id] = {
                    "outputs": cell.outputs,
                    "execution_count": cell.execution_count,
                }
                cell.outputs, cell.execution_count = [], None
        outputs_name = f"_outputs/{self.path.stem}.js"
        outputs_path = write_asset(self.site_directory, outputs_name, encode_chunk(outputs))
        return {
            "lesson_id": self.outline.id,
            "file_stem": self.path.stem,
            "cells": [self.describe_cell(cell, widgets) for cell in self.cells.values()],
            "notebook": notebook,
            "outputs_path": quote(outputs_path),
            "data_paths": self.write_data_files(),
        }

    def format_note(self, launch_links: str) -> str:
        return f"{NOTE} {launch_links}\n\n{TOOLS}"

    def format_footer(self) -> str:
        return ""

    def format_markdown(
        self, widgets: Widgets, shared_data: dict[str, Any], launch_links: str = ""
    ) -> str:
        """This also writes the lesson's pictures, outputs and data files."""
        blocks = [block for cell in self.notebook.cells for block in self.format_cell(cell)]
        data = json.dumps(self.describe_page(widgets) | shared_data)
        data = data.replace("<", "\\u003c")  # so that no code can end the element
        script = format_raw_html(f'<script type="application/json" id="lesson">{data}</script>')
        note = format_fence("{container} site-note no-search", self.format_note(launch_links))
        title = f"# {self.outline.title}"  # it goes first, wherever the notebook has it
        body = re.sub(
            rf"(?m)^# +{re.escape(self.outline.title)}\s*$", "", "\n\n".join(blocks), count=1
        )
        return "\n\n".join([title, note, script, body, self.format_footer()])
