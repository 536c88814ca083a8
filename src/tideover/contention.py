"""Windows refuses to replace or delete a file while an agent, another hook or a virus scanner has it open."""

import sys
import time
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")

RETRIES = 20 if sys.platform == "win32" else 0
PAUSE = 0.1


def outwait(action: Callable[[], T]) -> T:
    for _ in range(RETRIES):
        try:
            return action()
        except PermissionError:
            time.sleep(PAUSE)
    return action()
