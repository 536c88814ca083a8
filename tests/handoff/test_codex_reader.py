import json

import pytest

from tests.handoff import story
from tests.handoff.rollout import Rollout
from tideover.handoff import document as doc
from tideover.handoff import events as ev
from tideover.hosts.codex import reader, reader_cells
from tideover.hosts.reader import identify


@pytest.fixture
def rollout(tmp_path):
    return Rollout(tmp_path / "2027/01/04/rollout-parent.jsonl")


def events(rollout, *kinds):
    return [event for event in reader.read(str(rollout.path)) if isinstance(event, kinds)]


@pytest.mark.parametrize(
    ("heading", "fact"),
    [
        *story.FACTS,
        (doc.WORKERS, "Find float callers): finished.\nResult: reports/tax_summary.py"),
        (doc.WORKERS, "Audit webhooks): running"),
        (doc.WORKERS, "(docker compose up fakepay): running"),
    ],
)
def test_keeps_the_fact_in_its_place(rollout, heading, fact):
    story.tell(rollout, lambda: story.working(rollout))
    assert fact in rollout.section(heading)


def test_spacing_line_ends_and_a_byte_order_mark_change_nothing(rollout):
    story.tell(rollout, lambda: None)
    handoff = rollout.handoff()
    lines = [json.dumps(json.loads(line)) for line in rollout.path.read_text().splitlines()]

    rollout.path.write_bytes(("\ufeff" + "\r\n".join(lines)).encode())

    assert identify(str(rollout.path)) == "codex"
    assert rollout.handoff() == handoff
    assert story.SECRET not in handoff


def test_only_a_persons_words_are_prompts(rollout):
    rollout.message(
        "user", "# AGENTS.md instructions for /x\n\nBe brief.", "<environment_context>x</environment_context>"
    )
    rollout.message("developer", "You may use the network.")
    rollout.user("# Context from my IDE setup:\n\n## Open tabs: a.py\n\n## My request for Codex:\nPaint the fence.")
    rollout.user("<task>And the gate.</task>")
    rollout.message("user", '<hook_prompt hook_run_id="1">[tideover wrap-up] Notes &amp; all.</hook_prompt>')

    assert events(rollout, ev.Prompt, ev.Injected) == [
        ev.Prompt("Paint the fence."),
        ev.Prompt("<task>And the gate.</task>"),
        ev.Injected("[tideover wrap-up] Notes & all."),
    ]


def test_a_cell_is_read_for_its_calls_and_not_for_its_strings_or_comments():
    source = """
        // tools.exec_command({cmd: "in a comment"})
        text('tools.exec_command({cmd: "in a string"})');
        await tools.exec_command({workdir: join(a, "b)"), "cmd": 'echo \\'it\\'\\n\\u00e9'});
        await tools.exec_command({cmd: command}); const other = {cmd: "never run"};
    """
    assert [call.text for call in reader_cells.calls("c", source)] == ["echo 'it'\né"]


def test_a_command_that_a_cell_puts_together_is_known_by_its_item(rollout):
    cell = rollout.cell("for (const suite of suites) await tools.exec_command({cmd: `pytest ${suite}`})")
    rollout.item("CommandExecution", command=["sh", "-c", "pytest api"], exit_code=1, aggregated_output="1 failed")
    rollout.cell_output(cell, "Script error:\nboom", "Script failed")

    assert rollout.section(doc.RECENT) == "`pytest api`: failed: 1 failed"
    assert not rollout.section(doc.UNFINISHED)


def test_an_older_client_says_nothing_of_how_a_cells_command_ended(tmp_path):
    rollout = Rollout(tmp_path / "old.jsonl", history_mode="legacy")
    rollout.cell_output(rollout.cell('text((await tools.exec_command({cmd: "pytest"})).output)'), "collected 3 items")

    assert [result.outcome for result in events(rollout, ev.Result)] == ["unrecorded"]


def test_a_slow_check_has_the_outcome_of_its_last_poll(rollout):
    rollout.output(rollout.function("exec_command", cmd="pytest"), "Process running with session ID 7\nOutput:\n")
    poll = rollout.function("write_stdin", session_id=7)
    rollout.output(poll, "Process exited with code 1\nOutput:\nFAILED test_gate.py::test_hinge")

    assert "`pytest`: failed: FAILED test_gate.py::test_hinge" in rollout.section(doc.CHECKS)


def test_a_subagents_work_is_found_under_a_later_day(tmp_path, rollout):
    rollout.result(rollout.call("Agent", description="Paint the gate"), status="running", agentId="child")
    child = Rollout(tmp_path / "2027/01/05/rollout-at-child.jsonl", id="child", source={"subagent": {}})
    child.run("git push")
    child.say("The gate needs a second coat.")

    assert "`git push`: ok" in rollout.section(doc.LASTING)
    assert "Last words: The gate needs a second coat." in rollout.section(doc.WORKERS)


def test_a_turn_that_died_at_the_wall_still_gives_a_handoff(rollout):
    rollout.user("Paint the fence.")
    rollout.record("event_msg", type="task_complete", error={"message": "You've hit your usage limit."})
    with rollout.path.open("ab") as file:
        file.write(b'{"timestamp":"torn')

    assert "Paint the fence." in rollout.section(doc.GOAL)
    assert "hit your usage limit" in rollout.handoff()
