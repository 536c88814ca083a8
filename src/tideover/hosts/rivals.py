"""Other usage guards in an agent's settings. We only point them out: their entries are not ours to remove."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from tideover.setup import findings
from tideover.setup.findings import Finding

# Whole file names, so that a user's own my-brink.js is not taken for one.
_SCRIPTS = {
    "Brink": re.compile(r"(?<![\w.-])(brink|statusline-brink|statusline-wrap)\.js\b"),
    "Agent Quota Guard": re.compile(r"(?<![\w.-])\.budget-guard[/\\]bin[/\\]"),
    "Handoff Watch": re.compile(r"(?<![\w.-])usage-watch\.(sh|ps1)\b"),
}


def find(settings: Path, content: Mapping[str, object]) -> Iterator[Finding]:
    hooks = content.get("hooks")
    places = {f"hooks.{event}": groups for event, groups in hooks.items()} if isinstance(hooks, dict) else {}
    places["statusLine"] = content.get("statusLine")
    for rival, script in _SCRIPTS.items():
        if found := [place for place, value in places.items() if any(map(script.search, _texts(value)))]:
            yield findings.warning(
                f"{rival} is installed too, and two guards fight: it ends turns that tideover would continue.",
                f"Run its uninstaller, or remove its commands from {', '.join(found)} in {settings}.",
            )


def _texts(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _texts(inner)
