"""The watchdog's rails and the wall, under a virtual clock. Each look is a new watchdog, as after a crash."""

import json
import os
import sys
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

import pytest
from click.testing import CliRunner

from tests.guard.virtual import T
from tideover import cli, processes, programs
from tideover.guard import announcing
from tideover.notify import desktop
from tideover.quota.readings import DAY, HOUR
from tideover.resume import journal, ownership, revive, watchdog
from tideover.store.database import transaction

CANCEL_WINDOW = 60


class Scene:
    """Clients that can die, and revives that go as far as starting one."""

    def __init__(self, machine, monkeypatch):
        self.machine, self.clock, self.monkeypatch = machine, machine.clock, monkeypatch
        self.living, self.runs, self.reviver = {}, [], 5000
        client = machine.folder / f"claude{programs.ENDINGS[0]}"
        client.touch(mode=0o755)
        monkeypatch.setenv("PATH", str(machine.folder))
        monkeypatch.setenv("TIDEOVER_STATE_DIR", machine.paths.state)
        monkeypatch.setenv("TIDEOVER_CONFIG", machine.paths.config)
        monkeypatch.setattr(processes, "birth", lambda pid: self.living.get(pid, ""))
        monkeypatch.setattr(processes, "alive", lambda pid: True)
        monkeypatch.setattr(processes, "is_orphan", lambda: False)
        monkeypatch.setattr(processes, "command_line", lambda pid: [])
        monkeypatch.setattr(journal, "capture_output", lambda *_: None)
        monkeypatch.setattr(revive, "start_in_background", self._claim)
        monkeypatch.setattr(revive, "become", self.runs.append)
        self.configure()

    def configure(self, toml="", mode="auto"):
        self.machine.configure(f"watchdog.mode = '{mode}'\n{toml}")

    def at_work(self, name="a", **env):
        pid = 1000 + len(self.living)
        self.living[pid] = "1"
        session = self.machine.session(name, CLAUDE_PID=str(pid), **env)
        session.fire("SessionStart")
        session.prompt()
        session.work(10)
        return session

    def kill(self, session):
        self.living[int(session.env["CLAUDE_PID"])] = ""
        return session

    def look(self, after=0):
        self.clock.jump(after)
        watchdog.Watchdog(self.machine.paths).look()
        return len(self.runs)

    def revive(self):
        self.look()
        return self.look(CANCEL_WINDOW + 1)

    def end_run(self, session, answered=True):
        """The revived client prompts, and dies again."""
        session.env |= {**self.runs[-1].env, "CLAUDE_PID": str(self.reviver), "CLAUDE_CODE_ENTRYPOINT": "sdk-cli"}
        session.fire("SessionStart")
        session.prompt("Continue.")
        if answered:
            session.respond()
        self.kill(session)

    def record(self, session):
        with transaction(self.machine.paths) as store:
            return store.session(session.id)

    def told(self, kind):
        return [text for _, _, told, _, text, _ in self.machine.started("notify") if told == kind]

    def tideover(self, *arguments):
        return CliRunner().invoke(cli.tideover, arguments).output

    def _claim(self, paths, session_id):
        self.reviver += 1
        self.living[self.reviver] = "1"
        with self.monkeypatch.context() as patch:
            patch.setattr(os, "getpid", lambda: self.reviver)
            patch.setattr(sys, "argv", ["revive", *paths, session_id])
            revive.main()


@pytest.fixture
def scene(machine, monkeypatch):
    yield Scene(machine, monkeypatch)
    assert not os.path.exists(machine.paths.fault_log), Path(machine.paths.fault_log).read_text()


def refuse(session, text, error="rate_limit", **fields):
    stamp = datetime.fromtimestamp(session.clock.now, UTC).isoformat()
    message = {"role": "assistant", "model": "<synthetic>", "content": [{"type": "text", "text": text}]}
    row = {"type": "assistant", "timestamp": stamp, "isApiErrorMessage": True, "error": error, "message": message}
    with session.transcript.open("a") as file:
        print(json.dumps(row | fields), file=file)


def headless_wall(scene, text, **fields):
    session = scene.at_work(CLAUDE_CODE_ENTRYPOINT="sdk-cli")
    refuse(session, text, **fields)
    session.fire("SessionEnd", reason="other")
    return scene.kill(session)


def test_case_50_one_launch_after_the_cancel_window_whatever_the_handoff_says(scene):
    session = scene.at_work(CLAUDE_CONFIG_DIR="/profiles/work")
    assert scene.revive() == 0
    scene.kill(session)

    assert [scene.look(), scene.look(CANCEL_WINDOW - 1), scene.look(2), scene.look(HOUR)] == [0, 0, 1, 1]

    [run] = scene.runs
    assert (run.cwd, run.env["CLAUDE_CONFIG_DIR"], run.env["TIDEOVER_CHAIN"]) == (
        str(session.project),
        "/profiles/work",
        "1",
    )
    assert len(scene.told("reviving")) == len(scene.machine.started("handoff")) == 1


@pytest.mark.parametrize(("event", "fields"), [("Stop", {}), ("SessionEnd", {"reason": "prompt_input_exit"})])
def test_case_21_a_job_that_finished_or_was_left_stays_closed(scene, event, fields):
    session = scene.at_work()
    session.fire(event, **fields)
    scene.kill(session)
    assert scene.revive() == 0


@pytest.mark.parametrize("env", [{"CI": "true"}, {"ANTHROPIC_API_KEY": "made-up"}])
def test_nor_does_one_that_may_not_resume_or_pays_by_the_token(scene, env):
    scene.living[7] = "1"
    session = scene.machine.session(CLAUDE_PID="7", **env)
    session.prompt()
    scene.kill(session)
    assert scene.revive() == 0


def test_the_watchdogs_own_api_key_is_not_spent(scene, monkeypatch):
    scene.living[7] = "1"
    session = scene.machine.session(CLAUDE_PID="7")
    session.prompt()
    scene.at_work("with a reading")
    scene.kill(session)
    monkeypatch.setenv("ANTHROPIC_API_KEY", "made-up")
    assert scene.revive() == 0
    assert "this environment would pay" in scene.told("waiting")[0]


def test_a_process_that_reuses_the_pid_is_not_the_client(scene):
    scene.living[int(scene.at_work().env["CLAUDE_PID"])] = "2"
    assert scene.revive() == 1


@pytest.mark.parametrize("command", ["cancel", "cancel a", "release a", "off", "uninstall"])
def test_what_is_pending_can_be_called_off(scene, command):
    scene.kill(scene.at_work())
    scene.look()

    scene.tideover(*command.split())

    scene.tideover("on")
    scene.configure()
    assert scene.revive() == 0


def test_ask_notifies_once_and_revive_acts(scene):
    scene.configure(mode="ask")
    scene.kill(scene.at_work())
    assert scene.revive() == 0
    assert len(scene.told("waiting")) == 1

    scene.living[os.getpid()] = "revive"
    scene.tideover("revive")

    assert len(scene.runs) == 1
    assert "still open" in scene.tideover("revive", "a")


def test_a_dry_run_changes_nothing(scene):
    session = scene.kill(scene.at_work())
    before, jobs = vars(scene.record(session)), list(scene.machine.jobs)

    outputs = [scene.tideover(*command.split()) for command in ("watchdog run --dry-run", "revive --dry-run")]

    assert all(" --resume a --permission-mode default --max-turns 200 -p" in output for output in outputs)
    assert (vars(scene.record(session)), scene.machine.jobs, scene.runs) == (before, jobs, [])


def test_a_job_from_long_ago_is_left_alone(scene):
    scene.kill(scene.at_work())
    scene.clock.jump(2 * DAY)
    assert scene.revive() == 0


def test_max_chain_caps_it(scene):
    scene.configure("resume.max_chain = 2")
    session = scene.kill(scene.at_work())
    for runs in (1, 2):
        assert scene.revive() == runs
        scene.end_run(session)

    assert scene.revive() == 2
    assert "resume.max_chain" in scene.told("waiting")[0]


def test_revives_go_one_at_a_time_and_so_many_an_hour(scene):
    scene.configure("watchdog.max_revives_per_hour = 2")
    sessions = {name: scene.kill(scene.at_work(name)) for name in "abc"}

    def finish():
        session = sessions[scene.runs[-1].argv[2]]
        scene.end_run(session)
        session.fire("Stop")

    assert [scene.revive(), scene.look(60)] == [1, 1]
    finish()
    assert max(scene.look(), scene.look()) == 2
    finish()
    assert [scene.look(), scene.look(HOUR / 2), scene.look(HOUR / 2)] == [2, 2, 3]
    assert len(scene.told("finished")) == 2


def test_an_hour_without_a_network_costs_no_link_and_few_tries(scene):
    scene.configure("resume.max_chain = 1")
    session = scene.kill(scene.at_work())
    scene.revive()
    began, tries = scene.clock.now, 0
    while scene.clock.now < began + HOUR:
        if len(scene.runs) > tries:
            tries += 1
            scene.end_run(session, answered=False)
        scene.look(30)

    assert 5 < tries < 12
    assert scene.look(HOUR / 2) == tries + 1
    assert scene.runs[-1].env["TIDEOVER_CHAIN"] == "1"
    assert scene.record(session).unfinished
    assert len(scene.told("reviving")) == 1


def test_a_claim_whose_process_died_before_it_became_the_client_is_void(scene):
    scene.kill(scene.at_work())
    scene.revive()
    scene.living[scene.reviver] = ""
    assert [scene.look(), scene.look(60)] == [1, 2]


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


def test_a_pause_is_told_once_however_its_reset_time_jitters(scene):
    session = scene.at_work()
    scene.clock.at(T + 60, lambda: session.push(99, resets_at=T + HOUR + 2))
    scene.clock.at(T + 120, lambda: session.fire("PostToolUse", agent_id="helper"))

    session.work(99)
    session.fire("SubagentStop", agent_id="helper")
    session.fire("Stop")

    assert [len(scene.told(kind)) for kind in ("pause", "resume", "finished")] == [1, 1, 1]
    assert not any("Paint" in str(job) for job in scene.machine.started("notify"))


def test_a_session_that_a_program_drove_is_not_revived_without_that_program(scene):
    scene.kill(scene.at_work(CLAUDE_CODE_ENTRYPOINT="sdk-py"))
    assert scene.revive() == 0
    assert "within the limits that it had" in scene.told("waiting")[0]


def test_a_relay_that_fails_leaves_the_job_to_the_watchdog(scene):
    session = scene.kill(scene.at_work())
    scene.living[os.getpid()] = "relay"
    ownership.take_over(scene.machine.paths, session.id, "another agent")
    assert scene.revive() == 0

    ownership.give_back(scene.machine.paths, session.id)

    assert scene.revive() == 1


def test_an_early_reset_and_a_stop_are_told(scene):
    session = scene.at_work()
    scene.clock.at(T + 600, lambda: session.push(1, resets_at=T + 5 * HOUR))
    session.work(99)
    session.work(99, window="seven_day", resets_at=T + 3 * DAY)

    assert "5-hour limit" in "".join(scene.told("early reset"))
    assert "weekly limit" in "".join(scene.told("stop"))


def test_nothing_is_told_from_the_self_tests_sandbox(scene):
    assert scene.at_work(TIDEOVER_SANDBOX="1").work(99).waited > HOUR / 2
    assert not scene.machine.started("notify")


def test_sessions_of_one_project_that_pause_together_are_told_of_once(scene, monkeypatch):
    shown = []
    monkeypatch.setattr(desktop, "show", lambda title, body: shown.append(title))
    first, second = scene.at_work("a"), scene.at_work("b")

    def deliver():
        for session, _, *news in scene.machine.started("notify"):
            announcing.notify(scene.machine.paths, scene.record({"a": first, "b": second}[session]), *news)

    scene.clock.at(T + 10, second.step)
    scene.clock.at(T + 20, deliver)
    first.work(99)

    assert len(scene.told("pause")) == 2
    assert shown.count("project: paused") == 1


def test_a_login_that_has_shown_no_limit_may_bill_and_is_not_revived_unasked(scene):
    scene.living[7] = "1"
    session = scene.machine.session(CLAUDE_PID="7")
    session.prompt()
    session.respond()
    scene.kill(session)
    assert scene.revive() == 0
    assert "no usage limit" in scene.told("waiting")[0]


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


def test_a_job_that_was_taken_over_says_where_to_go_on(scene):
    session = scene.kill(scene.at_work())
    ownership.take_over(scene.machine.paths, session.id, "Codex")
    assert "`claude --resume a`" in scene.tideover("resume", "a")

    ownership.let_go(scene.machine.paths, session.id, "heir")
    assert "`tideover resume heir`" in scene.tideover("revive", "a")


def test_an_upgrade_has_its_service_start_it_again(scene, monkeypatch):
    (code := scene.machine.folder / "watchdog.py").touch()
    monkeypatch.setattr(watchdog, "__file__", str(code))
    scene.clock.at(T + 10, lambda: os.utime(code, (1, 1)))

    with pytest.raises(SystemExit, match="1"):
        watchdog.Watchdog(scene.machine.paths).run()

    assert T + 10 <= scene.clock.now < T + 20
