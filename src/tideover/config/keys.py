"""The key of each setting, and what it may hold."""

from collections.abc import Callable

from tideover.config.values import amount, count, name, one_of, percent, percents, switch, text, texts

PARSERS: dict[str, Callable[[object], object]] = {
    "priority": one_of("low", "normal", "high"),
    "extra_usage": one_of("avoid", "allow"),
    "thresholds.five_hour.warn": percents,
    "thresholds.five_hour.pause": percent,
    "thresholds.seven_day.warn": percents,
    "thresholds.seven_day.pause": percent,
    "thresholds.context.handoff": percent,
    "resume.enabled": switch,
    "resume.max_wait_hours": amount,
    "resume.max_chain": count,
    "resume.continue_prompt": text,
    "resume.skip_permissions": switch,
    "skip.minutes": amount,
    "projection.enabled": switch,
    "staleness.enabled": switch,
    "staleness.max_age_sec": amount,
    "pace.enabled": switch,
    "handoff.wrap_up": switch,
    "handoff.board": text,
    "handoff.copy_to": text,
    "relay.to": name,
    "notify.desktop": switch,
    "notify.urls": texts,
    "watchdog.mode": one_of("off", "ask", "auto"),
    "watchdog.cancel_window_seconds": amount,
    "watchdog.max_revives_per_hour": count,
    "watchdog.max_turns": count,
    "hosts.gemini.daily_requests": count,
}

WARNINGS = ("thresholds.five_hour.warn", "thresholds.seven_day.warn")
PAUSE_LINES = ("thresholds.five_hour.pause", "thresholds.seven_day.pause")
PROJECT_KEYS = ("priority", *WARNINGS, *PAUSE_LINES)


def field(key: str) -> str:
    return key.replace(".", "_")


def variable(key: str) -> str:
    return f"TIDEOVER_{field(key).upper()}"
