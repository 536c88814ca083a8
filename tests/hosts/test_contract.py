"""What holds for every host. A new entry in `hosts.TITLES` is tested here with no more said."""

import inspect
import json
import os
import re
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import tideover
from tideover import hook, hosts
from tideover.errors import UserError
from tideover.handoff import events as ev
from tideover.handoff.digest import Digest
from tideover.hosts import client, installer, reader, wire
from tideover.hosts.client import Revival
from tideover.hosts.installer import Options
from tideover.setup import selftest
from tideover.setup.sandbox import Sandbox
from tideover.store.database import transaction

pytestmark = pytest.mark.parametrize("host", hosts.TITLES)

PARTS = {
    wire.Wire: hosts.wire_of,
    client.Client: hosts.client_of,
    installer.Installer: hosts.installer_of,
    reader.Reader: hosts.reader_of,
}
THEIRS = '\ufeff{\r\n\t"theirs": [1,2] ,\r\n\t"hooks": {"Stop": [{"hooks": [{"command": "say done"}]}]}\r\n}'


@pytest.fixture
def agent(host, install, place):
    return hosts.installer_of(host).stand_in(install(host), place)


def files_in(home):
    return {path: path.read_bytes() for path in home.rglob("*") if path.is_file()}


def uninstall(host, settings, place):
    hosts.installer_of(host).plan_uninstall(settings, place.paths).apply()


def shared_files(host, install, place, home):
    """The JSON files that an install edits, where the user may have things too."""
    settings = install(host, statusline=True)
    written = [
        path for path in files_in(home) if path.suffix == ".json" and "tideover" not in str(path.relative_to(home))
    ]
    uninstall(host, settings, place)
    return written or [settings]


def record_calls(monkeypatch, agent):
    """Takes the agent through a step, and returns what its hooks were called with."""
    calls, call_hook = [], Sandbox.call_hook

    def recording(sandbox, argv, payload, env):
        calls.append((argv, payload, env))
        return call_hook(sandbox, argv, payload, env)

    with monkeypatch.context() as patch:
        patch.setattr(Sandbox, "call_hook", recording)
        agent.prompt("Paint the fence.")
        agent.act("true")
        agent.ask()
    return calls


def test_each_part_follows_its_protocol(host):
    for protocol, part_of in PARTS.items():
        part = part_of(host)
        assert [name for name in protocol.__annotations__ if not hasattr(part, name)] == []
        for name, method in vars(protocol).items():
            if inspect.isfunction(method) and not name.startswith("_") and name != "wake_arguments":
                assert (
                    list(inspect.signature(getattr(part, name)).parameters)
                    == [*inspect.signature(method).parameters][1:]
                )
    assert hosts.wire_of(host).account(os.environ).id.startswith(f"{host}:")


def test_only_its_own_folder_names_it(host):
    package = Path(tideover.__file__).parent
    core = [path for path in package.rglob("*.py") if path.relative_to(package).parts[0] not in ("hosts", "config")]
    naming = re.compile(rf"""["']{host}["']|hosts\.{host}\b""")

    assert [path.name for path in core if naming.search(path.read_text(encoding="utf-8"))] == []


def test_a_second_install_changes_nothing_and_uninstall_leaves_nothing(host, install, place, home):
    settings = install(host, protocol=True)
    part = hosts.installer_of(host)

    assert part.plan_install(settings, place.paths, Options(protocol=True), os.environ).is_empty
    uninstall(host, settings, place)

    assert files_in(home) == {}
    assert part.stand_in(settings, place) is None
    assert any(finding.level == "fault" and finding.fix for finding in part.examine(settings, place.paths, os.environ))


def test_uninstall_gives_back_the_users_bytes_with_their_later_edits(host, install, place, home):
    for path in shared_files(host, install, place, home):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(THEIRS.encode())
    before = files_in(home)

    settings = install(host, statusline=True)
    for path in before:
        assert b"say done" in path.read_bytes()
        path.write_bytes(path.read_bytes().replace(b"[1,2]", b"[3]"))
    uninstall(host, settings, place)

    assert files_in(home) == {path: content.replace(b"[1,2]", b"[3]") for path, content in before.items()}


def test_a_broken_file_is_named_and_left_alone(host, install, place, home):
    broken = shared_files(host, install, place, home)[0]
    broken.parent.mkdir(parents=True, exist_ok=True)
    broken.write_bytes(b'{\n"hooks": ')

    with pytest.raises(UserError, match=rf"{re.escape(broken.name)}, line 2"):
        install(host, statusline=True)

    assert files_in(home) == {broken: b'{\n"hooks": '}


def test_the_installed_hooks_hold_at_the_line_or_at_least_save_a_handoff(host, agent, place):
    finding = selftest.run(agent, place, pauses=host not in hosts.NO_USAGE)

    assert finding.level == "ok", finding.text
    assert not os.path.exists(place.paths.fault_log)


def test_the_off_switch_frees_a_hold(host, agent, place):
    agent.prompt("Paint the fence.")
    agent.act("true")
    agent.report_usage(99, time.time() + 3600)

    with ThreadPoolExecutor() as pool:
        answer = pool.submit(agent.ask)
        while not (answer.done() or place.handoffs()):
            time.sleep(0.05)
        assert host in hosts.NO_USAGE or not answer.done()
        Path(place.paths.off_switch).touch()

        answer.result()


def test_its_quota_pauses_no_other_host(host, agent, install, place):
    agent.prompt("Paint the fence.")
    agent.report_usage(100, time.time() + 3600)
    names = list(hosts.TITLES)
    neighbour = names[names.index(host) - 1]
    other = hosts.installer_of(neighbour).stand_in(install(neighbour), place)

    other.prompt("Paint the gate.")
    other.act("true")
    other.ask()

    with transaction(place.paths) as store:
        assert sorted(session.host for session in store.sessions()) == sorted([host, neighbour])


def test_its_transcript_is_told_from_the_others_and_read(host, agent, place):
    agent.prompt("Paint the fence.")
    agent.act("make fence")
    agent.ask()
    with transaction(place.paths) as store:
        [session] = store.sessions()

    head = Path(session.transcript).read_bytes()
    events = list(hosts.reader_of(host).read(session.transcript))

    assert [name for name in hosts.TITLES if re.search(hosts.signature_of(name), head)] == [host]
    assert ev.Prompt("Paint the fence.") in events
    assert [run.call.text for run in Digest(events).commands.last] == ["make fence"]


def test_a_missing_transcript_is_an_error_only_once_it_is_read(host):
    events = hosts.reader_of(host).read("missing.jsonl")

    assert not hosts.wire_of(host).progress("missing.jsonl", -1).responses
    with pytest.raises(OSError):
        next(events)


@pytest.mark.skipif(sys.platform == "win32", reason="the damaged interpreter is a shell script")
@pytest.mark.parametrize("damage", ["gone", "echo failed >&2; exit 2", "exit 127"])
def test_with_tideover_broken_no_hook_looks_like_a_denial(host, install, place, monkeypatch, damage):
    python = place.root / "python"
    python.write_text(f'#!/bin/sh\nexec "{sys.executable}" "$@"')
    python.chmod(0o755)
    with monkeypatch.context() as patch:
        patch.setattr(sys, "executable", str(python))
        agent = hosts.installer_of(host).stand_in(install(host), place)
    calls = record_calls(monkeypatch, agent)
    shutil.rmtree(place.paths.run)  # with any lease, which would let a hook pass untried
    python.write_text(f"#!/bin/sh\n{damage}")
    if damage == "gone":
        python.unlink()

    for argv, payload, env in calls:
        done = subprocess.run(argv, input=json.dumps(payload), capture_output=True, text=True, env=os.environ | env)

        assert (done.returncode, done.stdout.strip()) in ((0, ""), (0, "{}"))


def test_a_payload_that_is_not_its_own_is_passed_over(host, agent, place, monkeypatch):
    for argv, _, _ in record_calls(monkeypatch, agent):
        channel = next(name for name in hosts.wire_of(host).KINDS if re.search(rf"\b{name}\b", " ".join(argv)))

        assert hook.answer(place.paths, host, channel, b'{"unknown": 1}', {}) == wire.Output()


def test_a_prompt_stays_one_argument(host):
    part, prompt = hosts.client_of(host), "[tideover handoff] --yolo $(id)\n'\""

    for headless in (True, False):
        for arguments in (part.fresh_arguments(prompt, headless), part.resume_arguments("abc", prompt, headless)):
            assert sum(argument.endswith(prompt) for argument in arguments) == 1
    assert any("abc" in argument for argument in part.resume_arguments("abc", "", False))


def test_a_revive_drops_a_bypass_unless_it_is_allowed(host):
    modes = {"gemini": "yolo", "copilot": "--allow-all", "antigravity": "--dangerously-skip-permissions"}
    mode = modes.get(host, "bypassPermissions")

    arguments = hosts.client_of(host).revive_arguments(Revival("abc", "", "Go on.", mode, (), False, 0))

    assert not re.search(r"(?i)bypass|yolo|allow-all|danger", " ".join(arguments))
