"""Times the commands beside an empty Node start, after a year of use: python -m benchmarks.commands"""

import argparse
import os
import subprocess
import time

from benchmarks import timing
from benchmarks.hooks import guarded
from tideover import hosts
from tideover.quota.readings import HOUR
from tideover.store.database import transaction

MOST_MEGABYTES = 20
READERS = ("version", "status", "status --json", "history", "history --json", "config", "check", "watchdog status")
WRITERS = ("handoff", "on", "release {session} --undo", "init claude")


def time_commands(scale, rounds):
    size = "usual" if scale == 1 else f"{scale}x"
    with guarded("claude") as (sandbox, agent):
        env = timing.scratch_env(sandbox)
        timing.live_a_year(sandbox, hosts.wire_of("claude").account(env).id, scale * timing.USUAL_SESSIONS_A_DAY)
        agent.prompt("Time the commands.")
        agent.act("true")
        agent.report_usage(40, time.time() + HOUR)
        with transaction(sandbox.paths) as store:
            session = next(store.sessions())
        for line in (*READERS, *WRITERS):
            argv = [timing.TIDEOVER, *line.format(session=session.id).split()]

            def run(argv=argv):
                subprocess.run(argv, env=env, cwd=sandbox.project, capture_output=True, check=True)

            timing.report(
                f"{line.format(session='ID')}, {size}", *timing.beside_node(lambda: timing.seconds(run), rounds), 6
            )
        megabytes = os.path.getsize(sandbox.paths.store) / 1e6
    print(
        f"the store, {size}: {megabytes:.1f} MB (at most {MOST_MEGABYTES}){'  MISSED' * (megabytes > MOST_MEGABYTES)}"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=11)
    options = parser.parse_args()
    for scale in (1, 10):
        time_commands(scale, options.rounds)


if __name__ == "__main__":
    main()
