"""The places that settings come from."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from tideover.config import inherited
from tideover.config.entry import Entry
from tideover.config.keys import PARSERS, variable

PROJECT_FILE = ".tideover.toml"
ENVIRONMENT = "environment"
MAX_FILE_BYTES = 64 * 1024

_KEYS_BY_VARIABLE = {variable(key): key for key in PARSERS}
# Not every TIDEOVER_ variable is a setting, but an unknown one under a table's name is a misspelt setting.
_TABLE_PREFIXES = tuple({variable(key.partition(".")[0]) + "_" for key in PARSERS if "." in key})

Parser = Callable[[str], tuple[list[Entry], list[str]]]


class Layer(NamedTuple):
    name: str
    entries: Sequence[Entry] = ()
    problems: Sequence[str] = ()
    from_project: bool = False


def lowest_first(user_file: str, cwd: str, env: Mapping[str, str]) -> Iterator[Layer]:
    if env.get("CI", "").lower() not in ("", "0", "false"):
        # In CI a hold would look like a hang.
        yield Layer(ENVIRONMENT, [Entry("resume.enabled", False, "CI")])
    if os.path.isfile(user_file):
        yield read(user_file, _parse_toml)
    for name, parse in ((inherited.PROJECT_FILE, inherited.parse), (PROJECT_FILE, _parse_toml)):
        if path := _nearest(name, cwd):
            yield read(path, parse)._replace(from_project=True)
    yield Layer(ENVIRONMENT, [*inherited.translate(env), *_variables(env)])


def read(path: str, parse: Parser) -> Layer:
    try:
        if os.path.getsize(path) > MAX_FILE_BYTES:
            return _unusable(path, f"it is over {MAX_FILE_BYTES // 1024} kB")
        with open(path, encoding="utf-8-sig") as file:
            entries, problems = parse(file.read())
    except OSError as error:
        return _unusable(path, f"it cannot be read ({error.strerror})")
    except UnicodeDecodeError:
        return _unusable(path, "it must be saved as UTF-8")
    except (RecursionError, ValueError):
        return _unusable(path, "a value in it is too long or nested too deeply")
    return Layer(path, entries, [f"{path}: {problem}" for problem in problems])


def _unusable(path: str, reason: str) -> Layer:
    return Layer(path, problems=[f"{path} is ignored: {reason}."])


def _parse_toml(text: str) -> tuple[list[Entry], list[str]]:
    from tideover.config import toml  # tomllib doubles a hook's start, and most people have no file

    return toml.parse(text)


def _nearest(name: str, folder: str) -> str | None:
    while True:
        if os.path.isfile(path := os.path.join(folder, name)):
            return path
        if (parent := os.path.dirname(folder)) == folder:
            return None
        folder = parent


def _variables(env: Mapping[str, str]) -> Iterator[Entry]:
    for name in env:
        if (name in _KEYS_BY_VARIABLE or name.startswith(_TABLE_PREFIXES)) and env[name].strip():
            yield Entry(_KEYS_BY_VARIABLE.get(name, name), env[name], name)
