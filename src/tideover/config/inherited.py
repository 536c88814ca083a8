"""What teams have committed or exported for Agent Quota Guard and Handoff Watch keeps its meaning here."""

from collections.abc import Iterator, Mapping

from tideover.config.entry import Entry
from tideover.config.keys import PAUSE_LINES, WARNINGS
from tideover.config.settings import Settings
from tideover.config.values import BadValue, amount

PROJECT_FILE = ".budget-guard.conf"

# Where two names lead to one key, the later wins.
KEYS = {
    "CLAUDE_USAGE_HANDOFF_PCT": (*PAUSE_LINES, "thresholds.context.handoff"),
    "BUDGET_WARN_ONCE": WARNINGS,
    "BUDGET_SOFT": WARNINGS,
    "BUDGET_WARN_REPEAT": WARNINGS,
    "BUDGET_HARD": PAUSE_LINES,
    "BUDGET_SKIP_TTL": ("skip.minutes",),
    "BUDGET_CHECKPOINT": ("handoff.copy_to",),
    "BUDGET_CACHE_TTL": (),
    "BUDGET_HIST_WINDOW": (),
    "BUDGET_CLAUDE_UA": (),
}


def translate(variables: Mapping[str, str]) -> Iterator[Entry]:
    warnings: list[object] = list(Settings().thresholds_five_hour_warn)
    for name, keys in KEYS.items():
        value: object = variables.get(name, "").strip()
        if not value:
            continue
        if keys == WARNINGS:
            warnings[0 if name == "BUDGET_WARN_ONCE" else 1] = value
            value = warnings.copy()
        elif name == "BUDGET_SKIP_TTL":
            value = _in_minutes(value)
        yield from (Entry(key, value, name) for key in keys)


def parse(text: str) -> tuple[list[Entry], list[str]]:
    variables = assignments(text)
    unknown = [name for name in variables if name not in KEYS]
    return list(translate(variables)), [f"{name!r:.60} is not a setting. It is ignored." for name in unknown]


def assignments(text: str) -> dict[str, str]:
    """The KEY=value lines of a file that its own tool hands to a shell. Here nothing is expanded or run."""
    lines = (line.partition("#")[0].strip().removeprefix("export ") for line in text.splitlines())
    pairs = (line.partition("=") for line in lines if line)
    return {name.strip(): value.strip().strip("\"'") for name, _, value in pairs}


def _in_minutes(seconds: object) -> object:
    try:
        return amount(seconds) / 60
    except BadValue:
        return seconds  # reported with every other bad value
