"""The parts of a handoff that quote someone: the user, the agent and its subagents."""

import re

from tideover.handoff.digest import Digest, Instruction
from tideover.handoff.events import Worker
from tideover.handoff.layout import Item
from tideover.handoff.situation import Situation
from tideover.handoff.text import clean, clip, one_line

MOST_CONCLUSIONS = 20

_FINDING = re.compile(
    r"(?i)\b(?:because|root cause|turns out|found|tried|dropped|decided|instead|cannot|can't|doesn't|does not|is not"
    r"|must|never|reverted|the (?:bug|problem|issue|fix|cause) is|propose|blocked)\b"
)
_ANNOUNCEMENT = re.compile(r"(?i)(?:now,? |next,? )?(?:let me|let's|i'll|i will|i'm going to)\b")
_SUMMARY_PART = re.compile(r"\n(?=\d+\. [*A-Z]|#+ )")
_LOOKS_AHEAD = re.compile(r"(?i)pending|current|next|error")


def goal(digest: Digest) -> list[Item]:
    return [Item(digest.goal)] if digest.goal else []


def instructions(digest: Digest) -> list[Item]:
    # Said again, an instruction counts from its last time.
    spoken = {(said.text, said.replies_to): said for said in (*digest.old_rules, *digest.instructions)}
    ordered = sorted(said for said in spoken.values() if said.replies_to or not said.is_assent)
    return [Item(_instruction(said), 2 if said in ordered[-3:] else said.is_rule) for said in ordered]


def waiting(digest: Digest, situation: Situation) -> list[Item]:
    return [Item(text) for text in dict.fromkeys((*situation.waiting_prompts, *digest.queued))]


def notes(digest: Digest) -> list[Item]:
    age = "" if digest.notes_are_current else "(from before the user's last prompt) "
    return [Item(age + text, len(text) > 200) for text in digest.notes]


def conclusions(digest: Digest) -> list[Item]:
    """The agent's last words, and the earlier ones that report a finding rather than announce a step."""
    said = list(dict.fromkeys(digest.said))
    quoted = {instruction.replies_to for instruction in digest.instructions}
    earlier = [Item(text, _substance(text)) for text in said[:-1] if text not in quoted]
    best = sorted(earlier, key=lambda item: item.worth)[-MOST_CONCLUSIONS:]
    items = [Item(clip(clean(item.text), 700), item.worth) for item in earlier if item.worth and item in best]
    return items + [Item(f"Last: {clip(clean(text), 2500)}", 9) for text in said[-1:] if text not in quoted]


def summary(digest: Digest) -> list[Item]:
    """Part by part, so that a cut takes a little from each and never all of what was to come next."""
    parts = [part for part in _SUMMARY_PART.split(clean(digest.summary)) if part]
    return [Item(part, bool(_LOOKS_AHEAD.search(part.partition("\n")[0]))) for part in parts]


def workers(digest: Digest, situation: Situation) -> list[Item]:
    known = dict(digest.workers)
    for id in situation.stopped_agents:
        known[id] = known.get(id, Worker(id, "stopped", "subagent"))._replace(state="stopped")
    return [
        Item(_worker(worker), 2 if worker.state != "finished" else bool(worker.result)) for worker in known.values()
    ]


def _instruction(said: Instruction) -> str:
    if not said.replies_to:
        return said.text
    return f"{said.text}\n(in reply to the agent's: {one_line(said.replies_to, 600)})"


def _substance(text: str) -> int:
    if len(text) < 200 and _ANNOUNCEMENT.match(text):
        return 0
    return min(len(_FINDING.findall(text[:1000])), 2) + (len(text) > 200) + (len(text) > 800)


def _worker(worker: Worker) -> str:
    state = {"running": "running when last seen", "stopped": "stopped before it finished"}.get(worker.state)
    text = f"{worker.kind or 'job'} {worker.id} ({one_line(worker.title, 120)}): {state or worker.state}"
    text += f" with exit code {worker.exit_code}." if worker.exit_code else "."
    if worker.state != "finished" and worker.to_continue:
        text += f" {worker.to_continue}"
    if worker.result:
        text += f"\n{'Result' if worker.state == 'finished' else 'Last words'}: {one_line(worker.result, 900)}"
    return text
