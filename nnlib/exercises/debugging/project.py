"""The networks that a student measures, and the check of a diagnosis and its repair."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from ...model.validation import validate_integer
from ..checker.exercise import Exercise
from ..checker.feedback import Diagnosis, Feedback, reject_answer
from .causes import CAUSES
from .experiment import EPOCHS, TARGET_ACCURACY, Experiment, Outcome
from .report import Report
from .settings import Settings, UnknownSettingError, suggest_name

NETWORK_NAMES = "ABCDEFG"
MAX_CHANGE_COUNT = 2
CHECK_SEED_COUNT, MAX_FAILURE_COUNT = 3, 1
RATE_FACTORS = (1, 0.3, 3, 0.1, 10)  # a right repair can move the best learning rate
ANSWER_FORMAT = 'Write `dict(cause="...", setting=value)`, with a cause and a setting of your own.'


class Network:
    """A network on the project's task. Its `seed` is the only one that `measure` uses."""

    def __init__(self, settings: Settings, seed: int) -> None:
        self.settings, self.seed = settings, seed

    def __repr__(self) -> str:
        return "<a network to debug: call its measure()>"

    @cached_property
    def reference(self) -> Experiment:
        return Experiment(Settings(), self.seed)

    def measure(self, **changes: object) -> Report:
        """Return the measurements of this network, or of a copy with `changes` to its settings."""
        return Report(Experiment(self.settings.apply_changes(changes), self.seed), self.reference)


class FaultyNetwork(Network, Exercise):
    """A right answer names `cause`, and has changes that remove its symptom and then learn."""

    def __init__(self, cause: str, seed: int) -> None:
        super().__init__(CAUSES[cause].settings, seed)
        self.cause = cause
        self.check_seeds = [seed + offset for offset in range(1, CHECK_SEED_COUNT + 1)]

    def grade(self, answer: object) -> Feedback:
        if not isinstance(answer, Mapping):
            message = f"The answer is a dict, but this is of type {type(answer).__name__}."
            return reject_answer(Diagnosis("wrong-type", f"{message} {ANSWER_FORMAT}"))
        changes = dict(answer)
        diagnosis = self.diagnose_cause(changes.pop("cause", None)) or diagnose_changes(changes)
        if diagnosis:
            return reject_answer(diagnosis)
        settings = self.settings.apply_changes(changes)
        evidence = CAUSES[self.cause].detect(Experiment(settings, self.seed))
        if evidence.is_present:
            message = (
                "The cause is right, but your change does not remove it. A repair must remove it, "
                f"even if the network now learns. {evidence.measurement}"
            )
            return reject_answer(Diagnosis("cause-remains", message))
        return self.grade_training(settings, [1] if "learning_rate" in changes else RATE_FACTORS)

    def diagnose_cause(self, cause: object) -> Diagnosis | None:
        if cause is None:
            return Diagnosis("missing-cause", f"The answer has no `cause`. {ANSWER_FORMAT}")
        name = re.sub(r"[\s-]+", "_", str(cause).strip().lower())
        if name not in CAUSES:
            message = f"There is no cause {cause!r}. {suggest_name(name, CAUSES)}"
            return Diagnosis("unknown-cause", message)
        if name == self.cause:
            return None
        evidence = CAUSES[name].detect(Experiment(self.settings, self.seed))
        message = f"With that cause, {CAUSES[name].symptom}. {evidence.measurement}"
        return Diagnosis(f"not-{name.replace('_', '-')}", message)

    def grade_training(self, settings: Settings, rate_factors: Sequence[float]) -> Feedback:
        """Pass if, at any one learning rate, most of `check_seeds` reach TARGET_ACCURACY."""
        failures: list[Outcome] = []
        for factor in rate_factors:
            rate = factor * settings.learning_rate
            accuracies, failure_count = [], 0
            for seed in self.check_seeds:
                outcome = Experiment(replace(settings, learning_rate=rate), seed).outcome
                accuracies.append(f"{outcome.accuracy:.0%}")
                if outcome.accuracy < TARGET_ACCURACY:
                    failures.append(outcome)
                    failure_count += 1
                if failure_count > MAX_FAILURE_COUNT:
                    break
            else:
                message = f"With learning_rate={rate:.2g}, the test accuracies on new seeds are"
                return Feedback("right", f"{message} {', '.join(accuracies)}.")
        if all(outcome.has_diverged for outcome in failures):
            message = "The cause is right, but training diverges with your change."
            return reject_answer(Diagnosis("diverged", message))
        message = (
            f"The cause is right, but on most new seeds the test accuracy is under "
            f"{TARGET_ACCURACY:.0%} after {EPOCHS} epochs. Pass your change to `measure`, and look "
            "for what is still wrong."
        )
        return reject_answer(Diagnosis("low-accuracy", message))


def diagnose_changes(changes: Mapping[Any, Any]) -> Diagnosis | None:
    try:
        Settings().apply_changes(changes)
    except UnknownSettingError as error:
        return Diagnosis("unknown-setting", str(error))
    except ValueError as error:
        return Diagnosis("invalid-setting", str(error))
    if not changes:
        return Diagnosis("missing-repair", "The cause is right. Now add a setting that repairs it.")
    if len(changes) > MAX_CHANGE_COUNT:
        message = f"A repair may have up to {MAX_CHANGE_COUNT} settings, got {len(changes)}."
        return Diagnosis("too-many-changes", message)
    return None


def create_networks(seed: int) -> dict[str, FaultyNetwork]:
    """Return networks "A" to "G". `seed` fixes which has which cause, their data and weights."""
    validate_integer("seed", seed, minimum=0)
    generator = np.random.default_rng(seed)
    causes = generator.permutation(list(CAUSES)).tolist()
    seeds = generator.integers(2**31, size=len(causes)).tolist()
    return dict(zip(NETWORK_NAMES, map(FaultyNetwork, causes, seeds), strict=True))
