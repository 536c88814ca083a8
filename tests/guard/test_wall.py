"""The limit, hit anyway."""

import json
import os
from functools import partial

import pytest

from tests.guard.scene import CANCEL_WINDOW, headless_wall, refuse
from tests.guard.virtual import T
from tideover.quota.readings import DAY, HOUR
from tideover.resume import ownership


def test_case_16_fields_outrank_prose(scene):
    limits = {"status": "rejected", "resetsAt": T + 3 * DAY, "rateLimitType": "seven_day"}
    session = headless_wall(scene, "Wording that nobody has seen yet · resets 4pm (UTC)", quotaLimits=limits)

    assert scene.record(session).resets_at == T + 3 * DAY
    assert [scene.look(3 * DAY - 60), scene.look(62), scene.look(CANCEL_WINDOW)] == [0, 0, 1]


def test_case_16_an_unknown_reset_is_backed_off_from(scene):
    headless_wall(scene, "You've hit your limit")
    assert scene.revive() == 0
    scene.clock.jump(HOUR / 4)
    assert scene.revive() == 1


def test_case_17_a_reset_that_has_passed_since_the_message_is_not_waited_for(scene):
    session = scene.at_work()
    refuse(session, "You've hit your limit · resets 9am (UTC)")  # an hour after T
    scene.kill(session)
    scene.clock.jump(HOUR + 300)
    assert scene.revive() == 1


def test_case_18_a_throttle_is_no_wall_and_a_spend_cap_is_not_retried(scene):
    throttled = headless_wall(scene, "API Error: Server is temporarily limiting requests (not your usage limit)")
    assert (scene.record(throttled).state, scene.told("wall")) == ("closed", [])
    assert scene.revive() == 0

    headless_wall(scene, "You've hit your monthly spend limit.")
    scene.clock.jump(HOUR)
    assert scene.revive() == 0
    assert len(scene.told("wall")) == 1


@pytest.mark.parametrize(("auto_continue", "woken"), [(True, False), (False, True)])
def test_case_21_only_one_of_us_and_the_client_wakes_a_session(scene, home, auto_continue, woken):
    (home / ".claude").mkdir()
    (home / ".claude/settings.json").write_text(json.dumps({"autoContinueAtUsageLimit": auto_continue}))
    session = scene.at_work()
    refuse(session, text := "You've hit your limit · resets 9am (UTC)")

    answer = session.fire("StopFailure", error="rate_limit", last_assistant_message=text)

    assert (answer.waited > HOUR - 10) == woken
    scene.clock.jump(HOUR)
    assert scene.revive() == 0


@pytest.mark.parametrize(
    ("settle", "woken"), [(ownership.give_back, True), (partial(ownership.let_go, successor="b"), False)]
)
def test_a_session_at_the_wall_is_still_woken_if_its_relay_fails(scene, home, settle, woken):
    (home / ".claude").mkdir()
    (home / ".claude/settings.json").write_text('{"autoContinueAtUsageLimit": false}')
    session, paths = scene.at_work(), scene.machine.paths
    scene.living[os.getpid()] = "relay"
    refuse(session, text := "You've hit your limit · resets 8:05am (UTC)")
    scene.clock.at(T + 60, lambda: ownership.take_over(paths, session.id, "another agent"))
    scene.clock.at(T + 120, lambda: settle(paths, session.id))

    answer = session.fire("StopFailure", error="rate_limit", last_assistant_message=text)

    assert answer.waited > 100
    assert (answer.waited > 290) == woken
