"""Lessons 00 and 01: a saturated neuron learns slowly under the quadratic cost."""

import numpy as np

from ..activations import sigmoid, sigmoid_prime
from ..plots.palette import INK, get_curve_style
from . import neuron
from .controls import slider
from .explorer import Explorer
from .formatting import format_probability
from .frames import Reading
from .marks import Axes, moving


class Slowdown(Explorer):
    alt = (
        "Three panels: the neuron's output against epoch, with the target at 0; its position on "
        "the sigmoid, with the tangent there; and its path on the cost surface over weight and "
        "bias, which has a plateau where both are large."
    )
    controls = {
        **neuron.CONTROLS,
        "epoch": slider("epoch", range(0, neuron.EPOCHS + 1, 5), 0, kind="player"),
    }
    presets = {
        "A little wrong": {"weight": 0.6, "bias": 0.9},
        "Badly wrong": {"weight": 2, "bias": 2},
        "Extremely wrong": {"weight": 3.5, "bias": 3.5},
    }
    challenge = (
        "Start where δ is largest, and choose η so that the first step lowers w by about 0.1."
    )
    solution = {"weight": 0.5, "bias": 0.2, "rate": 0.7}
    main = ("weight", "bias")
    columns = 3

    def draw(self, curve: Axes, unit: Axes, surface: Axes) -> None:
        dot = {"color": INK, "markerfacecolor": "white", "markeredgewidth": 2}
        neuron.configure_learning_axes(curve)
        self.curve = moving(curve, **get_curve_style("quadratic"))
        self.curve_point = moving(curve, "o", **dot)

        z = np.linspace(-9, 9, 200)
        unit.plot(z, sigmoid(z), **get_curve_style("sigmoid"))
        unit.set(xlim=(-9, 9), ylim=(-0.03, 1.05), xticks=[-8, -4, 0, 4, 8], yticks=[0, 0.5, 1])
        unit.set(xlabel="z = wx + b", ylabel="a = σ(z)", title="Position on the sigmoid")
        self.tangent = moving(unit, color=INK, linewidth=1.5)
        self.sigmoid_point = moving(unit, "o", **dot)

        self.surface = neuron.CostSurface(surface, "quadratic", "Path on the cost surface")

    def move(self, weight: float, bias: float, rate: float, epoch: int) -> Reading:
        history = neuron.train_neuron("quadratic", weight, bias, rate)
        z, a = history.weight[epoch] + history.bias[epoch], history.output[epoch]
        derivative = float(sigmoid_prime(z))
        offsets = np.array([-2.5, 2.5])
        self.curve.set_data(range(neuron.EPOCHS + 1), history.output)
        self.curve_point.set_data([epoch], [a])
        self.tangent.set_data(z + offsets, a + derivative * offsets)
        self.sigmoid_point.set_data([z], [a])
        self.surface.show(history, epoch)

        crossing = neuron.find_crossing_epoch(history.output)
        start, end = (format_probability(history.output[i], 4) for i in (0, -1))
        if crossing is None:
            outcome = f"is still {end} after {neuron.EPOCHS} epochs"
        elif crossing:
            outcome = f"takes {neuron.format_epochs(crossing)} to cross 0.5"
        else:
            outcome = f"falls to {end}"
        has_largest_delta = abs(history.output[0] - 2 / 3) < 0.025
        first_step = history.weight[0] - history.weight[1]
        return Reading(
            f"The output starts at {start} and {outcome}. At epoch {epoch} it is "
            f"{format_probability(a, 4)}{self.describe_gradient(a, derivative)}.",
            has_largest_delta and abs(first_step - 0.1) < 0.01,
        )

    def describe_gradient(self, a: float, derivative: float) -> str:
        delta = format_probability(a * derivative, 4)
        return f", σ′(z) is {format_probability(derivative, 4)} and δ is {delta}"


class FirstLook(Slowdown):
    """The same explorer, for a reader who has yet to meet σ′(z) and δ."""

    challenge = ""

    def describe_gradient(self, a: float, derivative: float) -> str:
        return ""
