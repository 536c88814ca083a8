"""Our part of config.toml: the approvals that Codex has recorded there for our hooks."""

import re
import tomllib
from collections.abc import Iterable
from typing import Any

from tideover.setup.jsonc import Malformed

# A table as Codex writes it: after a blank line, and with no comment or blank line inside.
_TABLE = r"(?:\r?\n)?^[ \t]*\[{header}\][ \t]*(?:\r?\n|\Z)(?:[ \t]*[\w\"].*(?:\n|\Z))*"


def parse(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text.removeprefix("\ufeff"))
    except tomllib.TOMLDecodeError as error:
        raise Malformed(f"not TOML: {error}") from error


def approval_key(hooks_file: object, event: str, group: int) -> str:
    return f"{hooks_file}:{re.sub('(?<=.)(?=[A-Z])', '_', event).lower()}:{group}:0"


def without_approvals(text: str, keys: Iterable[str]) -> str:
    edited = text
    for key in keys:
        spellings = "|".join(re.escape(spelling) for spelling in (key, key.replace("\\", "\\\\")))
        edited = _without_table(edited, rf"hooks\.state\.[\"'](?:{spellings})[\"']")
    if edited != text and not parse(edited).get("hooks", {}).get("state"):
        edited = _without_table(edited, r"hooks\.state")
    return edited


def _without_table(text: str, header: str) -> str:
    found = re.search(_TABLE.format(header=header), text, re.MULTILINE)
    if not found:
        return text
    before, after = text[: found.start()], text[found.end() :]
    return before + ("\n" if before and after and not before.endswith("\n") else "") + after
