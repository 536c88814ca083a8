"""`tideover check`, run by an agent that has no hooks."""

import json
import shlex

import pytest

from tests.rig.claude.script import Script
from tests.rig.codex.model import CALLS
from tests.rig.guard import Guard
from tests.rig.quota import HOUR


def checks(codex, guard, times, *options):
    """What the model is told by each of so many checks. The first comes after one step."""
    check = ["exec_command", {"cmd": shlex.join([*map(str, guard.command), "check"]) + "; echo status $?"}]
    calls = [["exec_command", {"cmd": "true"}], *[check] * times]
    assert (
        codex.headless(f"{Script(wrap_up='ignore')} {CALLS}{json.dumps(calls)}", "--model", "gpt-5.5", *options).wait()
        == 0
    )
    outputs = [item["output"] for item in json.loads(codex.traffic[-1].body)["input"] if "output" in item][1:]
    assert all("status 0" in output for output in outputs), outputs
    return outputs


def test_in_the_sandbox_it_says_ok_and_then_asks_once_for_a_handoff(sandbox, codex):
    codex.quota.five_hour.set(used=94, resets_in=HOUR)
    guard = Guard(sandbox)
    guard.configure(thresholds_five_hour_pause=96)
    home_is_not_temporary = ("--config", "sandbox_workspace_write.exclude_slash_tmp=true")

    below, at, after = checks(codex, guard, 3, "--sandbox", "workspace-write", *home_is_not_temporary)

    assert "5-hour 95%" in below
    assert ": ok" in below
    assert "HANDOFF NOW\n[tideover wrap-up]" in at
    assert "HANDOFF NOW" not in after
    assert not guard.state.exists()


def test_a_guarded_agent_is_not_told_to_wrap_up_before_a_hold(codex, guard):
    [answer] = checks(codex, guard, 1, "--sandbox", "read-only")

    assert "hooks guard this session" in answer


@pytest.mark.parametrize(("used", "verdict"), [(40, ": ok"), (98, ": HANDOFF NOW")])
def test_a_script_gets_the_clients_own_figures(sandbox, codex, used, verdict):
    codex.quota.five_hour.set(used=used, resets_in=HOUR)

    line = Guard(sandbox).run("check").splitlines()[0]

    assert line.startswith(f"5-hour {used}%")
    assert line.endswith(verdict)


def test_without_a_login_there_is_no_signal(sandbox, codex):
    (codex.home / "auth.json").unlink()

    assert Guard(sandbox).run("check") == "no usage signal on this host\n"
