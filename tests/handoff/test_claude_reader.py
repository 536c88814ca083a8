import json
import tracemalloc

import pytest

from tests.handoff import story
from tests.handoff.transcript import Transcript
from tideover.errors import UserError
from tideover.handoff import document as doc
from tideover.handoff import events as ev
from tideover.hosts.claude import reader
from tideover.hosts.reader import identify


def events(session, kind):
    return [event for event in reader.read(str(session.path)) if isinstance(event, kind)]


@pytest.mark.parametrize(
    ("text", "fields"),
    [
        ("<system-reminder>Be brief</system-reminder>", {}),
        ("Lint everything", {"isMeta": True}),
        ("Summary: all is well", {"isCompactSummary": True}),
        ("Check the build", {"origin": {"kind": "auto-continuation"}}),
        ("<task-notification><task-id>b</task-id><status>failed</status></task-notification>", {}),
        ("<local-command-stdout>Compacted</local-command-stdout>", {}),
        ("<command-name>/model</command-name><command-args>opus</command-args>", {}),
        ("[Request interrupted by user]", {}),
        ("Stop hook feedback:\nRun the tests", {}),
        ("[tideover] The limit has reset.", {}),
        ("List the callers", {"isSidechain": True}),
    ],
)
def test_only_a_persons_words_are_prompts(session, text, fields):
    session.user("Fix it <system-reminder>a note</system-reminder>")
    session.user(text, **fields)
    assert events(session, ev.Prompt) == [ev.Prompt("Fix it")]


def test_words_typed_as_a_command_in_mid_turn_or_in_a_refusal_count(session):
    session.user("<command-message>x</command-message><command-name>/fix</command-name><command-args>7</command-args>")
    session.record("attachment", attachment={"type": "queued_command", "prompt": "Use tabs", "commandMode": "prompt"})
    session.run("git push", "The user doesn't want to proceed. To tell you how, the user said:\nNot yet", error=True)
    assert [event.text for event in events(session, ev.Prompt | ev.Answer)] == ["/fix 7", "Use tabs", "Not yet"]
    assert session.section(doc.LASTING) == []


@pytest.mark.parametrize("error", [True, False])
def test_the_reason_for_refusing_a_tool_that_only_looks_counts_unless_a_page_says_it(session, error):
    refusal = "The user doesn't want to proceed. To tell you how, the user said:\nUse the local docs"
    session.result(session.call("WebFetch", url="https://example.com"), refusal, error=error)
    assert [answer.text for answer in events(session, ev.Answer)] == ["Use the local docs"] * error


def test_a_prompt_still_in_the_queue_is_waiting(session):
    for text in ("first", "second"):
        session.record("queue-operation", operation="enqueue", content=text)
    session.record("queue-operation", operation="dequeue")
    assert session.section(doc.WAITING, waiting_prompts=("held",)) == ["held", "second"]


def test_tasks_are_followed_by_number(session):
    for number, subject in enumerate(("Read", "Write"), start=1):
        session.result(session.call("TaskCreate", subject=subject), f"Task #{number} created successfully")
    session.result(session.call("TaskUpdate", taskId="2", status="in_progress"))
    assert session.section(doc.TASKS) == ["Read: not started", "Write: in progress"]


@pytest.mark.parametrize("is_polled", [False, True])
def test_a_finished_background_command_has_its_exit_code(session, is_polled):
    session.run("pytest | tail", backgroundTaskId="b1")
    news = "<task-id>b1</task-id><status>completed</status>"
    if is_polled:
        session.result(session.call("TaskOutput", task_id="b1"), f"{news}<exit_code>0</exit_code>")
    else:
        summary = '<summary>Background command "Test" completed (exit code 0)</summary>'
        session.user(f"<task-notification>{news}{summary}</task-notification>")
    assert session.section(doc.CHECKS) == ["`pytest`: ended in background with exit code 0, output not recorded"]
    assert session.section(doc.WORKERS) == ["command b1 (pytest | tail): finished with exit code 0."]


def test_commits_from_here_documents_are_told_apart_by_their_subjects(session):
    subjects = ("Add Money", "Round to even")
    for subject in subjects:
        session.run(f"git commit -q -F - <<'EOF'\n{subject}\n\nWhy.\nEOF")
    assert session.section(doc.LASTING) == [f'`git commit -q -F -` (commit "{subject}"): ok' for subject in subjects]


def test_a_foreground_subagent_in_mid_job_is_found_with_its_work(session):
    session.user("Port it all")
    call = session.call("Agent", description="Port the lexer")
    child = Transcript(session.path.with_suffix("") / "subagents" / "agent-a7.jsonl", session.project, sidechain=True)
    child.path.with_suffix(".meta.json").write_text(json.dumps({"description": "Port the lexer", "toolUseId": call}))
    child.user("Port lexer.c")
    child.edit("lexer.py")
    child.run("npm publish")
    child.say("Strings are next.")

    [worker] = session.section(doc.WORKERS)
    assert worker.startswith("subagent a7 (Port the lexer): running")
    assert worker.endswith("Last words: Strings are next.")
    assert session.section(doc.FILES)[0].startswith("lexer.py")
    assert session.section(doc.LASTING) == ["`npm publish`: ok"]
    assert session.section(doc.INSTRUCTIONS) == session.section(doc.UNFINISHED) == []

    session.result(call, "[Request interrupted by user for tool use]", error=True)
    assert "stopped before it finished" in session.section(doc.WORKERS)[0]


def test_skimming_changes_nothing(session, monkeypatch):
    story.tell(session, lambda: story.working(session))
    look = {"type": "tool_use", "id": "look", "name": "Read", "input": {}}
    session.assistant(look, {"type": "tool_use", "id": "act", "name": "Bash", "input": {"command": "ls"}})
    session.user([{"type": "tool_result", "tool_use_id": id, "content": "ok"} for id in ("look", "act")])
    skimmed = session.handoff()
    monkeypatch.setattr(reader, "skim", iter)
    assert skimmed == session.handoff()


@pytest.mark.parametrize(
    "line",
    [
        b'{"type":"user","message":{"content":"torn',
        b"\xff\xfe\x00",
        b"[1]",
        b'{"type":"user","message":null}',
        b'{"type":"assistant","message":{"content":[{"type":"text","text":7}]}}',
        pytest.param(b"[" * 100_000, id="deep"),
    ],
)
def test_a_bad_record_is_counted_and_costs_nothing_else(session, line):
    session.user("Before \ud83d")
    session.record("a-kind-from-the-future")
    session.raw(line + b"\n")
    session.user("After")
    assert session.section(doc.GOAL) + session.section(doc.INSTRUCTIONS) == ["Before", "After"]
    assert "Unreadable records skipped: 1" in session.section(doc.SESSION)


def test_a_huge_line_keeps_its_words_in_little_memory(session):
    session.user([{"type": "image", "source": {"data": 'A\\"' * 6_000_000}}, {"type": "text", "text": 'Match "it"'}])
    tracemalloc.start()
    prompts = events(session, ev.Prompt)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert prompts == [ev.Prompt('Match "it"')]
    assert peak < session.size / 2


def test_the_host_is_told_from_the_file_even_if_its_first_line_is_long(session):
    session.user("word " * 100_000)
    assert identify(str(session.path)) == "claude"


@pytest.mark.parametrize("content", [b"", b"# Notes\n", b'{"type": "module"}\n', b"\x89PNG\x00"])
def test_another_file_is_refused_by_name(tmp_path, content):
    (tmp_path / "other").write_bytes(content)
    with pytest.raises(UserError, match="other is not a transcript"):
        identify(str(tmp_path / "other"))
