"""Our entries in a JSON file of hooks, which may also hold the user's own."""

import json
import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from tideover.setup.document import Document, Route
from tideover.setup.findings import Finding, fault, ok

MARKER = "tideover.hook"


class HookEntries(NamedTuple):
    section: str  # the member that maps each event to a list
    entries: Mapping[str, Any]  # by event: a hook, or a group with its hooks under "hooks"
    version: int = 0  # of the format, if the file must state one

    def add(self, text: str) -> str:
        document = Document(text)
        if self.version and not document.has(("version",)):
            document = document.set(("version",), self.version)
        if self._as_wanted(document):
            return document.text
        document = self._without_ours(document, document)
        for event, entry in self.entries.items():
            document = document.append((self.section, event), entry)
        return document.text

    def remove(self, text: str, original: str) -> str:
        if MARKER not in text:
            return text  # even if it is broken: none of it is ours
        before = Document(original)
        document = self._without_ours(Document(text), before)
        needed_by_theirs = document.get((self.section,)) and not before.has((self.section,))
        if self.version and not before.has(("version",)) and not needed_by_theirs:
            document = document.remove(("version",), before)
        return document.text

    def commands(self, path: Path) -> dict[str, list[str]]:
        """Ours as they stand in the file, by event."""
        document = Document.read(path)
        found: dict[str, list[str]] = {}
        for route in self._ours(document):
            entry = document.get(route)
            for hook in entry.get("hooks", [entry]):
                found.setdefault(str(route[1]), []).extend(value for value in hook.values() if MARKER in str(value))
        return found

    def examine(self, path: Path, init: str) -> Finding:
        commands = [command for commands in self.commands(path).values() for command in commands]
        if not commands:
            return fault("The hooks are not installed.", f"Run `{init}`.")
        if self._as_wanted(Document.read(path)):
            return ok("The hooks are installed and up to date.")
        interpreter = re.match(r"(?:powershell .*? \^& |& )?'?(.+?)'? '?-I\b", commands[0])
        if interpreter and not os.path.exists(interpreter[1]):
            return fault(f"The hooks' interpreter is gone: {interpreter[1]}", f"Run `{init}`.")
        return fault(f"The hooks in {path} are out of date, or were edited.", f"Run `{init}`.")

    def _as_wanted(self, document: Document) -> bool:
        ours = [(route[1], document.get(route)) for route in self._ours(document)]
        return len(ours) == len(self.entries) and dict(ours) == self.entries

    def _without_ours(self, document: Document, original: Document) -> Document:
        for route in reversed(list(self._ours(document))):
            document = document.remove(route, original)
        return document

    def _ours(self, document: Document) -> Iterator[Route]:
        """A group is ours only if all of its hooks are: the user may have added one to it."""
        section = document.get((self.section,))
        for event, entries in section.items() if isinstance(section, dict) else ():
            for index, entry in enumerate(entries if isinstance(entries, list) else ()):
                hooks = entry.get("hooks") if isinstance(entry, dict) else None
                if isinstance(hooks, list) and not all(map(_is_ours, hooks)):
                    places = (place for place, hook in enumerate(hooks) if _is_ours(hook))
                    yield from ((self.section, event, index, "hooks", place) for place in places)
                elif _is_ours(entry):
                    yield (self.section, event, index)


def _is_ours(entry: object) -> bool:
    return isinstance(entry, dict) and MARKER in json.dumps(entry)
