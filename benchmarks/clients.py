"""The same job on the real Claude Code client, with what the client offers and with tideover.

scripts/offline .venv/bin/python -m benchmarks.clients

Four background subagents take ten steps each, with quota for about half, against the mock service.
"""

import contextlib
import tempfile
import time
from pathlib import Path

from tests.rig import steps
from tests.rig.claude.client import Claude
from tests.rig.claude.script import Script
from tests.rig.guard import Guard
from tests.rig.quota import SOON
from tests.rig.sandbox import Sandbox

AGENTS = steps.subagents(4)
WATCHED_SECONDS = SOON + 130  # the client's auto-continue has come as late as 80 s after a reset


def run(help_, start, extra_usage):
    with tempfile.TemporaryDirectory() as root, Sandbox(Path(root)) as sandbox, Claude(sandbox) as claude:
        claude.sign_in(extra_usage)
        if help_ == "tideover":
            Guard(sandbox).run("init", "claude")
        elif help_ == "retry watchdog":
            sandbox.env["CLAUDE_CODE_RETRY_WATCHDOG"] = "1"
        window, traffic = claude.quota.five_hour, claude.traffic
        window.set(used=76, resets_in=SOON)
        job = start(claude, Script(steps=10, via="background", fanout=4))

        def over():
            return all(map(traffic.finished, AGENTS)) or (start is Claude.headless and job.process.poll() is not None)

        with contextlib.suppress(TimeoutError):
            sandbox.wait_for(over, "the job to end", WATCHED_SECONDS)
        reset_at = window.resets[0].at if window.resets else time.time()
        after = traffic.of_agents(after=reset_at)
        woke = f"{after[0].at - reset_at:.1f} s" if after else "-"
        return len(steps.done(sandbox)), len(traffic.refused), f"{max(r.used for r in traffic):.0f}%", woke


def main():
    print(f"{'':42}{'steps':>8}{'refused':>8}{'meter':>8}{'woke':>8}")
    for label, start, extra_usage in (
        ("headless", Claude.headless, False),
        ("terminal", Claude.tui, False),
        ("headless, extra usage on", Claude.headless, True),
    ):
        for help_ in ("client alone", "retry watchdog", "tideover"):
            print(
                f"{label:26}{help_:16}", *(f"{cell:>8}" for cell in run(help_, start, extra_usage)), sep="", flush=True
            )


if __name__ == "__main__":
    main()
