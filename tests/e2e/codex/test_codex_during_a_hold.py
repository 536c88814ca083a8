"""What a person sees of a hold, and the ways to end one."""

import re
import time

from tests.e2e import promises, waiting
from tests.rig import steps
from tests.rig.claude.script import Script
from tests.rig.quota import HOUR


def test_the_screen_says_until_when_and_how_to_go_on(codex, guard, held_tui):
    held_tui.wait_for("tideover: waiting for quota")
    assert held_tui.shows("work is about to be paused before the 5-hour limit")
    offered = re.search(r"tideover release\s+([\w-]+)", held_tui.screen)

    with promises.goes_on_at_once(codex):
        guard.run("release", offered[1])

    promises.finishes_every_step_once(codex, 4)


def test_escape_ends_the_hold_and_a_typed_prompt_then_gets_its_reply(sandbox, codex, guard, held_tui):
    pressed_at = time.time()

    held_tui.press("Escape")

    guard.wait_for("idle")
    assert not codex.traffic.of_agents(after=pressed_at)
    held_tui.submit("How far are you?")
    held_tui.wait_for("You get a reply")
    guard.wait_for("held")
    assert len(codex.traffic.of_agents(after=pressed_at)) == 1


def test_a_skip_phrase_lifts_the_line(codex, guard, held_tui):
    held_tui.press("Escape")
    guard.wait_for("idle")

    held_tui.submit("force-continue")

    promises.finishes_every_step_once(codex, 4)


def test_a_killed_client_leaves_nothing_running(sandbox, guard, held_job):
    held_job.process.kill()

    sandbox.wait_for(lambda: not sandbox.processes.running(), "the holding hook to leave", timeout=30)
    assert guard.sessions("dead")


def test_a_holder_leaves_when_its_daemon_is_killed(sandbox, codex, guard):
    codex.quota.five_hour.set(used=95, resets_in=HOUR)
    codex.tui_on_the_daemon(Script(steps=4))
    guard.wait_for("held")
    [holder] = waiting.holders(sandbox)

    next(process for process in holder.parents() if "app-server" in process.cmdline()).kill()

    sandbox.wait_for(lambda: holder not in sandbox.processes.running(), "the holding hook to leave", timeout=30)


def test_an_api_key_run_is_not_held_by_the_subscriptions_meter(sandbox, codex, guard, held_job):
    sandbox.env["CODEX_API_KEY"] = "made-up-api-key"

    assert codex.headless(Script("billed", steps=3)).wait() == 0

    assert set(steps.each_once(3, ["billed"])) <= set(steps.done(sandbox))
    assert len(guard.sessions("held")) == 1


def test_a_warning_is_shown_to_the_user_and_not_to_the_model(codex, guard):
    codex.quota.five_hour.set(used=78, resets_in=HOUR)

    terminal = codex.tui(Script(steps=5))

    terminal.wait_for("tideover: 5-hour limit at 80%")
    assert not codex.traffic.containing("5-hour limit")


def test_a_full_context_gets_a_handoff(codex, guard):
    guard.configure(thresholds_context_handoff=50)

    terminal = codex.tui(f"Paint the fence. {Script(steps=3, context=50_000)}")

    terminal.wait_for("the context is nearly full")
    assert codex.traffic.containing("[tideover wrap-up]")
    assert "second coat" in guard.wait_for_handoff().read_text()
