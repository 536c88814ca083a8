"""Our entries in hooks.json, and the script that they run.

Codex approves an entry by its text and its position. So ours never change, go last, and move no other.
"""

import re
import shlex
import sys
from pathlib import Path
from typing import Any

from tideover.hosts import shims
from tideover.hosts.codex.wire import KINDS
from tideover.paths import Paths
from tideover.quota.readings import DAY
from tideover.setup import quoting
from tideover.setup.document import Document

SCRIPT = "hook.sh"
TEMPLATE = Path(__file__).with_name("templates") / SCRIPT
# A script that is gone must not give status 2, which would block the prompt.
RUN_IF_THERE = 'test -r "$0" || exit 0; . "$0"'
# When a hook times out its request goes, and that of a job that was handed over never may.
WAIT = 10 * 365 * DAY
TIMEOUTS = {"prompt": WAIT, "step": WAIT, "turn_end": WAIT, "interrupt": 3, "end": 3}
STATUS = "tideover: waiting for quota (see `tideover status`)"

_OURS = re.compile(rf"^exec /bin/sh -c .*[/\\]tideover[/\\]{re.escape(SCRIPT)}'? \w+$")


def script_text(paths: Paths) -> str:
    *python, _, state, config = paths.hook_argv("codex", "")
    places = shlex.join([state, config])
    return shims.fill(TEMPLATE, RUN=shlex.quote(paths.run), PYTHON=shlex.join(python), PATHS=places)


def is_ours(command: object) -> bool:
    return isinstance(command, str) and bool(_OURS.search(command) or "'-m' 'tideover.hook' 'codex'" in command)


def our_groups(document: Document, event: str) -> list[int]:
    groups = document.get(("hooks", event))
    indexes = range(len(groups) if isinstance(groups, list) else 0)
    return [index for index in indexes if is_ours(document.get(("hooks", event, index, "hooks", 0, "command")))]


def commands(document: Document) -> dict[str, list[str]]:
    """Ours as this system would run them, by event."""
    key = "commandWindows" if sys.platform == "win32" else "command"
    groups = ((event, group) for event in KINDS for group in our_groups(document, event))
    hooks = {event: document.get(("hooks", event, group, "hooks", 0)) for event, group in groups}
    return {event: [hook.get(key, hook["command"])] for event, hook in hooks.items()}


class HooksEdit:
    def __init__(self, script: Path, paths: Paths) -> None:
        self._script, self._paths = script, paths

    def add(self, text: str) -> str:
        document = Document(text)
        for event in KINDS:
            if found := our_groups(document, event):
                document = document.set(("hooks", event, found[0], "hooks", 0), self._entry(event))
            else:
                document = document.append(("hooks", event), {"hooks": [self._entry(event)]})
        return document.text

    def remove(self, text: str, original: str) -> str:
        if "tideover" not in text:
            return text
        document, before = Document(text), Document(original)
        for event in reversed(KINDS):
            for index in reversed(our_groups(document, event)):
                group = ("hooks", event, index)
                if document.has((*group, "hooks", 1)):
                    document = document.remove((*group, "hooks", 0), before)
                elif document.has(("hooks", event, index + 1)):  # an empty group keeps the later ones approved
                    document = document.set((*group, "hooks"), [])
                else:
                    document = document.remove(group, before)
        return document.text

    def _entry(self, event: str) -> dict[str, Any]:
        kind = KINDS[event]
        command = quoting.sh(["exec", "/bin/sh", "-c", RUN_IF_THERE, str(self._script), event])
        entry = {"type": "command", "command": command, "timeout": TIMEOUTS.get(kind, 30)}
        if sys.platform == "win32":
            entry["commandWindows"] = shims.command(self._paths, "codex", event)
        if kind in ("prompt", "step"):
            entry["statusMessage"] = STATUS
        if kind == "prompt":  # or all but the ends of a handoff would be put away in a file
            entry["additionalContextLimit"] = 0
        return entry
