"""Sets the project's ticket board beside the evidence, ticket for ticket.

A board is Markdown in any of the usual shapes: a table, a checklist, lists under status headings, or a heading for
each ticket.
"""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass

from tideover.handoff.digest import Digest
from tideover.handoff.evidence import CLAIMED, IN_PROGRESS, NOT_STARTED, VERIFIED, Evidence, Finding
from tideover.handoff.layout import Item
from tideover.handoff.progress import describe, judge
from tideover.handoff.text import clean, one_line

LARGEST_BOARD = 1 << 18

_STATUS = (
    r"(?:(?P<done>done|closed|completed?|fixed|resolved|merged|✅|已完成)"
    r"|(?P<in_progress>in[ _-]progress|doing|wip|started|(?:in )?review|进行中)"
    r"|(?P<blocked>blocked|on hold)|(?P<open>open|to[ -]?do|pending|backlog|not started|new|待办))"
)
_ONLY_STATUS = re.compile(rf"(?i)\W*?{_STATUS}\W*")
# In a ticket's line, a status stands apart from the title: "Mark orders as done" is not done.
_MARKED_STATUS = re.compile(rf"(?i)(?:^|[|\[(:—]| - )[^\w|]*?{_STATUS}(?:[^\w|]*(?:$|\|)|\**[\]):])")
_STATUS_LINE = re.compile(rf"(?i)\W*(?:status|state)\W+?{_STATUS}")
_ID = re.compile(r"(?<![\w-])(?:[A-Z][A-Z0-9]*-\d+|[A-Z]{1,2}\d+|#\d+)(?![\w-])")
_ENTRY = re.compile(r"(?:[-*+]|\d+\.) +(?:\[(?P<box>.)\] +)?(?P<text>.+)")
_RULER = re.compile(r"\|[\s:|-]+")
_PATH = re.compile(r"[\w./-]{1,200}\.[a-z]\w{0,4}\b")
_BOXES = {"x": "done", "X": "done", " ": "open", "~": "in progress", "/": "in progress", "-": "in progress"}


@dataclass
class Ticket:
    title: str
    status: str
    details: str = ""


def compare(board: str, digest: Digest, evidence: Evidence) -> list[Item]:
    path = os.path.join(evidence.project, board)
    if not (board and evidence.exists and os.path.isfile(path)):
        return []
    try:
        with open(path, encoding="utf-8-sig", errors="replace") as file:
            text = file.read(LARGEST_BOARD)
    except OSError as error:
        return [Item(f"The board cannot be read: {error}")]

    items = []
    for ticket in tickets(clean(text)):
        finding = _judge(ticket, digest, evidence)
        worth = {VERIFIED: 0, NOT_STARTED: 1}.get(finding.verdict, 2)
        items.append(Item(f"{one_line(ticket.title, 100)}: board says {ticket.status}; {describe(finding)}", worth))
    return items


def tickets(text: str) -> list[Ticket]:
    found: list[Ticket] = []
    column = ""  # the status that the heading above gives
    under_ticket_heading = False
    for line in _without_table_heads(text):
        title, box = "", ""
        if re.match(r"#+ ", line):
            heading = line.lstrip("# ")
            under_ticket_heading = _ID.search(heading) is not None
            if under_ticket_heading:
                title = heading
            else:
                column = _status(_ONLY_STATUS.fullmatch(heading))
        elif found and (status := _status(_STATUS_LINE.match(line))):
            found[-1].status = status
        elif line.startswith("|") and not under_ticket_heading:
            title = line
        elif (entry := _ENTRY.match(line)) and not under_ticket_heading:
            box = _BOXES.get(entry["box"], "")
            title = entry["text"] if box or column or _ID.search(line) else ""
        elif found and (under_ticket_heading or line.startswith(" ")):
            found[-1].details += f"\n{line}"

        if title:
            status = box if box == "done" else _status(_MARKED_STATUS.search(title)) or column or box
            cells = (cell.strip() for cell in title.split("|"))
            name = " ".join(cell for cell in cells if cell and not _ONLY_STATUS.fullmatch(cell))
            found.append(Ticket(name, status or "open"))
    return found


def _without_table_heads(text: str) -> Iterator[str]:
    lines = text.splitlines()
    for line, following in zip(lines, [*lines[1:], ""], strict=False):
        if not (_RULER.fullmatch(line) or _RULER.fullmatch(following)):
            yield line


def _status(match: re.Match[str] | None) -> str:
    return (match.lastgroup or "").replace("_", " ") if match else ""


def _judge(ticket: Ticket, digest: Digest, evidence: Evidence) -> Finding:
    id = _ID.search(ticket.title)
    mention = re.compile(rf"(?i)(?<![\w-]){re.escape(id[0] if id else ticket.title)}(?!\w)")

    proof = [f"commit {commit[:7]}" for commit, subject in evidence.commits if mention.search(subject)]
    for path in dict.fromkeys(_PATH.findall(ticket.title + ticket.details)):
        if evidence.of_file(path).verdict == VERIFIED:
            proof.append(f"{path} changed")
    signs: list[str] = []
    for work in digest.tasks.values():
        if work.status in ("in progress", "done") and mention.search(work.title):
            (proof if judge(work, evidence).verdict == VERIFIED else signs).append(f"its task is {work.status}")
    signs += [f"{job.kind} {job.id} {job.state}" for job in digest.workers.values() if mention.search(job.title)]

    reason = ", ".join((proof + signs)[:3])
    if ticket.status == "done":
        return Finding(VERIFIED if proof else CLAIMED, reason or "no commit or change names it")
    if reason:
        return Finding(IN_PROGRESS, reason)
    return Finding(CLAIMED, "no sign of work") if ticket.status == "in progress" else Finding(NOT_STARTED, "")
