"""Lesson 01's explorer against `interact` and bqplot, from a key press to the painted picture.

A step moves the main slider by one option and a jump by five. A first jump comes `REACTION_TIME_MS`
after the slider gets the focus, while prefetching is under way. A cold move is a jump with
prefetching off. The widgets alternate, and a second slider moves before each series, so that no
position is timed twice. The last column counts the presses that had to wait for the kernel.
"""

from collections import defaultdict
from collections.abc import Iterator
from statistics import median
from typing import NamedTuple

from nnlib.explorers import Slowdown

from .hosts import find_output, open_notebook
from .latency_probe import KeyPress, LatencyProbe
from .report import Row, format_duration


class Move(NamedTuple):
    name: str
    key: str
    stride: int
    press_count: int  # in each series
    prefetch: bool = True


COLUMNS = ("Move", "`nnlib`", "`interact`", "bqplot", "Not prefetched")
TOTAL_PRESS_COUNT = 12  # for each move and widget
REACTION_TIME_MS = 200
MOVES = [
    Move("Step", "ArrowRight", 1, press_count=4),
    Move("Jump", "PageUp", 5, press_count=4),
    Move("First jump", "PageUp", 5, press_count=1),
    Move("Cold move", "PageUp", 5, press_count=4, prefetch=False),
]
WIDGETS = [  # the source that creates it, and the selector of its picture's elements
    ("explorers.Slowdown()", ".nnlib-picture svg"),
    ("widget_baselines.InteractBaseline()", ".widget-output img"),
    ("widget_baselines.BqplotBaseline()", ".curve path"),
]


def time_series(probe: LatencyProbe, index: int, move: Move, series: int) -> list[KeyPress]:
    """Press `move.key` on `WIDGETS[index]`, near the defaults. `series` counts from 0."""
    main_name, other_name = Slowdown.main
    main, other = Slowdown.controls[main_name], Slowdown.controls[other_name]
    max_index = len(main.options) - 1
    distance = move.press_count * move.stride
    start_index = max(0, min(main.get_index(main.default) - distance // 2, max_index - distance))
    default_index = other.get_index(other.default)
    other_indices = sorted(range(len(other.options)), key=lambda k: abs(k - default_index))

    def set_option(name: str, option_index: int) -> None:
        probe.execute_code(f"widget_baselines.set_option(widget_{index}, {name!r}, {option_index})")

    output = find_output(probe.page, index)
    sliders = dict(zip(Slowdown.controls, output.get_by_role("slider").all(), strict=True))
    output.evaluate("output => output.scrollIntoView({block: 'center'})")
    probe.execute_code("explorers.neuron.train_neuron.cache_clear()")  # all the widgets share it
    visited_indices = [0, *range(start_index, start_index + distance + 1, move.stride)]
    allowed_indices = range(max_index + 1) if move.prefetch else visited_indices
    probe.execute_code(f"widget_baselines.limit_frames(widget_0, {main_name!r}, {allowed_indices})")
    # Moving the other slider also fetches frames. At index 0, no press can land on one of them.
    set_option(main_name, 0)
    sliders[other_name].focus()
    set_option(other_name, other_indices[1 + series])
    set_option(main_name, start_index)
    probe.watch_picture(output, WIDGETS[index][1])
    sliders[main_name].focus()
    probe.page.wait_for_timeout(REACTION_TIME_MS)
    if move.press_count == 1:
        return [probe.time_key_press(move.key)]
    presses = []
    for _ in range(move.press_count):
        probe.watch_picture(output, WIDGETS[index][1])  # this waits until prefetching has finished
        presses.append(probe.time_key_press(move.key))
    return presses


def run_benchmarks() -> Iterator[Row]:
    presses: dict[tuple[Move, int], list[KeyPress]] = defaultdict(list)
    sources = [f"widget_{k} = {source}\nwidget_{k}" for k, (source, _) in enumerate(WIDGETS)]
    with open_notebook(sources) as page:
        probe = LatencyProbe(page)
        schedule = (m for n in range(TOTAL_PRESS_COUNT) for m in MOVES if n % m.press_count == 0)
        for series, move in enumerate(schedule):
            for index in range(len(WIDGETS)):
                presses[move, index] += time_series(probe, index, move, series)

    for move in MOVES:
        seconds, *baselines = (
            median(press.seconds for press in presses[move, index]) for index in range(len(WIDGETS))
        )
        miss_count = sum(press.used_kernel for press in presses[move, 0])
        cells = [f"{format_duration(other)} ({other / seconds:.1f}×)" for other in baselines]
        yield move.name, format_duration(seconds), *cells, f"{miss_count} of {TOTAL_PRESS_COUNT}"
