"""The present state of every account and session: the data behind `status`, in the shape of its JSON."""

import os
from typing import Any

from tideover import config, processes, wording
from tideover.cli._sessions import state
from tideover.config.settings import Settings
from tideover.guard import outlook
from tideover.paths import Paths
from tideover.quota.budget import Budget
from tideover.quota.forecast import horizon
from tideover.quota.readings import DAY, HOUR, Reading
from tideover.store import history
from tideover.store.database import Store, transaction
from tideover.store.records import Session

Json = dict[str, Any]

SHOWN_FOR = DAY
STOPPED_SHOWN_FOR = 8 * DAY


def overview(paths: Paths, now: float) -> Json:
    settings = config.load(paths.config, os.getcwd(), os.environ).settings
    with transaction(paths) as store:
        budgets = store.budgets()
        for budget in budgets.values():
            budget.expire(processes.alive, now)
        shares = {name: _Shares(store, name, budget, settings, now) for name, budget in budgets.items()}
        accounts = [
            _account(store, name, budget, settings, now) | {"projects": shares[name].projects}
            for name, budget in budgets.items()
            if budget.meters
        ]
        sessions = [
            _session(store, session, budgets[session.account], shares[session.account], now)
            for session in store.sessions(now - STOPPED_SHOWN_FOR)
            if session.account in budgets and (session.unfinished or session.seen_at > now - SHOWN_FOR)
        ]
    return {"version": 1, "enabled": not os.path.exists(paths.off_switch), "accounts": accounts, "sessions": sessions}


class _Shares:
    """How the spending of an account's shortest window divides among its projects and sessions."""

    def __init__(self, store: Store, account: str, budget: Budget, settings: Settings, now: float) -> None:
        readings = [meter.reading for meter in budget.current(now) if meter.reading.length]
        reading = min(readings, key=lambda reading: reading.length, default=None)
        began = min(now - HOUR, reading.resets_at - reading.length) if reading else now - SHOWN_FOR
        self.whole = history.spend_by_session(store, account, began)
        self.recent = history.spend_by_session(store, account, now - horizon(reading)) if reading else {}
        prediction = outlook.predict(store, account, reading, settings, now) if reading else None
        self.burn = prediction.points_per_hour if prediction else None
        self.projects: list[Json] = []
        if reading and self.burn:
            spend = history.spend_by_project(store, account, now - horizon(reading))
            self.projects = [
                {"project": project, "window": reading.name, "points_per_hour": self._burn_of(spend, project)}
                for project in spend
            ]

    def of(self, session: str) -> Json:
        return {
            "share": round(_fraction(self.whole, session), 3),
            "points_per_hour": self._burn_of(self.recent, session),
        }

    def _burn_of(self, units: dict[str, float], spender: str) -> float | None:
        return self.burn and round(self.burn * _fraction(units, spender), 1)


def _fraction(units: dict[str, float], spender: str) -> float:
    return units[spender] / sum(units.values()) if units.get(spender) else 0


def _account(store: Store, name: str, budget: Budget, settings: Settings, now: float) -> Json:
    readings = sorted((meter.reading for meter in budget.current(now)), key=lambda r: (r.length, r.model))
    windows = [_window(store, name, reading, settings, now) for reading in readings]
    return {"host": name.partition(":")[0], "id": name.partition(":")[2], "windows": windows}


def _window(store: Store, account: str, reading: Reading, settings: Settings, now: float) -> Json:
    prediction = outlook.predict(store, account, reading, settings, now)
    return {
        "name": reading.name,
        "title": wording.window(reading),
        "used": reading.used,
        "resets_at": round(reading.resets_at),
        "warn": min(outlook.warn_levels(settings, reading), default=None),
        "pause": outlook.pause_line(settings, reading),
        "read_at": round(reading.at),
        "source": reading.source,
        "points_per_hour": prediction and round(prediction.points_per_hour, 1),
        "line_at": prediction and prediction.line_at and round(prediction.line_at),
        "forecast": outlook.prospect(prediction, now),
    }


def _session(store: Store, session: Session, budget: Budget, shares: _Shares, now: float) -> Json:
    skipped_until = store.skipped_until(session.project)
    condition = state(session, budget)
    paused = budget.paused(session.id) if condition == "held" else []
    binding = max(paused, key=lambda waiter: waiter.resumes_at, default=None)
    stopped = condition == "stopped" and bool(session.stop_window)
    return {
        "id": session.id,
        "host": session.host,
        "project": session.project,
        "state": condition,
        "resumes_at": binding and round(binding.resumes_at),
        "paced_until": min((round(waiter.resumes_at) for waiter in budget.paced(session.id)), default=None),
        "window": binding.window if binding else session.stop_window if stopped else None,
        "resets_at": round(session.resets_at) if stopped else None,
        "held_agents": len(paused),
        "released": session.released,
        "skipped_until": round(skipped_until) if skipped_until > now and condition != "dead" else None,
        "unfinished": session.unfinished,
        **shares.of(session.id),
    }
