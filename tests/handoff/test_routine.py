"""Reading routine work in bulk gives the same handoff as reading each line."""

import json
import random
from itertools import chain

import pytest

from benchmarks.handoff import WRITERS
from tests.handoff import story, writers
from tests.handoff.transcript import SITUATION
from tests.hosts.test_fuzz import damage
from tideover import hosts
from tideover.handoff import digest, jsonl, runs
from tideover.handoff import events as ev
from tideover.handoff.document import compose
from tideover.hosts.transcripts import tolerantly

COMMANDS = ["ls %d", "pytest t%d", "git push origin b%d", "true\nrm -r d%d", "git log --grep commit%d", '"echo %d"']
WORDS = ["It fails because of %d.", "Shall I do %d?", "[REDACTED]%.0s", " %.0s"]
PROMPTS = ["yes", "Never use tabs", ev.WRAP_UP_MARKER]


def act(session, chance):
    number = chance.randrange(24)
    match chance.choices(["say", "run", "edit", "look", "user", "plan", "tool"], [5, 9, 5, 3, 1, 1, 1])[0]:
        case "say":
            session.say(chance.choice(WORDS) % number)
        case "run":
            session.run(chance.choice(COMMANDS) % number, f"FAILED {number}", error=chance.random() < 0.3)
        case "edit":
            session.edit(f"{number}.py")
        case "look":
            session.look(f"{number}.py")
        case "user":
            session.user(chance.choice(PROMPTS))
        case "plan" if hasattr(session, "plan"):
            session.plan(["One", "Two"], chance.choices(["in_progress", "completed"], k=2))
        case _:
            answer = {writers.Cursor: [], writers.Gemini: ["Sent.", ""]}.get(type(session), ["Sent."])
            session.call("send_mail", {"to": number}, *answer)


def act_with_ids(session, chance, unanswered):
    """Where a result names its call, it may come late or never."""
    number = chance.randrange(24)
    match chance.choices(["say", "run", "job", "edit", "look", "end", "user", "plan"], [5, 9, 2, 4, 2, 6, 1, 1])[0]:
        case "say":
            session.say(chance.choice(WORDS) % number)
        case "run":
            session.run(chance.choice(COMMANDS) % number, f"FAILED {number}", error=chance.random() < 0.2)
        case "job" if number % 2 and hasattr(session, "item"):  # the end of Codex's job
            session.item("CommandExecution", command=["serve"], process_id="7102", status="completed", exit_code=0)
        case "job":
            session.run(f"serve {number}", backgroundTaskId=f"job{number}" * (chance.random() < 0.2))
        case "edit":
            unanswered.append(session.call("Edit", file_path=f"{number}.py"))
        case "look":
            story.reading(session)
        case "end" if unanswered:
            session.result(unanswered.pop(number % len(unanswered)), "No match", error=chance.random() < 0.2)
        case "user":
            session.user(chance.choice(PROMPTS))
        case "plan":
            session.plan(["One", "Two", "Three"], done=number % 3)


def calls_of(record):
    is_cursors = record.get("role") == "assistant"
    return record["message"]["content"] if is_cursors else record.get("tool_calls") or record.get("toolCalls")


def roughened(records, chance):
    """With some calls made side by side, and some records failed, lost, late, damaged or torn."""
    kept, calls = [], None
    for record in records:
        if calls and calls_of(record) and chance.random() < 0.3:
            calls += calls_of(record)
        elif chance.random() > 0.02:
            calls = calls_of(record) or calls
            kept.append(record | {"status": "ERROR"} if chance.random() < 0.04 else record)
    for place in chance.sample(range(len(kept)), len(kept) // 30):
        kept.insert(place + chance.randrange(8), kept.pop(place))
    for record in kept:
        line = json.dumps(damage(record, chance) if chance.random() < 0.1 else record, separators=(",", ":"))
        yield line[: chance.randrange(300)] if chance.random() < 0.02 else line


@pytest.mark.parametrize("host", WRITERS)
@pytest.mark.parametrize("seed", range(15))
def test_reading_in_bulk_changes_nothing(host, seed, tmp_path, monkeypatch):
    chance, path, reader = random.Random(seed), tmp_path / "session.jsonl", hosts.reader_of(host)
    session = WRITERS[host](path)
    unanswered = []
    for _ in range(chance.randrange(50, 200)):
        act(session, chance) if host in writers.WRITERS else act_with_ids(session, chance, unanswered)
    path.write_text("\n".join(roughened(map(json.loads, path.read_text().splitlines()), chance)))
    most_kept = chance.choice([16, 200])
    for module in (digest, runs):
        monkeypatch.setattr(module, "MOST_KEPT", most_kept)
    monkeypatch.setattr(jsonl, "LONGEST_LINE", chance.choice([12_000, 1 << 20]))

    in_bulk = list(reader.read(str(path)))
    monkeypatch.setattr(reader, "in_bulk", lambda batches, session: tolerantly(chain(*batches), session.events))

    assert any(isinstance(event, ev.Routine) for event in in_bulk)
    assert compose(in_bulk, SITUATION) == compose(reader.read(str(path)), SITUATION)


@pytest.mark.parametrize("backlog", [0, 30_000, digest.LARGEST_BACKLOG])
def test_the_same_commands_are_kept_however_often_they_are_sifted(backlog, monkeypatch):
    monkeypatch.setattr(digest, "LARGEST_BACKLOG", backlog)
    chance = random.Random(0)
    texts = [chance.choice(["git push %d", "git log --grep push %d", *["ls %d"] * 9]) % n for n in range(1500)]

    kept = digest.Digest(ev.Command(str(number), text) for number, text in enumerate(texts)).commands

    assert [run.call.text for run in kept.last] == texts[-200:]
    assert [run.call.text for run in kept.lasting] == [text for text in texts if text.startswith("git push")][-60:]
