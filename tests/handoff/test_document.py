import pytest

from tests.handoff import story
from tests.handoff.transcript import SESSION, SITUATION, Transcript
from tideover.handoff import document as doc
from tideover.handoff import layout
from tideover.handoff.layout import parse
from tideover.hosts.claude import reader


@pytest.mark.parametrize(
    ("heading", "fact"),
    [
        *story.FACTS,
        (doc.WORKERS, "a11f00d (Find float callers): finished.\nResult: reports/tax_summary.py"),
        (doc.WORKERS, "a22beef (Audit webhooks): running"),
        (doc.WORKERS, "bg7k2 (docker compose up fakepay): running"),
    ],
)
def test_keeps_the_fact_in_its_place(session, heading, fact):
    story.tell(session, lambda: story.working(session))
    assert fact in "\n".join(session.section(heading))


def test_says_why_and_how_to_resume_but_shows_no_secret_or_output(session):
    story.tell(session, lambda: story.working(session))
    handoff = session.handoff()
    assert SITUATION.reason in handoff
    assert f"\n    claude --resume {SESSION}\n" in handoff
    assert story.SECRET not in handoff
    assert "order.lines" not in handoff


def test_a_hostile_session_id_is_harmless_in_the_resume_command(session):
    assert "    claude --resume a__touch_x__b\n" in session.handoff(session="a$(touch x)\nb")


def test_a_greeting_is_not_the_goal(session):
    session.user("hi")
    session.user("Fix the login page")
    assert session.section(doc.GOAL) == ["Fix the login page"]


def test_a_long_session_keeps_its_early_rules_and_says_what_it_dropped(session):
    session.user("Port the parser")
    session.user("Never touch vendor/")
    for number in range(400):
        session.user(f"Then port module {number}. " + "It is large. " * 30)
        session.edit(f"module_{number}.py")
    handoff = session.handoff()
    instructions = parse(handoff)[doc.INSTRUCTIONS.title]
    assert instructions[0] == "Never touch vendor/"
    assert instructions[-1].startswith("Then port module 399")
    assert f"({401 - len(instructions)} more left out for space.)" in handoff
    assert doc.USUAL_SIZE < len(handoff.encode()) <= 16_000


def test_a_long_goal_is_kept_whole(session):
    goal = " ".join(f"Requirement {number}." for number in range(500))
    session.user(goal)
    assert session.section(doc.GOAL) == [goal]


def test_a_pipe_does_not_hide_a_failure(session):
    session.run("cargo test 2>&1 | tail -5", "running 2 tests\ntest parse::empty ... FAILED\n")
    session.run("git push 2>&1 | tail", "error: failed to push some refs")
    assert session.section(doc.CHECKS) == ["`cargo test`: failed: test parse::empty ... FAILED"]
    assert session.section(doc.LASTING) == ["`git push`: failed: error: failed to push some refs"]


def test_only_the_last_run_of_a_check_counts_and_later_edits_date_it(session):
    session.run("pytest", "FAILED test_a", error=True)
    session.run("pytest 2>&1 | tail", "3 passed, 0 failed")
    session.edit("app.py")
    assert session.section(doc.CHECKS) == ["`pytest`: ok; files were edited since"]


def test_a_failed_edit_that_was_made_good_is_forgotten(session):
    session.edit("app.py", "String to replace not found", error=True)
    session.edit("app.py")
    assert session.section(doc.UNFINISHED) == []


def test_a_background_check_takes_its_outcome_from_the_notification(session):
    session.run("make test", backgroundTaskId="b1")
    session.notify("b1", "failed")
    assert session.section(doc.CHECKS) == ["`make test`: failed"]


def test_a_subagent_that_the_guard_ended_does_not_look_finished(session):
    session.result(session.call("Agent", description="Audit"), "Step 3.", status="completed", agentId="a1")
    [worker] = session.section(doc.WORKERS, stopped_agents=("a1",))
    assert "stopped before it finished" in worker
    assert "SendMessage" in worker


@pytest.mark.parametrize("as_feedback", [False, True])
@pytest.mark.parametrize("news", ["", "[tideover] These subagents were cut short.\n\n"])
def test_notes_are_what_the_agent_says_after_the_wrap_up_request(session, as_feedback, news):
    request = f"{news}[tideover wrap-up] State your notes."
    session.user("Port the parser")
    session.say("Working on it.")
    session.user(f"Stop hook feedback:\n{request}") if as_feedback else session.hook_context(request)
    session.say("The lexer is done; the grammar is next.")
    assert session.section(doc.NOTES) == ["The lexer is done; the grammar is next."]
    assert "State your notes" not in session.handoff()


@pytest.mark.parametrize("room", [20_000, 1800], ids=["whole", "in two parts"])
def test_a_chain_of_sessions_keeps_the_first_goal_and_what_must_not_be_repeated(session, tmp_path, room):
    story.tell(session, lambda: None)
    for number in range(3):
        earlier, session = session.handoff(), Transcript(tmp_path / f"{number}.jsonl")
        session.user("continue")
        for part in filter(None, layout.split(earlier, room)):
            session.hook_context(f"[tideover handoff] Pick up from this.\n\n{part}")
        session.user(f"Also update page {number}")

    [goal] = session.section(doc.GOAL)
    instructions = session.section(doc.INSTRUCTIONS)
    assert goal.startswith("(earlier) Migrate the billing package")
    assert instructions[0].startswith("(earlier) No, wrong")
    assert instructions[-2:] == ["(earlier) Also update page 1", "Also update page 2"]
    assert "--database=staging" in session.section(doc.LASTING)[0]


def test_an_unreadable_transcript_gives_a_handoff_from_the_repository(project, git):
    (project / "app.py").write_text("changed\n")
    handoff = doc.compose(reader.read(str(project / "gone.jsonl")), SITUATION._replace(project=str(project)))
    assert "The transcript could not be read" in handoff
    assert "Branch main at" in handoff
    assert "app.py: uncommitted" in handoff
