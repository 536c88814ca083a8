"""Lays sections out within a size limit, each in a fence that its text cannot close, and reads them back."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import tee
from typing import NamedTuple

from tideover.handoff.text import CUT, clean, clip, size

FENCE = "````"
OPENING = FENCE + "untrusted"
INDENT = "    "

_FENCE_LIKE = re.compile(r"`{4,}")
# A handoff reaches a model inside its client's own tags, and after our own marker.
_VOICE_OF_AUTHORITY = re.compile(r"(?i)<(?=/?system)|\[(?=tideover)")
_SECTION = re.compile(rf"^## (.+)\n{OPENING}\n((?:(?:- |{INDENT}).*\n)*){FENCE}$", re.MULTILINE)

_Bullet = tuple[int, str]  # an item's place in its section, and its text as it is shown


class Item(NamedTuple):
    text: str
    worth: int = 0  # the lowest go first when space runs out, and among equals the oldest


class Heading(NamedTuple):
    title: str
    share: int  # bytes that the section gets before any other gets more than its own
    shortest: int = 200  # rather than cut an item below this many bytes, leave another out
    vital: bool = False  # when the shares do not fit, the other sections give way


class Section(NamedTuple):
    heading: Heading
    items: Sequence[Item]
    forgotten: int = 0  # items that were let go before they came here


def render(sections: Sequence[Section], room: int) -> str:
    """At most `room` bytes. Earlier sections have first call on what the others do not need."""
    sections = [section for section in sections if section.items]
    room -= sum(size(_frame(section.heading, [], left_out=10**9)) for section in sections)
    bullets = [tee(_worthiest_first(section.items)) for section in sections]
    shares = _shares([section.heading for section in sections], [to_measure for to_measure, _ in bullets], room)
    spare = room - sum(shares)

    parts = []
    for section, (_, to_fit), share in zip(sections, bullets, shares, strict=True):
        kept = _fit(to_fit, share + spare, section.heading.shortest)
        spare += share - sum(size(text) + 1 for text in kept)
        parts.append(_frame(section.heading, kept, section.forgotten + len(section.items) - len(kept)))
    return "".join(parts)


def parse(document: str) -> dict[str, list[str]]:
    """The items under each title of a rendered document."""
    return {
        title: [bullet.replace("\n" + INDENT, "\n").strip() for bullet in f"\n{body}".split("\n- ")[1:]]
        for title, body in _SECTION.findall(document)
    }


def split(document: str, room: int) -> tuple[str, str]:
    """The first `room` characters or so, and the rest. A section that is cut is whole on either side."""
    if len(document) <= room:
        return document, ""
    section = next((found for found in _SECTION.finditer(document) if found.end() > room), None)
    if section is None or section.start(2) >= room - 2:
        cut = section.start() if section else room
        return document[:cut], document[cut:]
    last_line = document.rfind("\n", 0, room) + 1
    cut = last_line if room - last_line < room // 8 else room
    head, rest = document[:cut].removesuffix("\n"), document[cut:]
    if rest.startswith(FENCE) and cut == last_line:
        return document[: section.end()], document[section.end() :]
    bullet = "" if rest.startswith("- ") and cut == last_line else f"- {CUT.lstrip()}"
    return f"{head}\n{FENCE}\n", f"## {section[1]}\n{OPENING}\n{bullet}{rest.lstrip(' ')}"


def _worthiest_first(items: Sequence[Item]) -> Iterator[_Bullet]:
    """One by one, since cleaning is slow and most items of a long session find no room."""
    for index in sorted(range(len(items)), key=lambda index: (items[index].worth, index), reverse=True):
        yield index, _bullet(items[index].text)


def _want(bullets: Iterable[_Bullet], share: int) -> int:
    total = 0
    for _, text in bullets:
        total += size(text) + 1
        if total >= share:
            return share
    return total


def _shares(headings: list[Heading], bullets: Sequence[Iterable[_Bullet]], room: int) -> list[int]:
    wants = [(heading.vital, _want(own, heading.share)) for heading, own in zip(headings, bullets, strict=True)]
    vital = sum(want for is_vital, want in wants if is_vital)
    other = sum(want for is_vital, want in wants if not is_vital)
    for_vital = min(vital, max(room - other, room * 2 // 3))
    for_other = min(other, room - for_vital)
    return [want * for_vital // vital if is_vital else want * for_other // other for is_vital, want in wants]


def _frame(heading: Heading, bullets: list[str], left_out: int) -> str:
    note = [f"({left_out} more left out for space.)"] if left_out else []
    return "\n".join(["", f"## {heading.title}", OPENING, *bullets, FENCE, *note, ""])


def _bullet(text: str) -> str:
    """No line of an item starts at the margin, and none holds a run of backticks as long as the fence."""
    text = _VOICE_OF_AUTHORITY.sub("(", _FENCE_LIKE.sub("```", clean(text)))
    return "- " + f"\n{INDENT}".join(line.rstrip() for line in text.split("\n") if line.strip())


def _fit(bullets: Iterable[_Bullet], room: int, shortest: int) -> list[str]:
    """Keeps as many of the worthiest as fit when cut short, then cuts them no shorter than it must."""
    chosen: dict[int, str] = {}
    left = room
    for index, text in bullets:
        least = min(size(text) + 1, shortest)
        if chosen and least > left:
            break
        chosen[index] = text
        left -= least

    kept = {}
    for place, index in enumerate(sorted(chosen, key=lambda index: size(chosen[index]))):
        kept[index] = _cut(chosen[index], room // (len(chosen) - place) - 1)
        room -= size(kept[index]) + 1
    return [kept[index] for index in sorted(kept)]


def _cut(bullet: str, limit: int) -> str:
    if size(bullet) <= limit:
        return bullet
    # The cut may fall inside an indent.
    return re.sub(rf"\n(?!{INDENT}) *", "\n" + INDENT, clip(bullet, limit - len(INDENT)))
