"""Remembers where `init` has been, so that `uninstall` and `doctor` reach every profile of an agent."""

from pathlib import Path

from tideover.paths import Paths
from tideover.setup import files
from tideover.setup.plan import Plan


def recorded(paths: Paths, host: str) -> list[Path]:
    return [Path(line) for line in (files.read(_record(paths, host)) or "").splitlines()]


def remember(plan: Plan, paths: Paths, host: str, settings: Path) -> None:
    _save(plan, paths, host, {*recorded(paths, host), settings})


def forget(plan: Plan, paths: Paths, host: str, settings: Path) -> None:
    _save(plan, paths, host, {*recorded(paths, host)} - {settings})


def _save(plan: Plan, paths: Paths, host: str, profiles: set[Path]) -> None:
    plan.put(_record(paths, host), "".join(f"{settings}\n" for settings in sorted(profiles)) or None)


def _record(paths: Paths, host: str) -> Path:
    return Path(paths.state, f"{host}.profiles")
