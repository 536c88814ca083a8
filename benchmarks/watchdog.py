"""Measures the idle watchdog, with many past sessions in its store, beside a Python that only sleeps.

uv run python -m benchmarks.watchdog [--sessions 1000] [--seconds 120]
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
import uuid
from pathlib import Path

import psutil

from tideover import processes
from tideover.paths import Paths
from tideover.resume import journal, services, watchdog
from tideover.store.database import transaction
from tideover.store.records import Session

MOST_MEGABYTES = 30
MOST_PERCENT = 0.1
SLEEPER = f"import time\nwhile True: time.sleep({watchdog.TICK})"
SETTLING = 3 * watchdog.TICK


def fill(paths: Paths, count: int) -> None:
    """One in fifty died long ago, one waits days for a reset, and one is at work in this process."""
    now = time.time()
    with transaction(paths) as store:
        for number in range(count + 2):
            name = str(uuid.UUID(int=number))
            session = Session(
                id=name,
                host="claude",
                project=os.path.join(paths.state, f"project-{number % 40}"),
                transcript=os.path.join(paths.state, f"{name}.jsonl"),
                path=os.environ["PATH"],
                seen_at=now - 200_000 - 1000 * number,
                state="closed",
                revival="" if number % 50 else "armed",
            )
            if number == count:
                session.state, session.revival, session.resets_at = "stopped", "armed", now + 300_000
                session.pid = os.getpid()
            elif number > count:
                session.state, session.revival = "working", "armed"
                session.pid, session.birth = os.getpid(), processes.birth(os.getpid())
            store.save_session(session)


def cpu_seconds(pid: int) -> float:
    if sys.platform == "linux":  # psutil counts in ticks of 10 ms, too coarse for this
        return int(Path(f"/proc/{pid}/schedstat").read_text().split()[0]) / 1e9
    return sum(psutil.Process(pid).cpu_times()[:2])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--sessions", type=int, default=1000)
    parser.add_argument("--seconds", type=float, default=120)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:
        paths = Paths(os.path.join(home, "state"), os.path.join(home, "config.toml"))
        Path(paths.config).write_text("watchdog.mode = 'auto'\nnotify.desktop = false\n")
        fill(paths, options.sessions)
        commands = {"watchdog": services.argv(paths, sys.executable), "sleeper": [sys.executable, "-I", "-c", SLEEPER]}
        quiet = {"env": {"HOME": home, "USERPROFILE": home}, "stderr": subprocess.DEVNULL}
        running = {name: subprocess.Popen(argv, **quiet) for name, argv in commands.items()}
        try:
            time.sleep(SETTLING)
            before = {name: cpu_seconds(process.pid) for name, process in running.items()}
            time.sleep(options.seconds)
            if not journal.living_watchdog(paths) or os.path.exists(paths.fault_log):
                sys.exit("The watchdog did not run soundly.")
            percent = {name: 100 * (cpu_seconds(p.pid) - before[name]) / options.seconds for name, p in running.items()}
            megabytes = {name: psutil.Process(p.pid).memory_info().rss / 1e6 for name, p in running.items()}
        finally:
            for process in running.values():
                process.kill()
                process.wait()
    for name in commands:
        print(f"{name:10}{megabytes[name]:6.1f} MB{percent[name]:8.3f}% of a core")
    memory, cpu = (figures["watchdog"] / figures["sleeper"] for figures in (megabytes, percent))
    print(f"{'ratio':10}{memory:6.1f}   {cpu:8.1f}")
    if megabytes["watchdog"] > MOST_MEGABYTES or percent["watchdog"] > MOST_PERCENT:
        sys.exit(f"That is over the limit of {MOST_MEGABYTES} MB and {MOST_PERCENT}%.")


if __name__ == "__main__":
    main()
