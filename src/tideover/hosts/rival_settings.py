"""Carries over what the user had changed in Brink's or Agent Quota Guard's settings, once."""

import sys
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from tideover.config import inherited, toml, values
from tideover.config.entry import Entry, flatten
from tideover.config.keys import PARSERS
from tideover.config.values import BadValue
from tideover.errors import UserError
from tideover.setup import files
from tideover.setup.document import Document
from tideover.setup.plan import Plan

HEADER = "# `tideover init` took these from another guard's settings."

# A value that was never changed says nothing about the user: Brink's starter file, for one, has resume off.
BRINK_DEFAULTS = {
    "thresholds.five_hour.warn": [75, 85],
    "thresholds.five_hour.pause": 93,
    "thresholds.seven_day.warn": [80, 90],
    "thresholds.seven_day.pause": 95,
    "notify.desktop": True,
    "projection.enabled": True,
    "staleness.enabled": True,
    "staleness.max_age_sec": 300,
    "resume.enabled": False,
    "resume.in_place": True,
    "resume.skip_permissions": False,
    "resume.max_chain": 5,
    "resume.buffer_seconds": 90,
    "watchdog.mode": "off",
    "watchdog.cancel_window_seconds": 60,
    "watchdog.max_revives_per_hour": 3,
}
BUDGET_GUARD_DEFAULTS = {
    "BUDGET_WARN_ONCE": ("80",),
    "BUDGET_WARN_REPEAT": ("90",),
    "BUDGET_SOFT": ("90",),
    "BUDGET_HARD": ("92", "99"),  # by version
    "BUDGET_SKIP_TTL": ("1800",),
    "BUDGET_CHECKPOINT": (".agent/checkpoint.md",),
}
NEVER_TAKEN = {
    "resume.skip_permissions": "grants permissions, which only you may do",
    "resume.continue_prompt": "was written for Brink's way of resuming",
}


def adopt(plan: Plan, env: Mapping[str, str], config_file: Path) -> None:
    if not (folder := env.get("USERPROFILE" if sys.platform == "win32" else "HOME")):
        return
    home = Path(folder)
    try:
        own = files.read(config_file)
        if HEADER in (own or ""):
            return
        taken = {
            **_accept(plan, path := home / ".budget-guard" / "config", _budget_guard_changes(path)),
            **_accept(plan, path := home / ".claude" / "brink" / "config.json", _brink_changes(path)),
        }
    except UserError as error:  # no reason to leave the agent unguarded
        plan.notes.append(f"No other guard's settings were taken: {error}")
        return
    lines = [toml.assignment(key, value) for key, value in taken.items()]
    if lines and own is None:
        plan.put(config_file, "\n".join([HEADER, *lines, ""]))
        plan.notes += (f"Taken from another guard's settings: {line}" for line in lines)
    else:
        plan.notes += (f"Not taken, because you already have {config_file}: {line}" for line in lines)


def _accept(plan: Plan, source: Path, changes: Iterator[Entry]) -> dict[str, object]:
    taken = {}
    for key, value, spelling in changes:
        try:
            if key in NEVER_TAKEN or key not in PARSERS:
                raise BadValue(NEVER_TAKEN.get(key, "has no counterpart"))
            taken[key] = PARSERS[key](value)
        except BadValue as error:
            plan.notes.append(f"Not taken from {source}: {spelling} {error}.")
    return taken


def _brink_changes(path: Path) -> Iterator[Entry]:
    for entry in flatten(Document.read(path, trailing_commas=True).get(()) or {}):
        is_comment = any(name.startswith("_") for name in entry.key.split("."))
        if not is_comment and not _means(entry.value, BRINK_DEFAULTS.get(entry.key)):
            yield entry


def _budget_guard_changes(path: Path) -> Iterator[Entry]:
    variables = inherited.assignments((files.read(path) or "").removeprefix("\ufeff"))
    changed = {
        name: value
        for name, value in variables.items()
        if not any(_means(value, default) for default in BUDGET_GUARD_DEFAULTS.get(name, ()))
    }
    yield from inherited.translate(changed)
    yield from (Entry(name, value, name) for name, value in changed.items() if not inherited.KEYS.get(name))


def _means(value: object, default: object) -> bool:
    """A default is one however it is spelt: 93, "93" or "93%"."""
    for parse in (values.percents, values.amount, values.switch):
        with suppress(BadValue):
            return parse(default) == parse(value)
    return value == default
