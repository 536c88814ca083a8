"""How long a hold lasts, and what makes it a stop."""

import json
import re
import subprocess

import pytest

from tests.guard.virtual import T
from tideover.hosts.claude import client
from tideover.hosts.client import Usage
from tideover.quota.readings import DAY, HOUR, Reading

HEADLESS = {"CLAUDE_CODE_ENTRYPOINT": "sdk-cli"}


def sign_in(home, account, **profile):
    (home / ".claude.json").write_text(json.dumps({"oauthAccount": {"accountUuid": account, **profile}}))


def test_it_lasts_until_the_reset_and_tells_the_model(machine, session):
    answer = session.work(98)

    assert answer.waited == pytest.approx(HOUR, abs=2)
    assert "paused for 1h 00m before the 5-hour limit" in answer.context
    assert len(machine.started("handoff")) == 1


def test_it_ends_as_soon_as_a_suspended_machine_wakes(clock, session):
    clock.at(T + 60, lambda: clock.jump(8 * HOUR))

    assert session.work(98).waited == pytest.approx(8 * HOUR + 60, abs=5)


def test_a_clock_set_back_neither_opens_the_gate_nor_makes_it_a_stop(machine, clock, session):
    machine.configure("[resume]\nmax_wait_hours = 1.5")
    clock.at(T + 60, lambda: clock.jump(-HOUR))

    assert not session.work(98).stop
    assert clock.now >= T + HOUR


def test_it_asks_again_every_few_minutes(machine, session):
    session.work(98)

    assert 12 <= len(machine.started("probe")) <= 21


def test_an_early_reset_ends_it(machine, clock, session, monkeypatch):
    def probe(env):
        return Usage((Reading("five_hour", 0, clock.now + 5 * HOUR, 5 * HOUR, clock.now, "probe", polled=True),))

    monkeypatch.setattr(client, "probe", probe)
    clock.at(T + 400, lambda: machine.probe(session.id))

    answer = session.work(98)

    assert answer.waited < 410
    assert "was reset early" in answer.notice


def test_a_reading_that_changes_little_does_not_end_it(machine, clock, session, monkeypatch):
    def probe(env):
        return Usage((Reading("five_hour", 97, T + HOUR, 5 * HOUR, clock.now, "probe", polled=True),))

    session.push(79)
    session.work(80, *range(80, 97))
    monkeypatch.setattr(client, "probe", probe)
    machine.runs_probes = True

    assert session.work(97).waited == pytest.approx(HOUR, abs=2)


def test_a_doubt_is_settled_as_soon_as_a_probe_may_run(machine, clock, session, monkeypatch):
    def probe(env):
        return Usage((Reading("five_hour", 94, T + HOUR, 5 * HOUR, clock.now, "probe", polled=True),))

    session.work(*range(85, 95))
    monkeypatch.setattr(client, "probe", probe)
    machine.runs_probes = True
    for _ in range(6):  # with no reading, and cheaper than their tokens suggest
        session.respond()

    assert session.step().waited == pytest.approx(75, abs=5)


@pytest.mark.parametrize("used_before", [False, True])
def test_a_change_of_account_ends_it(home, machine, clock, used_before):
    if used_before:
        sign_in(home, "second")
        machine.session("earlier").push(20)
    sign_in(home, "first")
    session = machine.session()
    clock.at(T + 100, lambda: sign_in(home, "second"))

    answer = session.work(98)

    assert answer.waited < 140
    assert "the account has changed" in answer.notice


def test_a_status_line_that_repeats_the_last_account_holds_nobody(home, machine):
    sign_in(home, "first")
    session, limits = machine.session(), {"five_hour": {"used_percentage": 98, "resets_at": T + 200}}
    session.push(98, T + 200)
    sign_in(home, "second")

    session.status_line(limits)
    assert not session.step().waited

    session.status_line(limits, activity=2)
    assert session.step().waited


@pytest.mark.parametrize(("line", "waits"), [("95", 120), ("= 95", HOUR)], ids=["raised", "mistyped"])
def test_it_follows_an_edit_of_the_settings(machine, clock, session, line, waits):
    machine.configure("thresholds.five_hour.pause = 60")
    clock.at(T + 100, lambda: machine.configure(f"thresholds.five_hour.pause = {line}"))

    assert session.work(60).waited == pytest.approx(waits, abs=5)


@pytest.mark.parametrize(("priority", "paced"), [("low", True), ("normal", False)])
def test_a_projects_file_sets_its_priority(machine, session, priority, paced):
    machine.configure("pace.enabled = true")
    (session.project / ".tideover.toml").write_text(f"priority = '{priority}'")

    assert bool(session.work(22, resets_at=T + 6 * DAY, window="seven_day").waited) == paced


def test_resuming_shows_what_a_cold_context_costs(scene, clock, monkeypatch):
    monkeypatch.setattr(client, "probe", lambda env: None)
    monkeypatch.setattr(subprocess, "call", lambda *_, **__: 0)
    session = scene.at_work()
    session.respond(cache_read_input_tokens=600_000)
    session.fire("Stop")
    scene.kill(session)

    def costs():
        return [float(points) for points in re.findall(r"about ([\d.]+)% of the", scene.tideover("resume", "a"))]

    warm, _ = costs()
    clock.jump(2 * HOUR)
    cold, fresh = costs()

    assert cold > 10 * max(warm, fresh) > 0


def hang(env):
    raise subprocess.TimeoutExpired("claude", client.PROBE_TIMEOUT)


@pytest.mark.parametrize("probe", [lambda env: None, hang], ids=["refused", "hanging"])
def test_a_failing_probe_backs_off_and_keeps_the_last_reading(machine, session, monkeypatch, probe):
    monkeypatch.setattr(client, "probe", probe)
    machine.runs_probes = True

    assert session.work(99).waited == pytest.approx(HOUR, abs=2)
    assert len(machine.started("probe")) <= 7


@pytest.mark.parametrize(
    ("settings", "env", "resets_in", "cause"),
    [
        ("", {}, 3 * DAY, "resume.max_wait_hours"),
        ("[resume]\nenabled = false", {}, HOUR, "resume.enabled is false"),
        ("", {"CI": "true"}, HOUR, "where CI is set"),
    ],
)
def test_a_stop_says_why(machine, settings, env, resets_in, cause):
    machine.configure(settings)

    answer = machine.session(**env).work(98, resets_at=T + resets_in, window="seven_day")

    assert cause in answer.stop
    assert "weekly limit" in answer.stop


def test_the_chain_of_resumes_is_capped_until_a_person_prompts(machine, clock, session):
    machine.configure("[resume]\nmax_chain = 2")

    stops = [session.work(98, resets_at=clock.now + 200).stop for _ in range(3)]

    assert [bool(stop) for stop in stops] == [False, False, True]
    assert "resume.max_chain" in stops[2]
    clock.jump(300)
    session.prompt()
    assert session.work(98, resets_at=clock.now + 200).waited > 190


@pytest.mark.parametrize(
    ("policy", "paid", "pauses"), [("avoid", True, True), ("allow", False, True), ("allow", True, False)]
)
def test_only_an_opt_in_spends_extra_usage(home, machine, policy, paid, pauses):
    sign_in(home, "made-up", hasExtraUsageEnabled=paid)
    machine.configure(f'extra_usage = "{policy}"')

    assert bool(machine.session().work(100, resets_at=T + 200).waited) == pauses


def test_a_session_with_an_api_key_is_not_gated(machine, session):
    session.push(99)

    assert not machine.session("billed", ANTHROPIC_API_KEY="made-up", **HEADLESS).prompt().waited


@pytest.mark.parametrize(("env", "used", "waits"), [({}, 98, False), ({}, 100, True), (HEADLESS, 98, True)])
def test_the_points_above_the_line_are_for_typed_prompts(machine, session, env, used, waits):
    session.respond()
    session.push(used, T + 200)
    session.fire("Stop")

    assert bool(machine.session("new", **env).prompt().waited) == waits


def test_with_no_reading_pushed_tokens_still_bring_the_pause(session):
    session.work(*range(60, 81), resets_at=T + 600)

    steps = 0
    while steps < 30 and not (session.respond() or session.step().waited):
        steps += 1

    assert 6 <= steps < 18


def test_without_projection_only_the_reading_counts(machine, session):
    machine.configure("[projection]\nenabled = false")
    session.work(95, 96, 97)

    session.respond(input_tokens=500_000)

    assert not session.step().waited
