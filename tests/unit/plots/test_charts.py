"""Charts as plain data, and what each host displays for them."""

import json
import subprocess
import sys

import numpy as np
import pytest
import sympy as sp
from IPython.core.formatters import DisplayFormatter

from nnlib import plots
from nnlib.plots.chart import CHART_MIME_TYPE
from tests.support.charts import build_charts, build_comparison
from tests.support.paths import ROOT

KINDS = ["lines", "comparison", "bars", "digits", "network"]


@pytest.fixture(scope="module")
def charts():
    return build_charts()


def plot_curve(x, y):
    return plots.lines(plots.Lines(x, {"curve": y}, "x", "y"), alt="A curve.")


@pytest.mark.parametrize("kind", KINDS)
def test_data_is_strict_json(charts, kind):
    assert json.loads(json.dumps(charts[kind].data, allow_nan=False))["kind"] == kind


@pytest.mark.parametrize("kind", KINDS)
def test_jupyter_gets_a_picture_and_no_data(charts, kind):
    data, _ = charts[kind]._repr_mimebundle_()
    assert set(data) == {"text/plain", "text/html", "image/png"}


def test_jupyter_displays_a_comparison_once(capsys):
    assert DisplayFormatter().format(build_comparison()) == ({}, {})
    assert capsys.readouterr().out.count("Test accuracy: mean of") == 1


def test_charts_need_no_matplotlib_pillow_or_ipython():
    source = """
import sys
sys.modules.update(matplotlib=None, PIL=None, IPython=None)
from tests.support.charts import build_charts, build_comparison
for value in [*build_charts().values(), build_comparison()]:
    print(*sorted(value._repr_mimebundle_()[0]))
"""
    output = subprocess.check_output([sys.executable, "-c", source], cwd=ROOT, text=True)
    assert output.splitlines() == [f"{CHART_MIME_TYPE} text/plain"] * (len(KINDS) + 1)


def test_figure_without_matplotlib_names_the_alternative(monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    with pytest.raises(ModuleNotFoundError, match="Chart.data"):
        _ = plot_curve([0, 1], [0, 1]).figure


def test_change_to_the_figure_is_displayed():
    chart = plot_curve([0, 1], [0, 1])
    original = chart._repr_mimebundle_()
    chart.figure.axes[0].set_title("Changed")
    assert chart._repr_mimebundle_() != original


@pytest.mark.parametrize(
    "curve, expected",
    [
        ([1, np.nan, np.inf], [1, None, None]),
        (np.ma.masked_equal([1, 2, 3], 2), [1, None, 3]),
        (np.ones((3, 1), np.float32), [1, 1, 1]),
        (sp.Symbol("z") ** 2, [0, 1, 4]),
        (sp.Rational(1, 2), [0.5] * 3),
    ],
)
def test_curve_is_encoded_with_gaps(curve, expected):
    chart = plot_curve(range(3), curve)
    assert chart.data["panels"][0]["series"][0]["y"] == expected
    np.testing.assert_array_equal(
        chart.figure.axes[0].lines[0].get_ydata(), np.array(expected, float)
    )


@pytest.mark.parametrize("x, expected", [([1, 2, 3], True), ([1.0, 2.0, 3.0], False)])
def test_integer_x_has_only_integer_ticks(x, expected):
    ticks = plot_curve(x, [3, 1, 2]).figure.axes[0].get_xticks()
    assert all(tick.is_integer() for tick in ticks) == expected


def test_length_mismatch_names_the_curve():
    with pytest.raises(ValueError, match=r"curves\['curve'\].* 3 values of x, got shape \(2,\)"):
        plot_curve(range(3), [1, 2])
