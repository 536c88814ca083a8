"""A client has one status line. We wrap the user's command, which stays in the settings as our argument."""

import shlex
from pathlib import Path
from typing import NamedTuple

from tideover.hosts import shims
from tideover.paths import Paths
from tideover.setup import quoting
from tideover.setup.document import Document
from tideover.setup.jsonc import Malformed

SCRIPT = "statusline.sh"

_STATUS_LINE = ("statusLine",)
_COMMAND = ("statusLine", "command")


def script_text(paths: Paths, host: str) -> str:
    return shims.fill(shims.TEMPLATES / SCRIPT, HOOK=quoting.sh(paths.hook_argv(host, "statusline")))


class StatusLineEdit(NamedTuple):
    script: Path
    companion: tuple[str, object]  # a sibling of the command, and what it is set to if it is missing
    only_when_alone: bool = False  # the sibling is not set beside a command of the user's

    def is_in(self, text: str) -> bool:
        return self._arguments(_command(Document(text))) is not None

    def add(self, text: str) -> str:
        settings = Document(text)
        if settings.has(_COMMAND) and not isinstance(settings.get(_COMMAND), str):
            raise Malformed("statusLine.command: expected text")
        theirs = self._arguments(command := _command(settings))
        if theirs is None:
            if self.script.as_posix() in command:
                return text  # another tool has wrapped us
            theirs = [command] if command else []
        if settings.get(_STATUS_LINE) is None:
            settings = settings.set(_STATUS_LINE, {"type": "command"})
        settings = settings.set(_COMMAND, " ".join([quoting.sh(["sh", str(self.script)]), *map(shlex.quote, theirs)]))
        sibling, value = (*_STATUS_LINE, self.companion[0]), self.companion[1]
        is_wanted = not settings.has(sibling) and not (theirs and self.only_when_alone)
        return (settings.set(sibling, value) if is_wanted else settings).text

    def remove(self, text: str, original: str) -> str:
        if SCRIPT not in text:
            return text  # even if it is broken: none of it is ours
        settings, before = Document(text), Document(original)
        theirs = self._arguments(command := _command(settings))
        if theirs is None:
            if self.script.as_posix() in command:
                raise Malformed(f"statusLine.command: another command calls {self.script}, and would break without it")
            return text
        sibling, value = (*_STATUS_LINE, self.companion[0]), self.companion[1]
        if settings.get(sibling) == value and not before.has(sibling) and not (theirs and self.only_when_alone):
            settings = settings.remove(sibling, before)
        if theirs or before.get(_COMMAND) == "":
            return settings.restore(_COMMAND, "".join(theirs), before).text
        if before.get(_STATUS_LINE) is not None and not before.has(_COMMAND):
            return settings.remove(_COMMAND, before).text
        if before.has(_STATUS_LINE) and before.get(_STATUS_LINE) is None:
            return settings.restore(_STATUS_LINE, None, before).text
        return settings.remove(_STATUS_LINE, before).text

    def _arguments(self, command: str) -> list[str] | None:
        """What our script is given, or None if the command is not a call of it."""
        try:
            words = shlex.split(command)
        except ValueError:
            return None
        # Not the whole path: settings may have been copied from another profile or machine.
        if words[:1] == ["sh"] and len(words) in (2, 3) and Path(words[1]).parts[-3:] == self.script.parts[-3:]:
            return words[2:]
        return None


def _command(settings: Document) -> str:
    command = settings.get(_COMMAND)
    return command if isinstance(command, str) else ""
