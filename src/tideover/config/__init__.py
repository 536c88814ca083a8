"""Layered settings: the environment, over the project's file, over the user's file, over the defaults.

Every hook loads them, so nothing here raises. What cannot be used is named as a problem, and the rest applies.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

from tideover.config import layers
from tideover.config.entry import Entry
from tideover.config.keys import PARSERS, PAUSE_LINES, PROJECT_KEYS, field
from tideover.config.settings import Settings
from tideover.config.values import BadValue


class Loaded(NamedTuple):
    settings: Settings
    problems: tuple[str, ...]


def load(user_file: str, cwd: str, env: Mapping[str, str], memo: str = "") -> Loaded:
    return trace(user_file, cwd, env, memo)[0]


def trace(user_file: str, cwd: str, env: Mapping[str, str], memo: str = "") -> tuple[Loaded, dict[str, str]]:
    """The settings, and the file or variable behind each key that is not at its default."""
    values = Settings()._asdict()
    origins = {}
    problems: list[str] = []
    for layer in layers.lowest_first(user_file, cwd, env, memo):
        problems += layer.problems
        for entry in layer.entries:
            try:
                value = _parse(entry)
                if layer.from_project:
                    _check_project_limits(entry.key, value, values[field(entry.key)])
            except BadValue as error:
                problems.append(f"{layer.name}: {entry.spelling} {error}. It is ignored.")
            else:
                values[field(entry.key)] = value
                origins[entry.key] = f"${entry.spelling}" if layer.name == layers.ENVIRONMENT else layer.name
    return Loaded(Settings(**values), tuple(dict.fromkeys(problems))), origins


def _parse(entry: Entry) -> Any:
    if entry.key not in PARSERS:
        raise BadValue("is not a setting (`tideover config` lists them)")
    return PARSERS[entry.key](entry.value)


def _check_project_limits(key: str, value: Any, current: Any) -> None:
    """A project's file comes with a clone, and an agent can write it. It must never loosen the guard."""
    if key not in PROJECT_KEYS:
        raise BadValue("cannot be set by a project, only in your own config.toml")
    if key in PAUSE_LINES and value > current:
        raise BadValue(f"is above your pause line of {current:g}, and a project may only lower it")
