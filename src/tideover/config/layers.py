"""The places that settings come from."""

import json
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from tideover.config import inherited
from tideover.config.entry import Entry
from tideover.config.keys import PARSERS, variable

PROJECT_FILE = ".tideover.toml"
ENVIRONMENT = "environment"
MAX_FILE_BYTES = 64 * 1024
MOST_REMEMBERED = 8

_KEYS_BY_VARIABLE = {variable(key): key for key in PARSERS}
# Not every TIDEOVER_ variable is a setting, but an unknown one under a table's name is a misspelt setting.
_TABLE_PREFIXES = tuple({variable(key.partition(".")[0]) + "_" for key in PARSERS if "." in key})

Parser = Callable[[str], tuple[list[Entry], list[str]]]


class Layer(NamedTuple):
    name: str
    entries: Sequence[Entry] = ()
    problems: Sequence[str] = ()
    from_project: bool = False


def lowest_first(user_file: str, cwd: str, env: Mapping[str, str], memo: str = "") -> Iterator[Layer]:
    """`memo` is a file in which parsed TOML may be kept."""
    parse_toml = partial(_parse_toml, memo)
    if env.get("CI", "").lower() not in ("", "0", "false"):
        # In CI a hold would look like a hang.
        yield Layer(ENVIRONMENT, [Entry("resume.enabled", False, "CI")])
    if os.path.isfile(user_file):
        yield read(user_file, parse_toml)
    for name, parse in ((inherited.PROJECT_FILE, inherited.parse), (PROJECT_FILE, parse_toml)):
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


def _parse_toml(memo: str, text: str) -> tuple[list[Entry], list[str]]:
    """Importing tomllib would add a fifth to every hook, so what it made of the latest texts is kept."""
    try:
        with open(memo, "rb") as file:
            known = json.loads(file.read())
    except (OSError, ValueError):
        known = {}
    if text in known:
        return [Entry(*entry) for entry in known[text]], []

    from tideover.config import toml

    entries, problems = toml.parse(text)
    if memo and not problems:
        try:
            latest = json.dumps(dict([*known.items(), (text, entries)][-MOST_REMEMBERED:])).encode()
            with open(memo, "wb") as file:
                file.write(latest)
        except (OSError, TypeError):  # JSON has no dates
            pass
    return entries, problems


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
