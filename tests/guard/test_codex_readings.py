"""Readings from Codex's rollouts and its app server, through the hook."""

import json
import os

import pytest

from tests.guard.virtual import T
from tests.handoff.rollout import TOKENS, Rollout
from tideover import hook, processes
from tideover.hosts.codex import app_server, options
from tideover.quota.readings import HOUR


def window(used, minutes=300, resets_at=T + HOUR):
    return {"used_percent": used, "window_minutes": minutes, "resets_at": resets_at}


def limits(primary, secondary=None, **fields):
    return {"limit_id": "codex", "primary": primary, "secondary": secondary, **fields}


class Thread:
    def __init__(self, machine, name="a", **meta):
        self.machine, self.clock, self.id = machine, machine.clock, name
        self.rollout = Rollout(machine.folder / f"{name}.jsonl", **meta)

    def answer(self, rate_limits, tools_take=0):
        self.clock.jump(1)
        self.rollout.respond(self.clock.now)
        self.rollout.count_tokens(rate_limits, self.clock.now + tools_take)

    def fire(self, event="PreModelRequest", turn="1", **fields):
        """Returns how long the hook took, and its reply."""
        self.clock.jump(0.01)
        asked, place = self.clock.now, {"cwd": str(self.machine.folder), "transcript_path": str(self.rollout.path)}
        payload = json.dumps({"session_id": self.id, "turn_id": turn, "model": "gpt", **place, **fields}).encode()
        output = hook.answer(self.machine.paths, "codex", event, payload, os.environ)
        return self.clock.now - asked, json.loads(output.stdout or "{}")


@pytest.fixture(autouse=True)
def client(monkeypatch):
    monkeypatch.setattr(processes, "caller", os.getpid)
    monkeypatch.setattr(processes, "command_line", lambda pid: ["codex"])


@pytest.fixture
def thread(machine):
    thread = Thread(machine)
    thread.fire()
    return thread


@pytest.fixture
def app_server_says(machine, monkeypatch):
    machine.runs_probes = True

    def says(*windows, **result):
        rows = [{"usedPercent": u, "windowDurationMins": m, "resetsAt": T + HOUR} for u, m in windows]
        main = {"limitId": "codex", **dict(zip(("primary", "secondary"), rows, strict=False))}
        monkeypatch.setattr(app_server, "ask", lambda *_, **__: {"result": {"rateLimits": main, **result}})

    return says


@pytest.mark.parametrize(
    ("rate_limits", "expected"),
    [
        (limits(window(68, 10080)), {"seven_day": 68}),
        (limits(window(20, 299), window(6, 10079)), {"five_hour": 20, "seven_day": 6}),
        (limits(window(6, 10080), window(20)), {"five_hour": 20, "seven_day": 6}),
        (limits(window(1), limit_id="codex_other"), {"five_hour_codex_other": 1}),
        (limits(None), {}),
        (limits({"used_percent": "many"}), {}),
        (None, {}),
    ],
)
def test_a_window_is_known_by_its_length_and_its_limit(machine, thread, rate_limits, expected):
    thread.answer(rate_limits)
    thread.fire()

    assert machine.used() == expected


def test_a_full_limit_of_another_model_holds_nothing(thread):
    thread.answer(limits(window(99), limit_id="codex_other", limit_name="GPT-Spark"))

    assert thread.fire()[0] == 0
    assert thread.fire(model="gpt-spark")[0] == pytest.approx(HOUR, abs=10)


def test_a_window_that_the_plan_has_lost_is_forgotten(machine, thread, app_server_says):
    thread.answer(limits(window(50), window(6, 10080)))
    thread.fire()
    app_server_says((7, 10080))

    machine.clock.jump(1)
    machine.probe("a")

    assert machine.used() == {"seven_day": 7}


@pytest.mark.parametrize(("used", "probes"), [(10, range(1, 3)), (85, range(4, 16))])
def test_with_null_readings_the_client_is_asked_as_often_as_the_line_requires(machine, app_server_says, used, probes):
    app_server_says((used, 300))
    thread = Thread(machine)

    for step in range(20):
        app_server_says((used + step // 2, 300))
        assert thread.fire()[0] == 0
        thread.answer(None)

    assert len(machine.started("probe")) in probes


def test_the_services_refusal_outranks_its_percentages(machine, thread, app_server_says):
    app_server_says((97, 300), (20, 10080), ordinaryUsageAllowed=False)

    machine.probe("a")

    assert machine.used() == {"five_hour": 100, "seven_day": 20}


def test_a_forks_inherited_history_is_neither_a_reading_nor_spending(machine, thread):
    thread.answer(limits(window(80)))
    thread.fire()
    fork = Thread(machine, "b", forked_from_id="a")
    for _ in range(50):
        fork.answer(limits(window(31)))

    assert fork.fire()[0] == 0
    assert machine.used() == {"five_hour": 80}

    fork.answer(limits(window(81)))
    fork.fire()
    assert machine.used() == {"five_hour": 81}


def test_a_reading_written_after_a_long_tool_does_not_lower_the_meter(machine, thread):
    slow = Thread(machine, "b")
    slow.fire()
    machine.clock.jump(1)
    slow.rollout.respond(machine.clock.now)
    thread.answer(limits(window(80)))
    thread.fire()

    machine.clock.jump(600)
    slow.rollout.count_tokens(limits(window(30)), machine.clock.now)
    slow.fire()

    assert machine.used() == {"five_hour": 80}


def test_a_compaction_repeats_an_old_reading(machine, thread):
    thread.answer(limits(window(80)))
    thread.fire()

    thread.rollout.count_tokens(limits(window(12)), machine.clock.now + 1, last=TOKENS | {"input_tokens": 0})
    machine.clock.jump(2)
    thread.fire()

    assert machine.used() == {"five_hour": 80}


def test_another_provider_is_not_held_by_the_subscription(machine, thread):
    thread.answer(limits(window(99)))

    assert Thread(machine, "b", model_provider="ollama").fire()[0] == 0


def test_a_holder_whose_turn_is_gone_leaves(machine, thread):
    thread.answer(limits(window(99)))
    machine.clock.at(T + 60, lambda: thread.fire("Interrupt"))

    with pytest.raises(SystemExit):
        thread.fire()

    assert machine.clock.now < T + 100


def test_a_model_that_finishes_before_it_hears_the_wrap_up_is_not_stopped(thread):
    for used in (95, 97):
        thread.answer(limits(window(used, 10080, T + 72 * HOUR)))
    assert thread.fire()[0] == 0
    thread.answer(None)

    assert "stopReason" not in thread.fire("Stop")[1]


@pytest.mark.parametrize(
    ("arguments", "headless"),
    [
        ("exec do-it", True),
        ("-c a=b --search e do-it", True),
        ("", False),
        ("--profile review", False),
        ("-- exec", False),
        ("app-server --listen unix://", False),
    ],
)
def test_only_a_headless_client_can_ever_be_signalled(arguments, headless):
    assert options.is_headless(["codex", *arguments.split()]) is headless
