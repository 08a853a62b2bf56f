"""A bar for long work, in a terminal or a notebook."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

LONG = 3.0  # seconds, after which work in a notebook shows its progress unasked


@contextmanager
def progress_bar(total: int, shown: bool | None, unit: str = "run", title: str = "") -> Iterator[Callable]:
    """Gives the function that counts work as done. If `shown` is None, only long work in a notebook shows it."""
    if not (shown or (shown is None and in_a_notebook())):
        yield lambda done=1: None  # even a hidden bar would hold a lock of the system's
        return
    from tqdm import tqdm

    options: dict[str, Any] = {"disable": None}
    if in_a_notebook():
        options = {"file": NotebookLine(), "delay": 0 if shown else LONG, "ncols": 80, "ascii": False}
    with tqdm(desc=title, total=total, unit=unit, leave=False, **options) as bar:
        yield bar.update


def in_a_notebook() -> bool:
    return "IPython" in sys.modules and hasattr(sys.modules["IPython"].get_ipython(), "kernel")


class NotebookLine:
    """One line of a cell's output, which each write replaces. It needs no widgets, and leaves no text behind."""

    handle: Any = None

    def write(self, text: str) -> None:
        line = {"text/plain": text.strip()} if text.strip() else {}
        if self.handle:
            self.handle.update(line, raw=True)
        elif line:
            self.handle = sys.modules["IPython.display"].display(line, raw=True, display_id=True)
