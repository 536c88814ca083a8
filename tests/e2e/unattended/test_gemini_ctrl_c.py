import os
import signal

from tests.rig import steps
from tests.rig.claude.script import Script
from tests.rig.gemini.client import Gemini
from tests.rig.guard import Guard


def test_it_leaves_no_trace_so_the_job_is_not_revived_unasked(sandbox):
    with Gemini(sandbox) as gemini:
        guard = Guard(sandbox)
        guard.configure(hosts_gemini_daily_requests=1000)
        guard.run("init", "gemini")
        guard.start_watchdog()
        job = gemini.headless(Script(steps=50))
        sandbox.wait_for(lambda: steps.done(sandbox), "a step")

        os.killpg(job.process.pid, signal.SIGINT)

        job.wait()
        guard.wait_for("dead")
        sandbox.wait_for(lambda: "nothing to revive" in guard.run("watchdog", "run", "--dry-run"), "the verdict")
        assert "revived" not in guard.watchdog_log
