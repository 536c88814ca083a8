"""The parts of a handoff that say what was done, each claim beside the evidence for it."""

import re
from collections.abc import Iterable

from tideover.handoff import shell
from tideover.handoff.digest import Digest, Work
from tideover.handoff.events import Command, Edit, ToolCall
from tideover.handoff.evidence import CLAIMED, IN_PROGRESS, NOT_STARTED, VERIFIED, Evidence, Finding
from tideover.handoff.layout import Item
from tideover.handoff.runs import Run
from tideover.handoff.text import one_line

MOST_CHECKS = 8
MOST_RECENT_CALLS = 10
MOST_OTHER_FILES = 20

_CHANGES_THE_WORLD = re.compile(r"(?i)(?<![a-z])(?:create|send|post|delete|merge|publish|deploy|push|insert|pay)")


def tasks(digest: Digest, evidence: Evidence) -> list[Item]:
    items = []
    for work in digest.tasks.values():
        if work.status != "dropped":
            label = ("done, " if work.status == "done" else "") + describe(judge(work, evidence))
            items.append(Item(f"{one_line(work.title, 200)}: {label}", {"done": 0, "pending": 1}.get(work.status, 2)))
    return items


def judge(work: Work, evidence: Evidence) -> Finding:
    """A task is verified by what was done while it was in progress: real changes, and no failing check."""
    if work.status != "done":
        return Finding(IN_PROGRESS if work.status == "in progress" else NOT_STARTED, "")
    checks = [run for run in work.commands if _checks(run)]
    if checks and _failed(checks[-1]):
        return Finding(CLAIMED, "its last check failed")
    if any(evidence.of_file(path).verdict != VERIFIED for path in work.files):
        return Finding(CLAIMED, "its edits are not confirmed")
    if work.files:
        return Finding(VERIFIED, "changed " + ", ".join(map(evidence.name, list(work.files)[-3:])))
    if checks and checks[-1].outcome == "ok":
        return Finding(VERIFIED, "its last check passed")
    return Finding(CLAIMED, "")


def describe(finding: Finding) -> str:
    return f"{finding.verdict} ({finding.reason})" if finding.reason else finding.verdict


def files(digest: Digest, evidence: Evidence) -> list[Item]:
    items = [Item(f"{evidence.name(path)}: {describe(evidence.of_file(path))}", 1) for path in digest.edited]
    others = evidence.uncommitted_besides(digest.edited)
    items += [Item(f"{name}: uncommitted, by a command or by someone else") for name in others[:MOST_OTHER_FILES]]
    if len(others) > MOST_OTHER_FILES:
        items.append(Item(f"{len(others)} such files in all: see `git status`", 2))
    return items


def unfinished(digest: Digest, evidence: Evidence) -> list[Item]:
    """Edits that no later one made good, and calls that may or may not have run."""
    items = [Item(f"edit of {evidence.name(path)}: {_outcome(run)}") for path, run in digest.failed_edits.items()]
    for run in _without_launches(digest.unanswered.values(), digest)[-MOST_RECENT_CALLS:]:
        items.append(Item(f"{_subject(run, evidence)}: no result, so check whether it took effect", 1))
    return items


def checks(digest: Digest) -> list[Item]:
    """The last run of each test, lint or build command."""
    seen: set[str] = set()
    items: list[Item] = []
    for run in reversed(digest.commands.last):
        if len(items) < MOST_CHECKS and run.outcome and not seen.issuperset(steps := _checks(run)):
            seen.update(steps)
            age = "; files were edited since" if run.turn < digest.last_edit else ""
            items.insert(0, Item(f"`{one_line('; '.join(steps), 200)}`: {_outcome(run)}{age}", _failed(run)))
    return items


def lasting(digest: Digest, evidence: Evidence) -> list[Item]:
    """Acts with effects outside the work tree. One that failed is listed too: it may have got half way."""
    tools = [run for run in digest.tool_calls if _is_lasting_tool(run)]
    items: dict[str, Item] = {}
    for run in sorted([*digest.commands.lasting, *tools], key=lambda run: run.turn):
        if run.outcome == "not run":
            continue
        steps = shell.lasting_in(run.call.text) if isinstance(run.call, Command) else []
        subject = "; ".join(f"`{one_line(step, 130)}`" for step in steps) or _subject(run, evidence)
        messages = shell.commit_subjects_in(run.call.text) if isinstance(run.call, Command) else []
        subject += "".join(f' (commit "{one_line(message, 100)}")' for message in messages[:3])
        text = f"{subject}: {_outcome(run)}"
        if commit := shell.commit_in(run.output):
            text += f", commit {commit} {describe(evidence.of_commit(commit))}"
        if created := shell.links_in(run.output):
            text += f", {' '.join(created[:5])}"
        # Git refuses to do the same thing twice; a database or a mail server does not.
        harm = not steps or not all(step.startswith(("git ", "rm ")) for step in steps)
        items.pop(text, None)
        items[text] = Item(text, harm)
    return list(items.values())


def recent(digest: Digest, evidence: Evidence) -> list[Item]:
    runs = [run for run in (*digest.commands.last, *_without_launches(digest.tool_calls, digest)) if run.outcome]
    runs.sort(key=lambda run: run.turn)
    return [Item(f"{_subject(run, evidence)}: {_outcome(run)}") for run in runs[-MOST_RECENT_CALLS:]]


def _without_launches(runs: Iterable[Run], digest: Digest) -> list[Run]:
    """A call that started a subagent is told of with that subagent."""
    launches = {worker.call for worker in digest.workers.values()}
    return [run for run in runs if run.call.id not in launches]


def _is_lasting_tool(run: Run) -> bool:
    return isinstance(run.call, ToolCall) and _CHANGES_THE_WORLD.search(run.call.tool) is not None


def _checks(run: Run) -> list[str]:
    return shell.checks_in(run.call.text) if isinstance(run.call, Command) else []


def _failed(run: Run) -> bool:
    if run.outcome == "ok" and isinstance(run.call, Command):
        # `pytest | tail` succeeds whatever the tests do, and so does `git push | tail`.
        return bool((_checks(run) or shell.lasting_in(run.call.text)) and shell.failures_in(run.output))
    return run.outcome == "failed"


def _outcome(run: Run) -> str:
    if run.exit_code:
        return f"{run.outcome} with exit code {run.exit_code}, output not recorded"
    if _failed(run):
        return f"failed: {shell.why_it_failed(run.output)}".removesuffix(": ")
    return run.outcome or "no result"


def _subject(run: Run, evidence: Evidence) -> str:
    match run.call:
        case Command(_, text):
            subject = f"`{one_line(text.removeprefix(f'cd {evidence.project} && '), 160)}`"
        case Edit(_, paths):
            subject = "edit of " + ", ".join(map(evidence.name, paths))
        case ToolCall(_, tool, arguments):
            subject = f"{tool} {one_line(arguments, 120)}".strip()
    return f"{subject} by {run.call.by}" if run.call.by else subject
