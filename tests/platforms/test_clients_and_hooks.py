"""Real hooks and a real watchdog, around processes that stand for a client."""

import json
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from tests.platforms.system import WINDOWS, eventually, npm_install
from tideover import hosts, processes
from tideover.errors import UserError
from tideover.hosts.installer import Options
from tideover.quota.readings import HOUR
from tideover.resume import journal, services, switch
from tideover.setup.sandbox import Sandbox
from tideover.store.database import transaction

PROMPT = 'Tell Zoë & 张 "hi", 100%'
LINGER = "import os, sys; print(os.getpid(), flush=True); sys.stdin.read()"


def through_a_shell(code):
    """The shell stays, as it does in every shim."""
    if WINDOWS:
        return f'cmd /C @"{sys.executable}" -c "{code}"'
    return ["/bin/sh", "-c", '"$0" -c "$1"; true', sys.executable, code]


@pytest.fixture
def client():
    with subprocess.Popen([sys.executable, "-c", LINGER], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.real_pid = int(process.stdout.readline())  # on Windows, `pid` is the launcher's
        yield process


@pytest.fixture
def place(tmp_path, monkeypatch):
    root = tmp_path.resolve() / "Zoë & 张"
    root.mkdir()
    monkeypatch.setenv("PATH", str(root / "bin"))
    return Sandbox(root)


@pytest.fixture
def agent(place, client):
    """A headless run that is at work."""
    installer, settings = hosts.installer_of("claude"), place.root / "profile" / "settings.json"
    installer.plan_install(settings, place.paths, Options(statusline=False), env={}).apply()
    agent = installer.stand_in(settings, place)
    agent._env |= {"CLAUDE_PID": str(client.real_pid), "CLAUDE_CODE_ENTRYPOINT": "sdk-cli"}
    agent.prompt(PROMPT)
    agent.act("true")
    return agent


def test_a_process_is_known_until_it_ends_even_if_nobody_has_waited_for_it(client):
    birth = processes.birth(client.real_pid)
    assert birth and processes.birth(client.real_pid) == birth
    assert processes.command_line(client.real_pid)[-1] == LINGER

    client.stdin.close()

    eventually(lambda: not processes.birth(client.real_pid))


@pytest.mark.skipif(WINDOWS, reason="its processes keep their creation time")
def test_on_macos_a_process_is_still_known_after_the_clock_has_moved(client, monkeypatch):
    monkeypatch.setattr(sys, "platform", "darwin")
    birth, started = processes.birth(client.real_pid), psutil.Process(client.real_pid).create_time()
    booted = psutil.boot_time()
    monkeypatch.setattr(psutil._psplatform, "boot_time", lambda: booted + 30)

    assert psutil.Process(client.real_pid).create_time() != started
    assert processes.birth(client.real_pid) == birth != ""


def test_the_client_is_found_behind_a_shell_and_a_launcher():
    command = through_a_shell("from tideover import processes; print(processes.caller())")

    assert int(subprocess.check_output(command)) == os.getpid()


def test_a_hook_notices_that_only_its_shell_was_killed():
    ask = "print(processes.is_orphan(), flush=True)"
    command = through_a_shell(f"from tideover import processes; {ask}; input(); {ask}")
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as shell:
        assert shell.stdout.readline() == "False\n"
        shell.kill()
        shell.wait()

        assert shell.communicate("\n")[0] == "True\n"


def test_a_hold_saves_the_prompt_whatever_the_code_page_and_ends_with_its_client(agent, place, client, monkeypatch):
    monkeypatch.setattr(place, "call_hook", lambda argv, sent, env: place.run(argv, as_clients_write(sent), env))
    agent.report_usage(99, time.time() + HOUR)

    with ThreadPoolExecutor() as pool:
        answer = pool.submit(agent.ask)
        [handoff] = eventually(place.handoffs)
        assert not answer.done()
        client.stdin.close()
        answer.result()

    assert PROMPT in handoff.read_text(encoding="utf-8")
    with transaction(place.paths) as store:
        assert [session.project for session in store.sessions()] == [str(place.project)]
    assert not os.path.exists(place.paths.fault_log)


def as_clients_write(payload):
    return json.dumps(payload, ensure_ascii=False)


def test_a_stop_ends_a_headless_run_with_a_failure(agent, place, client):
    Path(place.paths.config).write_text("resume.enabled = false")
    agent.report_usage(99, time.time() + HOUR)

    with suppress(UserError):  # the hook answers only if it has not yet seen its client go
        agent.ask()

    assert client.wait(30) == (processes.TERMINATED if WINDOWS else -15)
    assert place.handoffs() and not os.path.exists(place.paths.fault_log)


def test_the_watchdog_revives_a_dead_client_and_cancel_ends_the_run(agent, place, client):
    report = place.root / "revived.json"
    note = f"pathlib.Path({str(report)!r}).write_text(json.dumps([os.getpid(), sys.argv[-1]]))"
    code = f"import json, os, pathlib, sys, time\nif '--resume' in sys.argv: {note}; time.sleep(120)"
    npm_install(place.root / "bin", "claude", code)
    settings = (
        f"resume.continue_prompt = '{PROMPT}'\nnotify.desktop = false\n"
        "[watchdog]\nmode = 'auto'\ncancel_window_seconds = 0"
    )
    Path(place.paths.config).write_text(settings, encoding="utf-8")
    agent.report_usage(10, time.time() + HOUR)
    agent.ask()
    python = str(Path(sys.executable).with_name("pythonw.exe")) if WINDOWS else sys.executable
    watchdog = subprocess.Popen(services.argv(place.paths, python), env=place._env)
    try:
        client.stdin.close()
        pid, prompt = json.loads(eventually(lambda: report.exists() and report.read_text()))
        assert prompt == PROMPT and processes.birth(pid)

        [session] = switch.disarm(place.paths, lambda session: True)
        switch.end_revived_run(session)
        assert not processes.birth(pid)
        assert journal.living_watchdog(place.paths)
    finally:
        switch.turn_off(place.paths)
        watchdog.wait(30)
    assert not os.path.exists(place.paths.fault_log)
