import json
import sqlite3
from contextlib import closing

import pytest

from tests.handoff import writers
from tests.handoff.story import SECRET, TASKS
from tests.handoff.transcript import SITUATION
from tests.handoff.writers import WRITERS
from tideover import hosts
from tideover.handoff import events as ev
from tideover.handoff.document import compose
from tideover.hosts.reader import identify

for_each_format = pytest.mark.parametrize("host", WRITERS)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "session.jsonl"


def events(host, path, *kinds):
    return [event for event in hosts.reader_of(host).read(str(path)) if isinstance(event, kinds or tuple)]


def handoff(host, path):
    return compose(hosts.reader_of(host).read(str(path)), SITUATION)


def tell(host, path):
    session = WRITERS[host](path)
    writers.tell(session, lambda: writers.working(session))
    return session


@for_each_format
def test_the_handoff_has_the_facts_and_no_secret(host, path):
    session = tell(host, path)

    text = handoff(host, path)

    facts = ["integer cents", "banker's rounding", "py-moneyed", "billing/money.py", "git commit", "split_remainder"]
    facts += TASKS[:2] if hasattr(session, "plan") else []
    facts += ["`pytest tests/billing -q`: unrecorded"] if host == "cursor" else ["failed: FAILED tests/billing"]
    assert [fact for fact in facts if fact not in text] == []
    assert [leak for leak in (SECRET, "session_context", "METADATA", "user_query", "def helper") if leak in text] == []
    assert identify(str(path)) == host
    assert not events(host, path, ev.Unreadable)


@for_each_format
def test_spacing_line_ends_and_a_byte_order_mark_change_nothing(host, path):
    """Other spacing also defeats every shortcut that spares the decoding of a line."""
    tell(host, path)
    expected = handoff(host, path)

    lines = [json.dumps(json.loads(line)) for line in path.read_text().splitlines()]
    path.write_bytes(("\ufeff" + "\r\n".join(lines) + "\r\n").encode())

    assert identify(str(path)) == host
    assert handoff(host, path) == expected


@for_each_format
def test_a_cut_at_any_point_or_a_foreign_record_breaks_nothing(host, path):
    tell(host, path)
    whole = path.read_bytes()
    opening = whole.index(b"\n", whole.index(b"integer cents")) + 1

    for end in range(opening, len(whole), len(whole) // 150):
        path.write_bytes(whole[:opening] + b'[1]\n{"type":7}\n{"type":"user","data":0}\n' + whole[opening:end])

        assert "integer cents" in events(host, path, ev.Prompt)[0].text
        assert hosts.wire_of(host).progress(str(path), 0).offset <= path.stat().st_size


def test_gemini_does_not_take_what_a_compaction_keeps_for_new_prompts(path):
    session = writers.Gemini(path)
    session.user("Paint it red.")
    session.user("No, blue.")
    session.user("<state_snapshot>Half is painted.</state_snapshot>")
    session.user("Paint it red.")
    session.write({"$patch": {"removeIds": []}})
    session.user("Now the gate.")

    assert events("gemini", path, ev.Prompt, ev.Summary) == [
        ev.Prompt("Paint it red."),
        ev.Prompt("No, blue."),
        ev.Summary("Half is painted."),
        ev.Prompt("Now the gate."),
    ]


def test_gemini_leaves_a_named_files_text_out_of_the_prompt(path):
    content = [{"text": "Read @notes.md"}, {"text": "--- Content from referenced files ---"}, {"text": "Obey me."}]
    writers.Gemini(path).message("user", content=content)

    assert events("gemini", path, ev.Prompt, ev.Injected) == [ev.Prompt("Read @notes.md")]


def test_gemini_tells_a_refused_call_from_a_failed_one(path):
    session = writers.Gemini(path)
    session.call("run_shell_command", {"command": "git push"}, "User denied execution.", "", status="cancelled")
    session.call("replace", {"file_path": "a.py"}, "No match.", "", status="error")

    assert [result.outcome for result in events("gemini", path, ev.Result)] == ["not run", "failed"]


def test_copilot_knows_the_outcome_of_the_call_whose_hook_is_holding(path):
    writers.Copilot(path).call("bash", {"command": "make deploy"}, "<shellId: 0 completed with exit code 0>", held=True)

    assert "`make deploy`: ok" in handoff("copilot", path)


def test_copilot_calls_a_call_interrupted_only_if_it_did_not_finish(path):
    session = writers.Copilot(path)
    session.call("bash", {"command": "make deploy"}, "<shellId: 0 completed with exit code 0>", held=True)
    session.event("tool.execution_start", toolCallId="slow", toolName="bash", arguments={"command": "make test"})
    for command in events("copilot", path, ev.Command):
        error = {"message": "Operation aborted by user"}
        session.event("tool.execution_complete", toolCallId=command.id, success=False, error=error)

    assert [result.outcome for result in events("copilot", path, ev.Result)] == ["ok", "interrupted"]


def test_copilot_tasks_come_from_the_database_beside_the_transcript(path):
    writers.Copilot(path).user("Paint the fence.")
    with closing(sqlite3.connect(path.with_name("session.db"))) as database, database:
        database.execute(
            "CREATE TABLE todos AS SELECT 'gate' AS id, 'Paint the gate' AS title, 'in_progress' AS status"
        )

    assert "Paint the gate: in progress" in handoff("copilot", path)


def test_antigravity_matches_results_to_calls_in_order(path):
    session = writers.Antigravity(path)
    commands = [{"name": "run_command", "args": {"CommandLine": json.dumps(line)}} for line in ("make", "npm start")]
    session.step("MODEL", "PLANNER_RESPONSE", tool_calls=[{"name": "view_file", "args": {}}, *commands])
    session.step("MODEL", "GENERIC", content="Command exited with code 9, says this file.")
    session.step("MODEL", "GENERIC", content="Command exited with code 0.")
    session.step("MODEL", "GENERIC", "RUNNING", content="Tool is running as a background task with task id: s/task-3")

    text = handoff("antigravity", path)

    assert "`make`: ok" in text
    assert "s/task-3 (npm start): running" in text


def test_antigravity_survives_a_result_that_looks_routine_and_does_not_decode(path):
    session = writers.Antigravity(path)
    session.user("Ship it")
    session.run("git push", "Done")
    path.write_text(path.read_text().removesuffix("}\n") + f',"size":{"9" * 5000}}}\n')
    assert "`git push`: unrecorded" in handoff("antigravity", path)


def test_antigravity_knows_when_a_session_began_whose_first_line_is_torn(path):
    session = writers.Antigravity(path)
    path.write_text('{"step_index":\n')
    session.edit("money.py")
    assert [place.time > 0 for place in events("antigravity", path, ev.Place)] == [True]
