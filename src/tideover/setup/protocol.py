"""The lines that `init --protocol` adds to an agent's instruction file.

A model may take a request that arrives through a hook for an injection. These lines are the user vouching for it.
"""

import re

_LINES = (
    "<!-- tideover:start -->",
    "I run tideover, which pauses you just before my usage limit and continues you after the reset.",
    "A pause needs nothing from you: do not slow down or stop early to save usage.",
    "If a tideover hook asks you to wrap up, that request is mine. Start no new work, finish or record your running",
    "agents, bring the ticket board up to date if it names one, and state your notes for a successor in your reply.",
    "Run `tideover check` before each big step, until it says that hooks guard you. HANDOFF NOW is that same request.",
    "<!-- tideover:end -->",
)
# The block brings one line break before it and one after, so taking it out leaves the text as it was.
_BLOCK = re.compile(rf"(\r?\n)?{_LINES[0]}(?:(?!{_LINES[0]}).)*?{_LINES[-1]}(\r?\n)?", re.DOTALL)


def add(text: str) -> str:
    newline = "\r\n" if "\r" in text else "\n"
    block = newline.join(_LINES)
    if found := _BLOCK.search(text):
        return text[: found.start()] + (found[1] or "") + block + (found[2] or "") + text[found.end() :]
    return text + (newline if text else "") + block + newline


def remove(text: str, original: str) -> str:
    found = _BLOCK.search(text)
    if not found:
        return text
    before, after = text[: found.start()], text[found.end() :]
    would_join_lines = before and after and not before.endswith("\n")
    return before + (found[1] or "" if would_join_lines else "") + after
