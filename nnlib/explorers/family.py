"""Lesson 10: a third cost is compared with the two that the course has derived."""

from html import escape
from typing import Any, ClassVar

import numpy as np

from ..activations import ACTIVATIONS, Activation, sigmoid
from ..costs import COSTS, CROSS_ENTROPY, Cost
from ..model.cost_validation import validate_cost_optimum
from ..model.formulas import (
    ELEMENTWISE_ACTIVATIONS,
    NameOrFormula,
    get_activation,
    get_cost,
    to_cost_text,
    to_text,
)
from ..neuron import train
from ..plots.palette import GREEN, get_curve_style
from . import neuron
from .controls import slider, steps
from .explorer import Explorer, key
from .frames import Reading
from .marks import Axes, moving
from .race import COST_LABELS
from .slowdown import Slowdown

Z = np.linspace(-4, 8, 61)
SIGMOID = ACTIVATIONS["sigmoid"]


def create_family_cost(q: float) -> Cost:
    """(1 − (1 − a)^q)/q for the target 0, with the δ that the lesson derives."""
    if q == 0:
        return CROSS_ENTROPY
    return Cost(lambda z, y: (1 - sigmoid(-z) ** q) / q, lambda z, y: sigmoid(z) * sigmoid(-z) ** q)


@np.errstate(all="ignore")
def compute_outputs(f: Activation, cost: Cost, weight: float, bias: float, rate: float) -> Any:
    path = train(weight, bias, 1.0, 0.0, rate, neuron.EPOCHS, cost)
    return f.function(np.sum(path, axis=1, dtype=float))


def describe_outcome(output: Any) -> str:
    if not np.isfinite(output).all():
        return "diverges"
    if (epoch := neuron.find_crossing_epoch(output)) is None:
        return f"needs over {neuron.EPOCHS} epochs"
    return f"needs {neuron.format_epochs(epoch)}"


class ThreeCosts(Explorer):
    keyed = True
    name: ClassVar[str]  # of the third

    def draw(self, deltas: Axes, curves: Axes) -> None:
        deltas.set(xlim=(Z[0], Z[-1]), yscale="log", ylim=(1e-4, 100), yticks=[1e-4, 1e-2, 1, 100])
        deltas.set(xlabel="z (larger is more wrong)", ylabel="|δ|", title="Size of δ, for y = 0")
        neuron.configure_learning_axes(curves)
        self.known = {cost: moving(curves, **get_curve_style(cost)) for cost in COST_LABELS}
        for cost, name in COST_LABELS.items():
            deltas.plot(
                Z, COSTS[cost].by_output["sigmoid"].delta(Z, 0), label=name, **get_curve_style(cost)
            )
        style = {"color": GREEN, "linestyle": "-.", "linewidth": 3}
        self.delta, self.curve = moving(deltas, label=self.name, **style), moving(curves, **style)
        self.start = moving(deltas, "o", color=GREEN, markerfacecolor="white", markeredgewidth=2)
        key(deltas, handlelength=1.6)

    @np.errstate(all="ignore")
    def compare_costs(
        self, f: Activation, cost: Cost, weight: float, bias: float, rate: float
    ) -> str:
        runs = {name: neuron.train_neuron(name, weight, bias, rate).output for name in COST_LABELS}
        outputs, z = compute_outputs(f, cost, weight, bias, rate), weight + bias
        for line, output in zip(
            [*self.known.values(), self.curve], [*runs.values(), outputs], strict=True
        ):
            line.set_data(range(neuron.EPOCHS + 1), output)
        delta = float(cost.delta(np.array([z]), np.zeros(1))[0])
        self.delta.set_data(Z, abs(cost.delta(Z, 0 * Z)))
        self.start.set_data([z], [abs(delta)])
        if z <= 0 and outputs[0] <= 0.5:
            return "The output starts at or below 0.5, so there is nothing to escape."
        quadratic, entropy = map(describe_outcome, runs.values())
        return (
            f"{self.name.capitalize()} starts with δ = {delta:.3g}. To cross 0.5 it "
            f"{describe_outcome(outputs)}; the quadratic cost {quadratic}, and "
            f"cross-entropy {entropy}."
        )


class Family(ThreeCosts):
    alt = (
        "Two panels for this cost, the quadratic cost and cross-entropy: the size of δ against z, "
        "on a logarithmic scale; and the three learning curves from one start."
    )
    controls = {"q": slider("exponent q", steps(-0.5, 1, 0.05), 0.7), **neuron.CONTROLS}
    presets = {
        "The plain error": {"q": 1},
        "Cross-entropy": {"q": 0},
        "Too steep": {"q": -0.5, "weight": 4, "bias": 4},
    }
    challenge = (
        "At the start, make this cost's δ about 10 times the quadratic cost's, and about a tenth "
        "of cross-entropy's."
    )
    solution = {"q": 0.5, "weight": 2.6}
    main = ("q", "weight")
    name = "this cost"

    def move(self, q: float, weight: float, bias: float, rate: float) -> Reading:
        cost, z = create_family_cost(q), np.array(weight + bias)
        own, quadratic = cost.delta(z, 0), COSTS["quadratic"].by_output["sigmoid"].delta(z, 0)
        ratios = [CROSS_ENTROPY.delta(z, 0) / own, own / quadratic]
        is_met = np.allclose(ratios, 10, rtol=0, atol=1)
        return Reading(self.compare_costs(SIGMOID, cost, weight, bias, rate), is_met)


class Challenger(ThreeCosts):
    """Compares your own `cost` and `output`, as `Neuron` takes them, with the two known costs."""

    alt = (
        "First, δ against z for your cost, beside the quadratic cost's and cross-entropy's. "
        "Second, the three learning curves from one start."
    )
    controls = neuron.CONTROLS
    presets = Slowdown.presets
    main = ("weight",)
    name = "your cost"

    def __init__(
        self, cost: NameOrFormula, output: NameOrFormula = "sigmoid", **settings: Any
    ) -> None:
        output_text = to_text("output", output, ELEMENTWISE_ACTIVATIONS)
        cost_text = to_cost_text(cost, output_text, warn=False)  # this neuron's target is 0
        validate_cost_optimum(output_text, cost_text)
        self.functions = get_activation("output", output_text), get_cost(output_text, cost_text)
        self.description = f"Your cost is {cost}, on the output {output}."
        super().__init__(**settings)

    def notes(self, **values: Any) -> str:
        return f"<p>{escape(self.description)}</p>"

    def move(self, weight: float, bias: float, rate: float) -> Reading:
        return Reading(self.compare_costs(*self.functions, weight, bias, rate))
