"""The watchdog's rails."""

import os

import pytest

from tests.guard.scene import CANCEL_WINDOW
from tests.guard.virtual import T
from tideover.quota.readings import DAY, HOUR
from tideover.resume import journal, ownership, services, watchdog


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


def test_switching_it_on_names_the_jobs_from_before_that_it_will_revive(scene, monkeypatch):
    monkeypatch.setattr(services, "register", lambda service: None)
    monkeypatch.setattr(journal, "living_watchdog", lambda paths: 1)
    assert "cut short" not in scene.tideover("watchdog", "on")
    scene.configure(mode="off")
    scene.kill(scene.at_work())
    scene.clock.jump(HOUR / 2)

    output = scene.tideover("watchdog", "on", "--mode", "auto")

    assert "`tideover cancel` keeps them closed.\n  a lost its client. At " in output
    assert not scene.runs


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


def test_a_login_that_has_shown_no_limit_may_bill_and_is_not_revived_unasked(scene):
    scene.living[7] = "1"
    session = scene.machine.session(CLAUDE_PID="7")
    session.prompt()
    session.respond()
    scene.kill(session)
    assert scene.revive() == 0
    assert "no usage limit" in scene.told("waiting")[0]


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
