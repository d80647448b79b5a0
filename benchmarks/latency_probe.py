"""Time a key press in JupyterLab with the page's clock. stopwatch.js is the part in the page.

The time runs from the key event's time stamp until the browser has painted the whole new picture:
the last DOM change is in, any image is decoded, and style, layout and paint are done. It includes
a wait of up to 1/60 s for a display frame, and excludes rasterisation, for every widget alike.
"""

import random
from pathlib import Path
from typing import NamedTuple

from playwright.sync_api import Locator, Page


class KeyPress(NamedTuple):
    seconds: float
    used_kernel: bool  # whether the kernel sent an explorer's frame before the picture changed


class LatencyProbe:
    def __init__(self, page: Page) -> None:
        self.page = page
        page.evaluate(Path(__file__).with_name("stopwatch.js").read_text("utf-8"))

    def execute_code(self, code: str) -> None:
        """Run `code` in the kernel, and wait until the kernel and the page are idle."""
        self.page.evaluate("code => stopwatch.execute(code)", code)
        self.page.evaluate("stopwatch.settle()")

    def watch_picture(self, output: Locator, picture_selector: str) -> None:
        """Wait until the kernel and the page are idle, and then record the picture's changes."""
        output.evaluate("(output, selector) => stopwatch.watch(output, selector)", picture_selector)

    def time_key_press(self, key: str) -> KeyPress:
        """Press `key` on the focused element, and time the last change to the watched picture."""
        self.page.wait_for_timeout(random.uniform(0, 1000 / 60))  # any phase of a display frame
        self.page.keyboard.press(key)
        last_change = self.page.evaluate("stopwatch.read()")[-1]
        return KeyPress(last_change["painted"], last_change["asked"])
