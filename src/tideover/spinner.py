"""Says what a command is waiting for, once that has taken a moment, and only on a terminal.

It is not rich's, whose import would itself take seconds in a thread beside one that is reading a large transcript.
"""

import itertools
import os
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

DELAY = 0.5
FRAME = 0.12


@contextmanager
def showing(activity: str) -> Iterator[None]:
    """Print nothing inside the block. The line is gone when it ends."""
    if not (sys.stderr and sys.stderr.isatty()):  # a windowless process has none
        yield
        return
    done = threading.Event()
    painter = threading.Thread(target=_paint, args=(activity, done), daemon=True)
    painter.start()
    try:
        yield
    finally:
        done.set()
        painter.join()


def _paint(activity: str, done: threading.Event) -> None:
    began, frames, line = time.monotonic(), itertools.cycle("|/-\\"), ""
    with suppress(OSError):  # the terminal may be closed meanwhile
        while not done.wait(FRAME if line else DELAY):
            room = (os.get_terminal_size(sys.stderr.fileno()).columns or 80) - 1  # a line that wraps cannot be redrawn
            line = f"{next(frames)} {activity} ({time.monotonic() - began:.0f} s)"[:room]
            print(f"\r{line}", end="", file=sys.stderr, flush=True)
        if line:  # spaces and no escape, which an old Windows console would print
            print(f"\r{' ' * len(line)}\r", end="", file=sys.stderr, flush=True)
