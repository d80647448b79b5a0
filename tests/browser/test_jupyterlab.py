"""The lessons in real JupyterLab, driven with a mouse and a keyboard."""

import re
import shutil

import nbformat
import numpy as np
import pytest
from playwright.sync_api import expect

from learning_slowdown.refresh import refresh
from nnlib import explorers
from nnlib.exercises import lesson01, lesson03
from tests.support.explorers import get_sentence
from tests.support.jupyterlab import (
    click_when_stable,
    find_notebook_cell,
    get_picture_pixels,
    insert_cell_below,
    run_all,
    run_in_cell,
    scroll_until_stable,
    start_drag,
    wait_for_still,
)
from tests.support.lessons import LESSONS, read_lesson
from tests.support.pages import expect_sentence, find_control, set_controls
from tests.support.paths import FIRST_LESSON
from tests.support.screenshots import count_changed_pixels
from tests.support.servers import SESSION, run_command
from tests.support.waiting import wait_for_final_frame

# One task does both, so the run cannot end before the menu changes.
PLAY_AND_SELECT = """(menu, selectedIndex) => {
    menu.closest(".nnlib-explorer").querySelector(".nnlib-transport .nnlib-play").click();
    Object.assign(menu, { selectedIndex }).dispatchEvent(new Event("change"));
}"""

RECORD_SENTENCES = f"""() => {{
    window.sentences = new Set();
    {SESSION}.kernel.anyMessage.connect((_, {{ msg }}) =>
        sentences.add(msg.content.data?.content?.frame?.sentence));
}}"""


def write_notebook(path, code):
    notebook = read_lesson("00")
    notebook.cells = [nbformat.v4.new_code_cell(code)]
    nbformat.write(notebook, path)


def create_first_explorer(lesson):
    outputs = [output for cell in read_lesson(lesson).cells for output in cell.get("outputs", [])]
    names = (output.get("metadata", {}).get("nnlib", {}).get("explorer") for output in outputs)
    return getattr(explorers, next(filter(None, names)))()


@pytest.mark.parametrize("name", LESSONS)
def test_a_lesson_reads_without_a_kernel_and_then_runs_live(lab, name):
    model = create_first_explorer(name)
    with lab.notebook(f"{name}.ipynb") as page:
        expect(page.locator(".jp-OutputArea img[alt]").first).to_be_visible()
        explorer = run_all(page, type(model).__name__)
        if any(
            "$" in cell.source for cell in read_lesson(name).cells if cell.cell_type == "markdown"
        ):
            expect(page.locator(".jp-MarkdownOutput mjx-container").first).to_be_attached()
        for formula in page.locator(".jp-RenderedLatex").all():
            expect(formula.locator("mjx-container")).to_be_attached()
        expect(
            page.locator("mjx-merror, [data-mime-type*=stderr], mjx-mtext[style*=red]")
        ).to_have_count(0)

        sentence = explorer.locator(".nnlib-sentence")
        before, initial_sentence = get_picture_pixels(explorer), sentence.inner_text()
        x, y = start_drag(page, explorer.get_by_role("slider").first)
        page.mouse.move(x - 60, y, steps=10)
        sliders = {n: c for n, c in model.controls.items() if c.kind != "menu" and not c.is_folded}
        slider, control = next(iter(sliders.items()))
        if model.frame_server.trains and not control.keeps_step:  # it waits for the release
            expect(explorer.get_by_role("alert")).to_contain_text("Let go")
            page.mouse.up()
            if model.waits:
                click_when_stable(explorer.get_by_role("button", name="Play"))
            label = explorer.get_by_role("slider").first.get_attribute("aria-valuetext")
            expected_text = get_sentence(model, **{slider: label})
            expect(sentence).to_have_text(expected_text)
        expect(sentence).not_to_have_text(initial_sentence)
        wait_for_final_frame(explorer)
        assert count_changed_pixels(before, get_picture_pixels(explorer)) > 100
        assert explorer.evaluate("e => e.scrollWidth <= e.clientWidth")


def test_the_headline_explorer(lab):
    model = explorers.Slowdown()
    with lab.notebook("01_learning_slowdown.ipynb", scale=2) as page:
        explorer = run_all(page, "Slowdown")
        sentence, height = explorer.locator(".nnlib-sentence"), explorer.bounding_box()["height"]
        is_sharp = "e => e.decode().then(() => e.naturalWidth >= 2 * e.clientWidth)"
        assert explorer.locator("img").first.evaluate(is_sharp)

        # A drag that only passes through the answer does not solve the challenge.
        weight, other_values = find_control(page, model, "weight"), {"bias": 0, "rate": 0.7}
        set_controls(page, model, weight=0, **other_values)
        expect_sentence(page, model, weight=0, **other_values)
        x, y = start_drag(page, weight)
        page.mouse.move(x + 400, y, steps=200)
        page.mouse.up()
        expect_sentence(page, model, weight=4, **other_values)
        wait_for_still(page, get_sentence(model, weight=4, **other_values))
        expect(explorer.locator(".nnlib-challenge")).not_to_contain_text("Solved")

        set_controls(page, model, weight=0.4)
        weight.focus()
        for _ in range(3):
            page.keyboard.press("ArrowRight")
        expect(explorer.locator(".nnlib-challenge")).to_contain_text("Solved")
        expect(weight).to_have_attribute("aria-valuetext", "0.7")

        click_when_stable(explorer.get_by_role("button", name="Reset"))
        expect_sentence(page, model)
        x, y = start_drag(page, weight)
        for move in range(300):
            page.mouse.move(x + 70 * np.sin(move / 9), y)
        page.mouse.move(x + 200, y)
        page.mouse.up()
        expect_sentence(page, model, weight=4)
        assert explorer.bounding_box()["height"] == height
        expect(explorer.locator(".nnlib-picture")).to_have_count(1)

        click_when_stable(explorer.get_by_role("button", name="Reset"))
        expect_sentence(page, model)
        click_when_stable(explorer.get_by_role("button", name="Play or pause"))
        expect_sentence(page, model, epoch=300)

        run_command(page, "apputils:change-theme", theme="JupyterLab Dark")
        expect(sentence).to_have_css("color", re.compile(r"rgba?\(255, 255, 255"))
        expect(explorer.locator(".nnlib-picture")).to_have_css(
            "background-color", "rgb(255, 255, 255)"
        )


def test_the_readers_own_slider_is_live_and_is_saved_without_widget_state(lab):
    name = shutil.copy(lab.folder / "01_learning_slowdown.ipynb", lab.folder / "own.ipynb").name
    with lab.notebook(name) as page:
        run_all(page)
        output = page.locator(".widget-vbox")
        scroll_until_stable(output)
        expect(output).to_contain_text("a = 0.982 and δ = 0.0173")
        output.locator(".noUi-handle").press("ArrowRight")
        expect(output).to_contain_text("a = 0.984")
        run_command(page, "docmanager:save")
    assert "widget-view" not in (lab.folder / name).read_text("utf-8")


def test_a_prediction_and_an_exercise_answered_wrongly_then_rightly(lab):
    with lab.notebook("01_learning_slowdown.ipynb") as page:
        run_all(page)
        prediction = page.locator(".nnlib-prediction")
        prediction.get_by_role("radio").nth(lesson01.prediction.answer - 1).press("Space")
        click_when_stable(prediction.get_by_role("button", name="Commit"))
        expect(prediction).to_contain_text(re.compile("You chose.*✗ No.*✓ Yes"))

        cell = find_notebook_cell(page, "070b7560")
        for answer, reply in [("", "The factor x is missing"), (" * x", "✓ Right")]:
            code = f"exercises.quartic.check((a - y) ** 3 * a * (1 - a){answer})"
            run_in_cell(page, cell, code)
            expect(cell.locator(".jp-OutputArea")).to_contain_text(reply)

        second = page.locator("summary", has_text="Hint 2").first
        expect(second).to_be_hidden()
        click_when_stable(page.locator("summary", has_text="Hint 1").first)
        expect(second).to_be_visible()


def test_a_lesson_that_a_student_saved_reopens_with_its_pictures(lab):
    with lab.notebook("03_entropy_and_kl.ipynb") as page:
        run_all(page)
        run_command(page, "docmanager:save")
    with lab.notebook("03_entropy_and_kl.ipynb") as page:
        expect(page.get_by_alt_text(explorers.Divergence.alt)).to_be_visible()
        for option in lesson03.prediction.options:
            expect(page.locator("summary").get_by_text(option, exact=True)).to_be_visible()


def test_a_typed_value_moves_the_slider_and_the_arrows_stay_in_a_control(lab):
    with lab.notebook("04_softmax_log_likelihood.ipynb") as page:
        explorer = run_all(page, "Logits")
        readout, sentence = (
            explorer.locator(".nnlib-readout").first,
            explorer.locator(".nnlib-sentence"),
        )
        for typed, expected in [("2.5", "2.5"), ("-1,4", "−1.5"), ("many", "−1.5"), ("99", "6")]:
            click_when_stable(readout)
            page.keyboard.press("Control+a")
            page.keyboard.type(typed + "\n")
            expect(readout).to_have_value(expected)
            expect(sentence).to_have_text(get_sentence(explorers.Logits(), z0=expected))

        explorer.locator("select").focus()
        page.keyboard.press("ArrowDown")
        expect(explorer.locator("select")).to_have_value("1")
        options = page.locator(".nnlib-prediction").first.get_by_role("radio")
        options.first.press("Space")
        page.keyboard.press("ArrowDown")
        expect(options.nth(1)).to_be_checked()


def test_a_power_of_ten_can_be_typed(lab):
    with lab.notebook("12_adam.ipynb") as page:
        readout = run_all(page, "Escape").locator(".nnlib-readout").nth(1)
        for typed in ["1e-4\n", "\n"]:  # the second leaves it as it is
            click_when_stable(readout)
            page.keyboard.type(typed)
            expect(readout).to_have_value("10⁻⁴")


def test_approaching_the_presets_or_a_slider_prefetches_their_frames(lab):
    model = explorers.FirstLook()
    with lab.notebook("00_start_here.ipynb") as page:
        explorer = run_all(page)
        page.evaluate(RECORD_SENTENCES)
        preset, weight = model.presets["Extremely wrong"], find_control(page, model, "weight")
        button = explorer.get_by_role("button", name="Extremely wrong")
        for element, values in [(button, preset), (weight, {"weight": -1})]:
            element.focus()
            page.wait_for_function("s => sentences.has(s)", arg=get_sentence(model, **values))
        page.evaluate(f"{SESSION}.kernel.restart()")
        weight.press("Home")
        expect_sentence(page, model, weight=-1)
        button.press("Enter")
        expect_sentence(page, model, **preset)


def test_a_slow_frame_dims_the_picture_until_it_arrives(lab):
    code = """import os, time
from nnlib.explorers import Slowdown

class Blocked(Slowdown):
    def move(self, weight, **values):
        while weight < 2 and not os.path.exists("unblocked"):
            time.sleep(0.05)
        return super().move(weight, **values)

Blocked()"""
    write_notebook(lab.folder / "blocked.ipynb", code)
    with lab.notebook("blocked.ipynb") as page:
        explorer = run_all(page)
        picture = explorer.locator(".nnlib-picture")
        explorer.get_by_role("slider").first.press("Home")
        expect(explorer.get_by_role("alert")).to_contain_text("Python has not answered")
        expect(picture).to_contain_class("nnlib-stale")
        (lab.folder / "unblocked").touch()
        expected_sentence = get_sentence(explorers.Slowdown(), weight=-1)
        expect(explorer.locator(".nnlib-sentence")).to_have_text(expected_sentence)
        expect(picture).to_have_css("opacity", "1")


def test_an_explorer_says_when_its_kernel_has_gone(lab):
    with lab.notebook("00_start_here.ipynb") as page:
        explorer = run_all(page)
        page.evaluate(f"{SESSION}.kernel.restart()")
        explorer.get_by_role("slider").first.press("ArrowLeft")
        expect(explorer.get_by_role("alert")).to_contain_text(
            re.compile("has stopped.*again", re.S)
        )


def test_the_playground_plays_and_its_pasted_code_prints_the_same_results(lab):
    model = explorers.Playground()
    with lab.notebook("09_playground.ipynb", height=1100) as page:
        explorer = run_all(page)
        sentence = explorer.locator(".nnlib-sentence")
        before = get_picture_pixels(explorer)
        click_when_stable(explorer.get_by_role("button", name="Play"))
        expect(sentence).not_to_have_text(get_sentence(model, 0))
        page.evaluate(f"{SESSION}.kernel.interrupt()")
        expect(explorer.get_by_role("button", name="Play")).to_be_visible()
        relu_index = model.controls["hidden_a"].get_index("relu")
        find_control(page, model, "hidden_a").evaluate(PLAY_AND_SELECT, relu_index)
        expect(explorer.locator("pre")).to_contain_text("'relu'")
        expect_sentence(page, model, hidden_a="relu")
        wait_for_final_frame(explorer)
        expect(explorer.locator("pre")).to_contain_text("400")
        rows, columns = before.shape
        region = np.s_[-rows // 3 :, -columns // 6 :]  # network B's answers
        assert count_changed_pixels(before[region], get_picture_pixels(explorer)[region]) > 200

        code, results = (
            explorer.locator("pre").inner_text(),
            re.findall(r"[AB] gets \d+%", sentence.inner_text()),
        )
        click_when_stable(explorer.locator(".nnlib-challenge"))
        run_in_cell(page, cell := insert_cell_below(page), code)
        assert len(results) == 2
        expect(cell.locator(".jp-OutputArea")).to_contain_text(re.compile(".*".join(results), re.S))


def test_run_all_and_save_in_jupyterlab_changes_no_byte(lab):
    path = lab.folder / FIRST_LESSON
    refresh(path)  # pictures differ a little between platforms
    before, written = path.read_bytes(), path.stat().st_mtime_ns
    with lab.notebook(path.name) as page:
        run_command(page, "notebook:run-all-cells")
        run_all(page)
        run_command(page, "docmanager:save")
    assert path.stat().st_mtime_ns > written and path.read_bytes() == before


def test_linked_explorers_in_a_box_move_together(lab):
    code = """import ipywidgets
from nnlib.explorers import Race, Slowdown

slowdown, race = Slowdown(), Race()
ipywidgets.link((slowdown, "weight"), (race, "weight"))
ipywidgets.HBox([slowdown, race])"""
    write_notebook(lab.folder / "linked.ipynb", code)
    with lab.notebook("linked.ipynb") as page:
        run_all(page)
        find_control(page, explorers.Slowdown(), "weight").press("End")
        expect_sentence(page, explorers.Race(), weight=4)
