"""Layered settings."""

from collections.abc import Mapping
from typing import NamedTuple

from tideover.config.settings import Settings


class Loaded(NamedTuple):
    settings: Settings
    problems: tuple[str, ...]


def load(user_file: str, cwd: str, env: Mapping[str, str]) -> Loaded:
    return Loaded(Settings(resume_enabled=not env.get("CI")), ())
