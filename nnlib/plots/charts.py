"""Line charts, bar charts, rows of digits and lesson 05's network diagram."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise, product
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from .chart import Chart
from .palette import GREY, INDIGO, get_curve_styles
from .schema import (
    BarChart,
    BarPanel,
    DigitChart,
    DigitImage,
    Edge,
    LineChart,
    LinePanel,
    NetworkChart,
    Series,
    Symbol,
    encode_values,
)

if TYPE_CHECKING:
    from sympy import Expr

type Curve = ArrayLike | Expr

DOT_MARKERS = "os^D"
DIGIT_SHAPE = (28, 28)
DIGITS_PER_ROW = 5


@dataclass
class Lines:
    """One panel of named curves over a shared x.

    A curve may be an array or a SymPy expression in one symbol. `dots` are (x, y) points to draw
    over the curve of the same name, and `marks` are labelled positions on the x axis.
    """

    x: ArrayLike
    curves: Mapping[str, Curve]
    xlabel: str
    ylabel: str
    title: str = ""
    dots: Mapping[str, tuple[ArrayLike, ArrayLike]] = field(default_factory=dict)
    marks: Mapping[str, float] = field(default_factory=dict)
    log: bool = False

    def build_panel(self, has_legend: bool) -> LinePanel:
        series = []
        for index, (name, style) in enumerate(
            zip(self.curves, get_curve_styles(self.curves), strict=True)
        ):
            y = evaluate_curve(self.curves[name], self.x)
            curve = build_series(f"curves[{name!r}]", self.x, y, style["color"])
            curve["label"], curve["line_style"] = str(name), style["linestyle"]
            series.append(curve)
            if name in self.dots:
                dots = build_series(f"dots[{name!r}]", *self.dots[name], style["color"])
                dots["marker"] = DOT_MARKERS[index % len(DOT_MARKERS)]
                series.append(dots)
        return LinePanel(
            title=str(self.title),
            x_axis={"label": str(self.xlabel), "is_integer": np.asarray(self.x).dtype.kind in "iu"},
            y_axis={"label": str(self.ylabel), "is_logarithmic": bool(self.log)},
            series=series,
            marks=[(str(label), float(x)) for label, x in self.marks.items()],
            has_legend=has_legend,
        )


def build_series(argument_name: str, x: ArrayLike, y: ArrayLike, color: str) -> Series:
    series = Series(x=encode_values(x), y=encode_values(y), color=color)
    if len(series["x"]) != len(series["y"]):
        raise ValueError(
            f"{argument_name} must have one y for each of the {len(series['x'])} values of x, "
            f"got shape {np.shape(y)}."
        )
    return series


def evaluate_curve(curve: Curve, x: ArrayLike) -> ArrayLike:
    if not hasattr(curve, "free_symbols"):
        return curve
    import sympy as sp

    function = sp.lambdify(list(curve.free_symbols) or [sp.Dummy()], curve, "numpy")
    return np.broadcast_to(function(np.asarray(x, float)), np.shape(x))


def lines(*charts: Lines, alt: str) -> Chart:
    """Panels of curves, side by side."""
    panels = []
    for index, chart in enumerate(charts):
        # Panels of the same curves share the last one's legend.
        shares_legend = index < len(charts) - 1 and set(chart.curves) == set(charts[-1].curves)
        panels.append(chart.build_panel(has_legend=len(chart.curves) > 1 and not shares_legend))
    return Chart(LineChart(kind="lines", alt=alt, panels=panels))


def bars(groups: Mapping[str, ArrayLike], xlabel: str, ylabel: str, alt: str) -> Chart:
    """A panel for each group, with its fractions as percentages over the indices 0, 1, 2..."""
    panels = [
        BarPanel(title=str(name), color=style["color"], fractions=encode_values(fractions))
        for (name, fractions), style in zip(groups.items(), get_curve_styles(groups), strict=True)
    ]
    return Chart(BarChart(kind="bars", alt=alt, x_label=xlabel, y_label=ylabel, panels=panels))


def digits(images: ArrayLike, captions: Sequence[object], alt: str) -> Chart:
    """28 × 28 images in rows of five, each under its caption."""
    items = [
        DigitImage(caption=str(caption), rows=list(map(encode_values, image.reshape(DIGIT_SHAPE))))
        for image, caption in zip(np.asarray(images), captions, strict=True)
    ]
    return Chart(DigitChart(kind="digits", alt=alt, column_count=DIGITS_PER_ROW, images=items))


def tiny_network(alt: str) -> Chart:
    """Lesson 05's 2-2-2 network, with the paths from one hidden unit to the cost highlighted."""
    layers = [
        [
            Symbol(position=(x, 0.5 - unit), letter=letter, subscript=str(unit), superscript="")
            for unit in range(2)
        ]
        for x, letter in enumerate("xha")
    ]
    layers.append([Symbol(position=(3, 0), letter="C", subscript="", superscript="")])
    highlighted_sources = [layers[1][0], *layers[2]]
    edges = []
    for sources, targets in pairwise(layers):
        for source, target in product(sources, targets):
            color, width = (INDIGO, 3) if source in highlighted_sources else (GREY, 1)
            start, end = source["position"], target["position"]
            edges.append(Edge(start=start, end=end, color=color, width=width))
    upper_weight = Symbol(position=(1.5, 0.58), letter="w", subscript="00", superscript="(2)")
    lower_weight = Symbol(position=(1.72, -0.17), letter="w", subscript="10", superscript="(2)")
    layer_names = ["inputs", "layer 1 (hidden)", "layer 2 (output)", "cost"]
    return Chart(
        NetworkChart(
            kind="network",
            alt=alt,
            x_limits=(-0.4, 3.4),
            y_limits=(-1.05, 0.85),
            edges=edges,
            nodes=[node for layer in layers for node in layer],
            weights=[(upper_weight, "center"), (lower_weight, "left")],
            layer_labels=[(name, (x, -0.95)) for x, name in enumerate(layer_names)],
        )
    )
