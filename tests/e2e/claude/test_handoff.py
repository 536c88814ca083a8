"""When a handoff is written, and how it reaches a successor."""

import time

import pytest

from tests.e2e import promises, waiting
from tests.rig.claude.model import NOTES, WRAP_UP
from tests.rig.claude.script import Script
from tests.rig.quota import DAY
from tideover.handoff import layout
from tideover.handoff.layout import Heading, Item, Section

TASK = "Paint the fence."


def run_until_stopped(claude, wrap_up="obey"):
    claude.quota.seven_day.set(used=97, resets_in=3 * DAY)
    job = claude.headless(f"{TASK} {Script(steps=40, wrap_up=wrap_up)}")
    promises.stops_and_says_why(job, "weekly limit")


@pytest.mark.parametrize(("prompt", "brings_it_in"), [("continue", True), ("What is a picket?", False)])
def test_only_continue_brings_a_handoff_into_a_new_session(sandbox, claude, guard, prompt, brings_it_in):
    run_until_stopped(claude)
    guard.wait_for_handoff()
    claude.quota.seven_day.reset()
    reset_at = time.time()

    claude.tui(prompt).wait_for("● ok")

    assert any(request.at > reset_at for request in claude.traffic.containing(TASK)) == brings_it_in


def test_the_largest_handoff_reaches_the_model_whole(sandbox, claude, guard):
    run_until_stopped(claude)
    handoff = guard.wait_for_handoff()
    sandbox.wait_for(lambda: not sandbox.processes.running(), "the last save")
    planks = [Item(f"Plank {number} is {'very ' * 15}long.") for number in range(150)]
    handoff.write_text(handoff.read_text() + layout.render([Section(Heading("Planks", 15_000), planks)], 15_000))
    claude.quota.seven_day.reset()

    claude.tui("continue").wait_for("● ok")

    assert any(all(plank.text in request.body for plank in planks) for request in claude.traffic)


def test_the_notes_of_a_wrap_up_are_kept(sandbox, claude, guard):
    run_until_stopped(claude)

    waiting.handoff_with(sandbox, guard, NOTES)
    assert len(claude.traffic.containing(WRAP_UP)) == 1


def test_a_stop_that_falls_on_a_launch_has_its_wrap_up(sandbox, claude, guard):
    claude.quota.seven_day.set(used=97, resets_in=3 * DAY)
    claude.headless(Script("earlier")).wait()  # or the launches could come before the first reading

    job = claude.headless(f"{TASK} {Script(steps=20, via='foreground', fanout=3)}")

    promises.stops_and_says_why(job, "weekly limit")
    waiting.handoff_with(sandbox, guard, NOTES)
    assert {request.agent for request in claude.traffic.of_agents()} == {"earlier", "main"}


def test_an_ignored_wrap_up_is_not_repeated_and_the_job_still_stops(sandbox, claude, guard):
    run_until_stopped(claude, wrap_up="ignore")

    waiting.handoff_with(sandbox, guard, TASK)
    assert claude.traffic.of("main")[-1].body.count(WRAP_UP) == 1
    assert claude.quota.seven_day.used <= 99


def test_a_compaction_saves_a_handoff_and_leaves_the_answer_alone(sandbox, claude, guard):
    job = claude.headless(f"{TASK} {Script(steps=6, context=250_000)}")

    assert job.wait() == 0
    assert job.stdout == "main finished\n"
    assert any("<summary>" in request.reply for request in claude.traffic)
    waiting.handoff_with(sandbox, guard, TASK)
