"""Where a window stands and where it is heading, in words."""

from tideover import wording
from tideover.config.settings import Settings
from tideover.quota.forecast import Forecast, forecast, horizon
from tideover.quota.readings import Reading
from tideover.store import history
from tideover.store.database import Store


def pause_line(settings: Settings, reading: Reading) -> float:
    return settings.thresholds_five_hour_pause if reading.is_short else settings.thresholds_seven_day_pause


def warn_levels(settings: Settings, reading: Reading) -> tuple[float, ...]:
    return settings.thresholds_five_hour_warn if reading.is_short else settings.thresholds_seven_day_warn


def predict(store: Store, account: str, reading: Reading, settings: Settings, now: float) -> Forecast | None:
    samples = history.samples(store, account, reading.name, now - horizon(reading))
    return forecast(reading, samples, pause_line(settings, reading), now)


def prospect(prediction: Forecast | None, now: float) -> str:
    if prediction is None:
        return ""
    if prediction.line_at is None:
        return "lasts until the reset"
    if prediction.line_at <= now:
        return "at the pause line"
    return f"reaches the pause line in about {wording.duration(prediction.line_at - now)}"


def describe(store: Store, account: str, reading: Reading, settings: Settings, now: float) -> str:
    heading = prospect(predict(store, account, reading, settings, now), now)
    state = f"{wording.limit(reading)} at {reading.used:.0f}%, resets at {wording.when(reading.resets_at, now)}"
    return f"{state}; {heading}" if heading else state


def pause_text(reading: Reading, now: float) -> str:
    return (
        f"paused before the {wording.limit(reading)} ({reading.used:.0f}%) until {wording.when(reading.resets_at, now)}"
    )
