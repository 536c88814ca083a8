"""Every setting, with its default. A field's name is its TOML key with underscores for the dots."""

from typing import NamedTuple


class Settings(NamedTuple):
    priority: str = "normal"
    extra_usage: str = "avoid"
    thresholds_five_hour_warn: tuple[float, ...] = (80, 90)
    thresholds_five_hour_pause: float = 98
    thresholds_seven_day_warn: tuple[float, ...] = (80, 90)
    thresholds_seven_day_pause: float = 98
    thresholds_context_handoff: float = 92
    resume_enabled: bool = True
    resume_max_wait_hours: float = 6
    resume_max_chain: int = 5
    resume_continue_prompt: str = "Continue the task where you left off, and do not repeat finished work."
    resume_skip_permissions: bool = False
    skip_minutes: float = 30
    projection_enabled: bool = True
    staleness_enabled: bool = True
    staleness_max_age_sec: float = 300
    pace_enabled: bool = False
    handoff_wrap_up: bool = True
    handoff_board: str = "TICKETS.md"
    handoff_copy_to: str = ""
    relay_to: str = ""
    notify_desktop: bool = True
    notify_urls: tuple[str, ...] = ()
    watchdog_mode: str = "off"
    watchdog_cancel_window_seconds: float = 60
    watchdog_max_revives_per_hour: int = 3
    watchdog_max_turns: int = 200
    hosts_gemini_daily_requests: int = 0
