"""The two ways in which the service reports a quota: response headers, and the usage endpoint."""

import math
import time
from datetime import UTC, datetime

WARNING = 90


def headers(quota, model, served):
    full = quota.full_window(model)
    binding = full or max(quota.five_hour, quota.seven_day, key=lambda window: window.used)
    fields = {
        "status": _status(binding) if not served or quota.extra_usage else _status(binding, full="allowed_warning"),
        "reset": binding.resets_at,
        "representative-claim": _claim(quota, binding),
        "overage-status": "allowed" if quota.extra_usage else "rejected",
    }
    if not quota.extra_usage:
        fields["overage-disabled-reason"] = "org_level_disabled"
    for name, window in {"5h": quota.five_hour, "7d": quota.seven_day}.items():
        fields[f"{name}-status"] = _status(window)
        fields[f"{name}-utilization"] = f"{window.used / 100:.2f}"
        fields[f"{name}-reset"] = window.resets_at
        if window.used >= WARNING:
            fields[f"{name}-surpassed-threshold"] = 1.0 if window.used >= 100 else WARNING / 100
    retry = {} if served else {"retry-after": str(max(1, math.ceil(binding.resets_at - time.time())))}
    return {f"anthropic-ratelimit-unified-{name}": str(value) for name, value in fields.items()} | retry


def usage(quota):
    return {
        "five_hour": {"utilization": _percent(quota.five_hour), "resets_at": _reset_time(quota.five_hour)},
        "seven_day": {"utilization": _percent(quota.seven_day), "resets_at": _reset_time(quota.seven_day)},
        "seven_day_opus": None,
        "seven_day_sonnet": None,
        "limits": [
            _limit(quota.five_hour, "session", "session"),
            _limit(quota.seven_day, "weekly_all", "weekly"),
            *(_limit(window, "weekly_scoped", "weekly") for window in quota.per_model),
        ],
        "extra_usage": {
            "is_enabled": quota.extra_usage,
            "monthly_limit": None,
            "used_credits": None,
            "utilization": None,
        },
    }


def _status(window, full="rejected"):
    if window.used >= 100:
        return full
    return "allowed_warning" if window.used >= WARNING else "allowed"


def _claim(quota, window):
    if window.model:
        return f"seven_day_{window.model}"
    return "five_hour" if window is quota.five_hour else "seven_day"


def _limit(window, kind, group):
    return {
        "kind": kind,
        "group": group,
        "percent": _percent(window),
        "resets_at": _reset_time(window),
        "scope": {"model": {"display_name": window.model.title()}} if window.model else None,
        "severity": "normal",
        "is_active": kind == "session",
    }


def _percent(window):
    return min(100, round(window.used))


def _reset_time(window):
    return datetime.fromtimestamp(window.resets_at, UTC).isoformat()
