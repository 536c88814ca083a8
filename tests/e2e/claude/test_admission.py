"""The window is used up and never crossed, however the spending is spread and however it is sensed."""

import json

from tests.e2e import promises
from tests.rig import steps
from tests.rig.claude.script import Script

# When it doubts its own reckoning, the guard waits for a probe before it goes nearer the line. Those are 75 s apart.
TWO_PROBES = 120


def test_fourteen_subagents_with_uneven_costs(claude, guard):
    claude.quota.five_hour.set(used=65, resets_in=TWO_PROBES)

    claude.headless(Script(steps=4, via="foreground", fanout=14, uneven=1))

    promises.finishes_every_step_once(claude, 4, steps.subagents(14), timeout=2 * TWO_PROBES)
    promises.filled_without_crossing(claude.quota.five_hour)


def test_three_sessions_and_an_outside_spender(sandbox, claude, guard):
    claude.quota.five_hour.set(used=70, resets_in=TWO_PROBES)
    sessions = ["first", "second", "third"]

    for name in sessions:
        claude.headless(Script(name, steps=12))
    for level in (75, 85):
        sandbox.wait_for(lambda level=level: claude.quota.five_hour.used >= level, f"the meter to reach {level}")
        claude.quota.charge(4000)

    promises.finishes_every_step_once(claude, 12, sessions, timeout=2 * TWO_PROBES)
    promises.filled_without_crossing(claude.quota.five_hour)


def test_the_module_switched_off(claude, guard):
    hooks_file = claude.config / "skills/tideover/hooks/hooks.json"
    hooks = json.loads(hooks_file.read_text())
    del hooks["modules"]
    hooks_file.write_text(json.dumps(hooks))
    claude.quota.five_hour.set(used=76, resets_in=TWO_PROBES)

    claude.headless(Script(steps=10, via="foreground", fanout=4))

    promises.finishes_every_step_once(claude, 10, steps.subagents(4), timeout=2 * TWO_PROBES)
    promises.filled_without_crossing(claude.quota.five_hour, at_least=90)


def test_a_models_own_limit_holds_only_its_agents(claude, guard):
    sonnet = claude.quota.limit_model("sonnet", used=88, resets_in=TWO_PROBES)
    claude.headless(Script(steps=15, via="foreground", model="sonnet"))
    guard.wait_for("held", timeout=2 * TWO_PROBES)

    claude.headless(Script("opus", steps=15))

    promises.finishes_every_step_once(claude, 15, ["sub1", "opus"])
    promises.filled_without_crossing(sonnet)
    assert claude.traffic.of("opus")[1].at < sonnet.resets[0].at
