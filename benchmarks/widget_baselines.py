"""Lesson 01's explorer, rebuilt with `interact` and with bqplot. This module runs in the kernel.

Each baseline has the explorer's sliders, and calls the explorer's `move` for its numbers.
`interact` redraws the figure with pyplot, at the screen's resolution and without the second draw
that a tight bounding box costs. bqplot gets the static background once, as images, and on each
move at most one message for each moving mark, in float32 and with no animation. Both send the
sentence after the picture, so it never delays them.
"""

import io
from collections.abc import Container
from typing import Any

import bqplot
import ipywidgets as widgets
import matplotlib.pyplot as plt
import numpy as np
from IPython.display import display
from matplotlib.axes import Axes
from matplotlib.colors import to_hex
from matplotlib_inline.config import InlineBackend
from PIL import Image

from nnlib.explorers import Slowdown
from nnlib.explorers.jupyter import get_request
from nnlib.plots.picture import PIXELS_PER_INCH
from nnlib.plots.style import use_course_style


class Baseline:
    def __init__(self) -> None:
        self.explorer = Slowdown()
        self.figure = self.explorer.prepare_canvas()[0].figure
        self.controls = {
            name: widgets.SelectionSlider(
                description=control.label,
                options=list(control.options.items()),
                value=control.default,
            )
            for name, control in self.explorer.controls.items()
        }
        self.sentence = widgets.Label()
        self.box = widgets.VBox([*self.controls.values(), self.create_picture(), self.sentence])
        for control in self.controls.values():
            control.observe(lambda _: self.refresh(), "index")
        self.refresh()

    def create_picture(self) -> widgets.Widget:
        raise NotImplementedError

    def move(self, **values: Any) -> None:
        raise NotImplementedError

    def refresh(self) -> None:
        self.move(**{name: control.value for name, control in self.controls.items()})

    def _ipython_display_(self) -> None:
        display(self.box)


class InteractBaseline(Baseline):
    def create_picture(self) -> widgets.Widget:
        plt.close(plt.figure())  # starts the inline backend, whose settings can then be changed
        InlineBackend.instance().set_trait("print_figure_kwargs", {"bbox_inches": None})
        self.interactive = widgets.interactive(self.plot, **self.controls)
        return self.interactive.out

    def move(self, **values: Any) -> None:
        """`interactive`, the widget behind `interact`, observes the sliders itself."""

    def plot(self, **values: Any) -> None:
        template = self.figure
        with use_course_style():
            figure = plt.figure(figsize=tuple(template.get_size_inches()), dpi=PIXELS_PER_INCH)
            axes = [figure.add_axes(ax.get_position().bounds) for ax in template.axes]
            self.explorer.draw(*axes)
            reading = self.explorer.move(**values)
            plt.show()
        self.sentence.value = reading.sentence


class BqplotBaseline(Baseline):
    def create_picture(self) -> widgets.Widget:
        figure = self.figure
        figure.set_dpi(PIXELS_PER_INCH)
        with use_course_style():
            figure.canvas.draw()  # which leaves out the moving artists
        background = Image.fromarray(np.asarray(figure.canvas.buffer_rgba()))  # type: ignore[attr-defined]
        self.marks: dict[Any, Any] = {}
        return widgets.HBox([self.create_panel(ax, background) for ax in figure.axes])

    def create_panel(self, ax: Axes, background: Image.Image) -> widgets.Widget:
        left, bottom, right, top = map(round, ax.bbox.extents)
        png = io.BytesIO()
        height = background.height
        background.crop((left, height - top, right, height - bottom)).save(png, "png")
        x, y = ax.get_xlim(), ax.get_ylim()
        scales = {
            name: bqplot.LinearScale(min=low, max=high, allow_padding=False)
            for name, (low, high) in {"x": x, "y": y}.items()
        }
        marks = [bqplot.Image(image=widgets.Image(value=png.getvalue()), x=x, y=y, scales=scales)]
        for line in filter(lambda line: line.get_animated(), ax.lines):
            mark = bqplot.Lines(scales=scales, colors=[to_hex(line.get_color())])
            if line.get_marker() == "o":
                mark.marker, mark.marker_size = "circle", round(line.get_markersize() ** 2)
                mark.stroke_width = 0
            elif line.get_linestyle() == "--":
                mark.line_style = "dashed"
            marks.append(self.marks.setdefault(line, mark))
        axis_style = {"grid_lines": "none", "num_ticks": 4}
        return bqplot.Figure(
            marks=marks,
            axes=[
                bqplot.Axis(scale=scales["x"], label=ax.get_xlabel(), **axis_style),
                bqplot.Axis(scale=scales["y"], label=ax.get_ylabel(), side="left", **axis_style),
            ],
            title=ax.get_title(),
            fig_margin={"left": 60, "right": 20, "top": 35, "bottom": 50},
            layout={"flex": "1", "min_width": "0", "height": f"{height}px"},
        )

    def move(self, **values: Any) -> None:
        reading = self.explorer.move(**values)
        for line, mark in self.marks.items():
            with mark.hold_sync():
                mark.x, mark.y = (np.asarray(data, np.float32) for data in line.get_data())
        self.sentence.value = reading.sentence


def limit_frames(explorer: Any, name: str, allowed_indices: Container[int]) -> None:
    """Reject a request for another option of control `name`, and the rest of its batch."""
    rejected_batch_ids = set()
    control_index = list(explorer.controls).index(name)

    def send_frame(request_id: str, option_indices: list[int], step: int | None) -> None:
        batch_id = get_request()["header"]["msg_id"]
        if option_indices[control_index] in allowed_indices and batch_id not in rejected_batch_ids:
            type(explorer).send_frame(explorer, request_id, option_indices, step)
        else:
            rejected_batch_ids.add(batch_id)
            explorer.send({"id": request_id, "error": "Prefetching is turned off."})

    explorer.send_frame = send_frame


def set_option(widget: Any, name: str, index: int) -> None:
    if isinstance(widget, Baseline):
        widget.controls[name].index = index
    else:
        setattr(widget, name, widget.controls[name].get_value(index))
