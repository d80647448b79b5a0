"""Lesson 16: the escape under a policy's expected reward, and under a generator's two costs."""

import math
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ..activations import FloatArray, sigmoid, sigmoid_prime
from ..plots.palette import GREY, INK, CurveStyle, get_curve_style
from .controls import menu, slider, steps
from .explorer import Explorer, key
from .formatting import format_signed
from .frames import Reading
from .marks import Axes, moving

Z = np.linspace(-4, 10, 57)
STEPS = np.geomspace(1, 1e6, 121)


class Objective(NamedTuple):
    label: str
    delta: Callable[[FloatArray], FloatArray]
    integral: Callable[[FloatArray], FloatArray]  # of 1/δ from 0 to z: η times the law
    style: CurveStyle


OBJECTIVES = {
    "reward": Objective(
        "expected reward",
        sigmoid_prime,
        lambda z: 2 * (z + np.sinh(z)),
        get_curve_style("expected_reward"),
    ),
    "minimax": Objective(
        "minimax",
        lambda z: sigmoid(-z),
        lambda z: z + np.expm1(z),
        get_curve_style("minimax"),
    ),
    "cross_entropy": Objective(
        "cross-entropy", sigmoid, lambda z: z - np.expm1(-z), get_curve_style("cross_entropy")
    ),
}


def compute_path(objective: Objective, start: float, rate: float) -> tuple[FloatArray, FloatArray]:
    """Return steps from 1 to the escape, and z at each of them, by the law."""
    zs = np.linspace(start, 0, 400)
    times = (objective.integral(zs[:1]) - objective.integral(zs)) / rate
    shown_steps = np.union1d(STEPS[times[-1] > STEPS][::3], times[::21])
    shown_steps = shown_steps[shown_steps >= 1]
    return shown_steps, np.interp(shown_steps, times, zs)


@lru_cache(128)
def sample_reinforce(start: float, rate: float, batch_size: int) -> tuple[FloatArray, FloatArray]:
    """Return step 0 and each step that has a reward, with z after it, until z reaches 0.

    Other steps leave z unchanged, so this draws the number of actions up to the next reward.
    """
    generator, step, z = np.random.default_rng(0), 0, start
    path = [(step, z)]
    while z > 0:
        right_probability = 1 / (1 + math.exp(z))
        skipped_count, index = divmod(generator.geometric(right_probability) - 1, batch_size)
        reward_count = 1 + generator.binomial(batch_size - 1 - index, right_probability)
        step += skipped_count + 1
        z -= rate * (1 - right_probability) * reward_count / batch_size
        path.append((step, z))
    rewarded_steps, zs = np.transpose(path)
    return rewarded_steps, zs


class Objectives(Explorer):
    alt = (
        "Two panels for the expected reward, the minimax cost and cross-entropy: δ against z; and "
        "z against the step, by the law. With the expected reward, dots show one run of REINFORCE."
    )
    controls = {
        "start": slider("start z₀", steps(2, 10, 0.5), 8),
        "objective": menu("objective", {v.label: k for k, v in OBJECTIVES.items()}, "reward"),
        "rate": slider("learning rate η", [0.05, 0.1, 0.2, 0.3, 0.5, 1], 0.3),
        "batch": slider("REINFORCE's batch size", [1, 4, 16, 64], 64),
    }
    presets = {
        "A little wrong": {"start": 2},
        "One action in each step": {"batch": 1},
        "A GAN's generator": {"objective": "minimax"},
    }
    challenge = (
        "Make cross-entropy need about 60 steps, and the minimax cost about 25 times as many."
    )
    solution = {"start": 5, "objective": "minimax", "rate": 0.1}
    main = ("start", "objective")
    keyed = True

    def draw(self, deltas: Axes, paths: Axes) -> None:
        deltas.set(xlim=(Z[0], Z[-1] + 0.4), yscale="log", ylim=(1e-5, 3), yticks=[1e-4, 1e-2, 1])
        deltas.set(xlabel="z (larger is more wrong)", ylabel="δ", title="Size of δ")
        for name, objective in OBJECTIVES.items():
            deltas.plot(Z, objective.delta(Z), label=name.replace("_", "-"), **objective.style)
        self.start_point = moving(deltas, "o", color=INK, markerfacecolor="white", mew=2)
        key(deltas, handlelength=1.8)
        paths.set(xscale="log", xlim=(0.8, 1e6), xticks=[1, 1e2, 1e4, 1e6], ylim=(-1.2, 10.5))
        paths.set(xlabel="step", ylabel="z", title="z during training, by the law")
        paths.axhline(0, color=GREY, linewidth=1)
        self.paths = {name: moving(paths, **each.style) for name, each in OBJECTIVES.items()}
        self.run = moving(paths, ".", color=INK, markersize=5, label="one run of REINFORCE")
        key(paths, bbox_to_anchor=(0.45, -0.23))

    def move(self, start: float, objective: str, rate: float, batch: int) -> Reading:
        times = {}
        for name, line in self.paths.items():
            shown_steps, zs = compute_path(OBJECTIVES[name], start, rate)
            times[name] = shown_steps[-1]
            is_shown = name in (objective, "cross_entropy")
            line.set_data(*((shown_steps, zs) if is_shown else ([], [])))
        delta = float(OBJECTIVES[objective].delta(np.array(start)))
        self.start_point.set_data([start], [delta])
        sentence = f"δ starts at {format_signed(delta)}, and the law gives {times[objective]:,.0f}"
        sentence += " steps."
        if objective != "cross_entropy":
            sentence += f" Cross-entropy needs {times['cross_entropy']:,.0f}."
        self.run.set_data([], [])
        if objective == "reward":
            rewarded_steps, zs = sample_reinforce(start, rate, batch)
            last_step = rewarded_steps[-1]
            shown_steps = np.append(np.unique(STEPS[last_step > STEPS].round()), last_step)
            self.run.set_data(
                shown_steps, zs[rewarded_steps.searchsorted(shown_steps, "right") - 1]
            )
            sentence += (
                f" One run of REINFORCE took {last_step:,.0f} steps, and "
                f"{len(rewarded_steps) - 1:,} of them had a reward."
            )
        ratio = times[objective] / times["cross_entropy"]
        is_met = objective == "minimax" and 54 < times["cross_entropy"] < 66 and 22 < ratio < 28
        return Reading(sentence, is_met)
