"""Where a session's handoff is kept. Apart from `storage`, so that a hook can ask at no cost."""

import os


def path(folder: str, host: str, session: str) -> str:
    # The id comes from outside, and must not lead out of the folder.
    name = "".join(c if c.isascii() and (c.isalnum() or c in "-_") else f"%{ord(c):02x}" for c in session)
    return os.path.join(folder, f"{host}-{name}.md")
