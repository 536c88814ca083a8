"""Settings as TOML. In a file, one bad line costs one setting, and not all of them."""

import json
import re
import tomllib

from tideover.config.entry import Entry, flatten

# Any line but a blank one, a comment, or the rest of a long array.
_STATEMENT_START = re.compile(r"""^(?=[ \t]*[^\s#"'\d\]])""", re.MULTILINE)


def parse(text: str) -> tuple[list[Entry], list[str]]:
    try:
        return list(flatten(tomllib.loads(text))), []
    except tomllib.TOMLDecodeError as error:
        entries, problems = _salvage(text)
        # A key that is given twice breaks the file, though each statement is sound.
        return entries, problems or [f"{error}. The last value applies."]


def assignment(key: str, value: object) -> str:
    return f"{key} = {_literal(value)}"


def _literal(value: object) -> str:
    if isinstance(value, tuple):
        return f"[{', '.join(map(_literal, value))}]"
    return f"{value:.12g}" if isinstance(value, float) else json.dumps(value, ensure_ascii=False)


def _salvage(text: str) -> tuple[list[Entry], list[str]]:
    entries: list[Entry] = []
    problems = []
    header: str | None = ""  # None under a broken header, whose keys belong to no known table
    line = 1
    for statement in _STATEMENT_START.split(text):
        is_header = statement.lstrip().startswith("[")
        try:
            if is_header:
                tomllib.loads(statement)
                header = statement
            elif header is not None:
                entries += flatten(tomllib.loads(header + statement))
        except tomllib.TOMLDecodeError:
            problems.append(f"line {line} is not valid TOML. {'Its table' if is_header else 'It'} is ignored.")
            if is_header:
                header = None
        line += statement.count("\n")
    return entries, problems
