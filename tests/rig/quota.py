"""A subscription's meters. Amounts are in points: percent of a window."""

import math
import threading
import time
from typing import NamedTuple

SOON = 20
HOUR = 3600
DAY = 24 * HOUR

# A guard waits for the reset that it was told of, so a test needs one that is near, yet comes after the pause
# however slow the machine is. A window therefore postpones its reset while it is still being filled.
FILLED = 90
NOTICE = 8  # the fewest seconds between the last spending and the reset


class Reset(NamedTuple):
    at: float
    used: float


class Window:
    def __init__(self, length, tokens_per_point, model=None):
        self.length = length
        self.tokens_per_point = tokens_per_point
        self.model = model  # part of the name of the only model that counts against it
        self.resets = []
        self.set(used=0, resets_in=length)

    def set(self, *, used, resets_in):
        """The clock starts when a client first asks, so a slow start costs none of the time."""
        self.used, self._resets_in, self.resets_at = used, resets_in, None

    def reset(self):
        """Called by a test, this is an early reset, which nobody was told of."""
        self.resets.append(Reset(min(time.time(), self.resets_at or math.inf), self.used))
        self.set(used=0, resets_in=self.length)

    def advance(self):
        if self.resets_at and time.time() >= self.resets_at and self.used >= FILLED:
            self.reset()
        if self.resets_at is None:
            self.resets_at = math.ceil(time.time() + self._resets_in)
        if self.used < FILLED:
            self._give_notice()

    def spend(self, tokens):
        self.used = round(self.used + tokens / self.tokens_per_point, 6)
        self._give_notice()

    def applies_to(self, model):
        return self.model is None or self.model in model

    def _give_notice(self):
        if self.resets_at - time.time() < NOTICE:
            self.resets_at = math.ceil(time.time() + 2 * NOTICE)


class Quota:
    def __init__(self):
        self.five_hour = Window(5 * HOUR, tokens_per_point=1000)
        self.seven_day = Window(7 * DAY, tokens_per_point=10_000)
        self.per_model = []
        self.extra_usage = False  # a full window is billed for, and nothing is refused
        self.lock = threading.RLock()

    @property
    def windows(self):
        return [self.five_hour, self.seven_day, *self.per_model]

    def limit_model(self, model, *, used, resets_in):
        window = Window(7 * DAY, tokens_per_point=1000, model=model)
        window.set(used=used, resets_in=resets_in)
        self.per_model.append(window)
        return window

    def advance(self):
        with self.lock:
            for window in self.windows:
                window.advance()

    def full_window(self, model):
        full = [window for window in self.windows if window.applies_to(model) and window.used >= 100]
        return max(full, key=lambda window: window.resets_at, default=None)

    def charge(self, tokens, model=""):
        """Return whether the request is served. A test that calls this is a spender on another machine."""
        with self.lock:
            self.advance()
            if self.full_window(model) and not self.extra_usage:
                return False
            for window in self.windows:
                if tokens and window.applies_to(model):
                    window.spend(tokens)
            return True
