"""Reading only what a JSONL transcript has gained."""

import json
import os
from collections.abc import Callable, Iterator
from datetime import datetime
from typing import Any

FIRST_LOOK = 512_000  # enough of a resumed transcript to hold its last response
LARGEST_GAIN = 8_000_000


def new_lines(path: str, offset: int) -> tuple[list[bytes], int]:
    """The whole lines past `offset`, and where they end. An offset of -1 reads just the end of the file."""
    try:
        size = os.stat(path).st_size
        if size == offset:
            return [], offset
        start = max(offset, size - LARGEST_GAIN) if 0 <= offset < size else max(0, size - FIRST_LOOK)
        with open(path, "rb") as file:
            file.seek(start)
            *lines, torn = file.read(size - start).split(b"\n")
    except OSError:
        return [], max(offset, 0)
    return lines, size - len(torn)


def records(lines: list[bytes], *needles: bytes) -> Iterator[dict[str, Any]]:
    """Decode the lines that contain one of the needles. Most do not, and those are the long ones."""
    for line in lines:
        if any(needle in line for needle in needles):
            try:
                record = json.loads(line)
            except ValueError:
                continue
            if isinstance(record, dict):
                yield record


def watch(path: str, needle: bytes, matches: Callable[[dict[str, Any]], bool], since: float) -> Callable[[], bool]:
    """A test, cheap to repeat, of whether the transcript has gained a matching record dated `since` or later."""
    offset = -1

    def has_come() -> bool:
        nonlocal offset
        lines, offset = new_lines(path, offset)
        return any(matches(record) and epoch(record.get("timestamp")) >= since for record in records(lines, needle))

    return has_come


def epoch(stamp: object) -> float:
    """Epoch seconds or ISO text as epoch seconds. Anything else is 0, which lies before every window."""
    if isinstance(stamp, int | float):
        return stamp
    try:
        return datetime.fromisoformat(str(stamp)).timestamp()
    except ValueError:
        return 0
