"""Times each host's installed hooks beside an empty Node start: python -m benchmarks.hooks [--peer COMMAND]

A hook is called as its client calls it, shell and all, after a new response in the transcript.
"""

import argparse
import os
import subprocess
import tempfile
import threading
import time
from contextlib import contextmanager
from pathlib import Path

import psutil

from benchmarks import peer, timing
from tideover import hosts
from tideover.hosts.installer import Options
from tideover.quota.readings import HOUR
from tideover.setup.sandbox import Sandbox

USUAL_STEPS = 500
HOLD_SECONDS = 20
MOST_MEGABYTES = 20
CLAUDE_HOOKS_A_STEP = 2  # PostToolUse and PostToolBatch


class TimedSandbox(Sandbox):
    spent = 0.0
    padding = None  # added to each payload
    env = None  # added to each hook's environment

    def call_hook(self, argv, payload, env):
        return super().call_hook(argv, {**payload, **(self.padding or {})}, {**env, **(self.env or {})})

    def run(self, argv, stdin, env):
        started = time.perf_counter()
        output = super().run(argv, stdin, env)
        self.spent += time.perf_counter() - started
        return output


@contextmanager
def guarded(host):
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as root:
        sandbox = TimedSandbox(Path(root).resolve())
        env, installer = timing.scratch_env(sandbox), hosts.installer_of(host)
        settings = installer.settings_file(env)
        assert settings.is_relative_to(sandbox.root)
        installer.plan_install(settings, sandbox.paths, Options(), env).apply()
        yield sandbox, installer.stand_in(settings, sandbox)
        assert not os.path.exists(sandbox.paths.fault_log), Path(sandbox.paths.fault_log).read_text()


def step_seconds(sandbox, agent, used):
    agent.act("true")
    agent.report_usage(used, time.time() // HOUR * HOUR + 2 * HOUR)
    sandbox.spent = 0
    agent.ask()
    return sandbox.spent


def time_steps(host, rounds, scale, used, padding=None):
    """At ten times the usual size, the transcript is that much longer and the store has a busy year behind it."""
    with guarded(host) as (sandbox, agent):
        if scale > 1:
            account = hosts.wire_of(host).account(timing.scratch_env(sandbox)).id
            timing.live_a_year(sandbox, account, scale * timing.USUAL_SESSIONS_A_DAY)
        agent.prompt("Time the hook.")
        for _ in range(USUAL_STEPS * scale):
            agent.act("echo " + "x" * 2000)
        # Those steps came with no readings, so a few must show the guard that they cost little.
        sandbox.env = {"TIDEOVER_PROJECTION_ENABLED": "false"}
        for _ in range(3):
            step_seconds(sandbox, agent, used)
        sandbox.env = {}
        sandbox.padding = padding
        return timing.beside_node(lambda: step_seconds(sandbox, agent, used), rounds)


def weigh_holder():
    with guarded("claude") as (_, agent):
        agent.prompt("Hold.")
        agent.act("true")
        agent.report_usage(99, time.time() + HOLD_SECONDS + 6)
        asking = threading.Thread(target=agent.ask)
        asking.start()
        time.sleep(3)
        children = psutil.Process().children(recursive=True)
        [holder] = [child for child in children if "tideover.hook" in (child.as_dict(["cmdline"])["cmdline"] or ())]
        before = sum(holder.cpu_times()[:2])
        time.sleep(HOLD_SECONDS)
        megabytes, cpu = holder.memory_info().rss / 1e6, (sum(holder.cpu_times()[:2]) - before) / HOLD_SECONDS
        asking.join()
    verdict = "" if megabytes <= MOST_MEGABYTES else "  MISSED"
    print(f"a holding hook: {megabytes:.1f} MB (at most {MOST_MEGABYTES}), {cpu:.2%} of a core{verdict}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("hosts", nargs="*", default=[host for host in hosts.TITLES if host not in hosts.NO_USAGE])
    parser.add_argument("--rounds", type=int, default=101)
    parser.add_argument("--peer", metavar="COMMAND", help="another guard's PreToolUse hook for Claude Code")
    parser.add_argument("--peer-after", metavar="COMMAND", help="its PostToolUse hook")
    parser.add_argument("--peer-sensor", metavar="COMMAND", help="gives it a reading, from a status line's payload")
    options = parser.parse_args()
    subprocess.run(timing.NODE, check=True)
    if options.peer:
        peer.time_step(options.peer, options.peer_after, options.peer_sensor, options.rounds)
    for scale in (1, 10):
        size = "usual" if scale == 1 else f"{scale}x"
        if "claude" in options.hosts:
            call, node = time_steps("claude", options.rounds, scale, used=20)
            timing.report(f"claude, a step far from the line, {size}", CLAUDE_HOOKS_A_STEP * call, node, 0.2)
        for host in options.hosts:
            timing.report(f"{host}, a hook that runs Python, {size}", *time_steps(host, options.rounds, scale, 94), 1.5)
    if "gemini" in options.hosts:
        messages = [{"role": "user", "content": 'a line of "code"\n' * 60}] * 4500
        padding = {"llm_request": {"model": "gemini-2.5-pro", "messages": messages}}
        timing.report("gemini, with a payload of 5 MB", *time_steps("gemini", options.rounds, 1, 94, padding), 1.5)
    weigh_holder()


if __name__ == "__main__":
    main()
