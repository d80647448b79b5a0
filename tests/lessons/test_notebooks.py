"""The lessons as files: what is saved in them, and whether they run live."""

import re
import subprocess
import sys
from functools import partial

import pytest

import nnlib
from learning_slowdown.refresh import refresh
from nnlib.symbolic.step_limit import run_with_step_limit
from tests.support import lessons
from tests.support.lessons import LESSONS
from tests.support.paths import NOTEBOOKS

EACH = pytest.mark.parametrize("name", LESSONS)


@EACH
def test_saved_outputs_are_complete_and_need_no_kernel(name):
    notebook = lessons.read_lesson(name)
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    # nbval skips a cell that has no execution count.
    assert [cell.execution_count for cell in code] == list(range(1, len(code) + 1))
    assert "widgets" not in notebook.metadata and "widget-view" not in str(notebook)
    assert notebook.metadata.kernelspec.name == "python3"
    outputs = [output for cell in code for output in cell.outputs]
    assert not any(o.output_type == "error" or o.get("name") == "stderr" for o in outputs)
    pictures = [o for o in outputs if "image/png" in o.get("data", {})]
    assert any("explorer" in picture.metadata.nnlib for picture in pictures)
    for picture in pictures:
        assert re.match('<img alt="[^"]{40,}"', picture.data["text/html"])
    for output in outputs:  # a lesson's own check of a derivation must not have failed
        assert not re.match(
            "False|Undecided|np.False", output.get("data", {}).get("text/plain", "")
        )


@EACH
def test_no_paragraph_looks_like_the_content_of_a_closed_hint(name):
    """JupyterLab leaves no margin between `details` and the next paragraph of its cell."""
    cells = lessons.read_lesson(name).cells
    assert [cell.id for cell in cells if re.search(r"</details>\s+[^\s<#]", cell.source)] == []


@pytest.mark.parametrize(
    "page",
    [
        *NOTEBOOKS.glob("*.ipynb"),
        *NOTEBOOKS.glob("*.md"),
        *NOTEBOOKS.parent.glob("*.md"),
        *NOTEBOOKS.parent.glob("docs/*.md"),
    ],
    ids=lambda page: page.name,
)
def test_every_link_leads_somewhere(page):
    links = re.findall(r"\]\((?!http|#)([\w./-]+\.\w+)[)#]", page.read_text("utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []


@pytest.mark.slow
@pytest.mark.parametrize("number", LESSONS)
def test_any_cell_can_be_run_again_after_run_all(number, monkeypatch):
    variables, texts, recall = lessons.run_lesson(number[:2])
    monkeypatch.setattr(nnlib, "compare", recall)
    final = dict(variables)
    for code, text in zip(lessons.get_reseeded_cells(number), texts, strict=True):
        try:
            run_cell = partial(lessons.execute_cell, code, variables)
            assert run_with_step_limit(run_cell, 20_000_000) == text, code
        finally:
            variables.clear()  # in place, since it is the globals of the lesson's functions
            variables.update(final)


@pytest.mark.slow
def test_nbval_notices_an_edited_number_and_refresh_mends_it(tmp_path):
    def nbval():
        sanitise = NOTEBOOKS.parent / "tests/support/nbval.cfg"
        options = ["--nbval", "--nbval-current-env", f"--nbval-sanitize-with={sanitise}"]
        command = [sys.executable, "-m", "pytest", *options, str(path)]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    path = tmp_path / "edited.ipynb"
    text = (NOTEBOOKS / "03_entropy_and_kl.ipynb").read_text("utf-8")
    path.write_text(text.replace("0.6931", "0.7000"), "utf-8")
    assert "2 failed" in nbval().stdout
    refresh(path)
    assert nbval().returncode == 0 and "widget-view" not in path.read_text("utf-8")
