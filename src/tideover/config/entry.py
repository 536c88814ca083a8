from collections.abc import Iterator, Mapping
from typing import NamedTuple


class Entry(NamedTuple):
    """One value as it was found, before it is checked."""

    key: str
    value: object
    spelling: str  # the name that the user wrote, for messages


def flatten(table: Mapping[str, object], prefix: str = "") -> Iterator[Entry]:
    for name, value in table.items():
        key = prefix + name.lower()
        if isinstance(value, dict):
            yield from flatten(value, f"{key}.")
        else:
            yield Entry(key, value, f"{key!r:.60}")
