"""Fires a real pause through the installed hooks, in a sandbox."""

import time

from tideover.errors import UserError
from tideover.setup import health
from tideover.setup.findings import Finding, fault, ok
from tideover.setup.sandbox import Sandbox, StandIn

PROMPT = "Check that the guard holds at the limit."
HOLD_SECONDS = 2
HANDOFF_PATIENCE = 10


def run(agent: StandIn, sandbox: Sandbox, *, pauses: bool = True) -> Finding:
    try:
        held = _hold(agent) if pauses else _fill_up(agent)
        _require_handoff(sandbox)
    except UserError as error:
        causes = [summary for _, summary in health.logged_faults(sandbox.paths)]
        return fault(
            f"The test {'pause' if pauses else 'handoff'} failed: {causes[0] if causes else error}",
            "Install tideover again and run `tideover init`. If that does not help, report this as a bug.",
        )
    if not pauses:
        return ok("A test compaction saved a handoff.")
    return ok(f"A test pause held for {held:.1f} s, saved a handoff, and continued at the reset.")


def _hold(agent: StandIn) -> float:
    started = time.time()
    agent.prompt(PROMPT)
    hook_time = time.time() - started
    # On a slow machine the window must not reset before the hooks have started.
    resets_at = time.time() + HOLD_SECONDS + 4 * hook_time
    agent.act("true")
    agent.report_usage(99, resets_at)
    asked = time.time()
    agent.ask()
    if time.time() < resets_at:
        raise UserError("the hook let a request go at 99%")
    return time.time() - asked


def _fill_up(agent: StandIn) -> float:
    agent.prompt(PROMPT)
    agent.act("true")
    agent.report_usage(99, time.time())
    return 0


def _require_handoff(sandbox: Sandbox) -> None:
    deadline = time.monotonic() + HANDOFF_PATIENCE  # it is written in the background
    while not any(PROMPT in handoff.read_text(encoding="utf-8") for handoff in sandbox.handoffs()):
        if time.monotonic() > deadline:
            raise UserError("the hook saved no handoff with the prompt in it")
        time.sleep(0.1)
