"""Makes untrusted text fit to show: no escapes, no secrets, and only then no longer than there is room for."""

import re

from tideover.redact import redact

CUT = " […] "
LONGEST_TEXT = 20_000

_ESCAPES = re.compile(r"(?:\x1b\[|\x9b)[0-?]*[ -/]*[@-~]|\x1b[\]P^_][^\x07\x1b\n]*(?:\x07|\x1b\\)|\x1b[ -/]*[0-~]")
# Controls, halves of a surrogate pair, and the characters that hide or reorder text.
_INVISIBLE = re.compile(
    r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u200b\u202a-\u202e\u2060-\u2069\ud800-\udfff\ufeff\U000e0000-\U000e007f]"
)
_WORD_LETTERS = bytes(range(ord("!"), ord("~") + 1)).decode()
_LINE_BREAKS = re.compile(r"\r\n?|[\u2028\u2029]")


def plain(text: str) -> str:
    return _INVISIBLE.sub("", _ESCAPES.sub("", _LINE_BREAKS.sub("\n", text)))


def clean(text: str) -> str:
    # Before, because an escape can swallow a secret's first letter; after, because one can sit inside a secret.
    visible = plain(text)
    return redact(visible if visible == text else plain(redact(text))).strip()


def one_line(text: str, limit: int) -> str:
    return clip(" ".join(clean(text).split()), limit)


def clip(cleaned: str, limit: int) -> str:
    """At most `limit` bytes. The middle goes, because a text's end often holds its point."""
    data = cleaned.encode()
    if len(data) <= limit:
        return cleaned
    room = max(limit - size(CUT), 0)
    head, tail = data[: room - room // 3], data[len(data) - room // 3 :]
    return head.decode(errors="ignore") + CUT + tail.decode(errors="ignore")


def ends(output: str, limit: int = LONGEST_TEXT) -> str:
    """The start and end of long output, in whole lines, so that no secret is cut in two."""
    if len(output) <= limit:
        return output
    half = limit // 2
    return output[:half].rpartition("\n")[0] + "\n" + output[-half:].partition("\n")[2]


def opening(text: str, limit: int) -> str:
    """The first `limit` characters, without the cost of cleaning a long text whole."""
    if len(text) <= limit + len(CUT):
        return text
    # A secret that the first cut splits lies well beyond the second, unless masks have brought it nearer.
    read = text[: 4 * limit]
    return clean(read if read == text else read.rstrip(_WORD_LETTERS))[:limit] + CUT.rstrip()


def size(cleaned: str) -> int:
    return len(cleaned.encode())
