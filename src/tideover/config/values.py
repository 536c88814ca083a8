"""Values as people write them: 90, "90" and "90%" are one number, whether from a file or a variable."""

from collections.abc import Callable

_SWITCH_WORDS = {
    "true": True,
    "yes": True,
    "on": True,
    "1": True,
    "false": False,
    "no": False,
    "off": False,
    "0": False,
}
_LARGEST = 1e9


class BadValue(Exception):
    """Its message completes a sentence that starts with the setting's name."""


def percent(value: object) -> float:
    # From 1, so that a fraction such as 0.9 is reported, and does not pause all work.
    return _number(_word(value).removesuffix("%"), 1, 100, "a percentage from 1 to 100")


def amount(value: object) -> float:
    return _number(_word(value), 0, _LARGEST, "a number, 0 or more")


def count(value: object) -> int:
    number = amount(value)
    if not number.is_integer():
        raise _expected("a whole number", value)
    return int(number)


def switch(value: object) -> bool:
    if _word(value) not in _SWITCH_WORDS:
        raise _expected("true or false", value)
    return _SWITCH_WORDS[_word(value)]


def text(value: object) -> str:
    if not isinstance(value, str):
        raise _expected("text in quotes", value)
    return value.strip()


def name(value: object) -> str:
    return text(value).lower()


def one_of(*choices: str) -> Callable[[object], str]:
    def choice(value: object) -> str:
        if _word(value) not in choices:
            raise _expected(f"{', '.join(choices[:-1])} or {choices[-1]}", value)
        return _word(value)

    return choice


def percents(value: object) -> tuple[float, ...]:
    items = value if isinstance(value, list) else _word(value).strip("[]").replace(",", " ").split()
    return tuple(sorted({percent(item) for item in items}))


def texts(value: object) -> tuple[str, ...]:
    return tuple(map(text, value)) if isinstance(value, list) else tuple(text(value).split())


def _word(value: object) -> str:
    return str(value).strip().strip("\"'").lower()


def _number(word: str, lowest: float, highest: float, wanted: str) -> float:
    try:
        number = float(word)
    except ValueError:
        raise _expected(wanted, word) from None
    if not lowest <= number <= highest:
        raise _expected(wanted, word)
    return number


def _expected(wanted: str, value: object) -> BadValue:
    return BadValue(f"must be {wanted}, not {value!r:.40}")
