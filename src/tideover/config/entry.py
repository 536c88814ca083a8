from typing import NamedTuple


class Entry(NamedTuple):
    """One value as it was found, before it is checked."""

    key: str
    value: object
    spelling: str  # the name that the user wrote, for messages
