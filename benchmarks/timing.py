"""What the benchmarks of hooks and commands share: a scratch home with a past, and the empty Node start."""

import os
import shutil
import statistics
import subprocess
import sys
import time
import uuid
from random import Random

from tideover.quota.readings import DAY, HOUR, WEEK, Reading
from tideover.store import history
from tideover.store.database import transaction
from tideover.store.records import Session

NODE = (shutil.which("node"), "-e", "")
TIDEOVER = os.path.join(os.path.dirname(sys.executable), "tideover")
USUAL_SESSIONS_A_DAY = 10


def seconds(action):
    started = time.perf_counter()
    action()
    return time.perf_counter() - started


def beside_node(timed, rounds):
    """The medians of `timed()`, which returns seconds, and of an empty Node start, taken in turns.

    Node gets no environment, as a variable such as NODE_EXTRA_CA_CERTS can double its start.
    """
    pairs = [(timed(), seconds(lambda: subprocess.run(NODE, env={}, check=True))) for _ in range(rounds)]
    return map(statistics.median, zip(*pairs, strict=True))


def report(label, ours, node, target):
    verdict = "" if ours / node <= target else "  MISSED"
    print(f"{label:<44}{ours * 1000:7.1f} ms {ours / node:5.2f} Node starts (at most {target:g}){verdict}", flush=True)


def scratch_env(sandbox):
    """The sandbox as a whole home. No agent is on its PATH."""
    return {
        "HOME": str(sandbox.root),
        "PATH": "/usr/bin:/bin",
        "TIDEOVER_STATE_DIR": sandbox.paths.state,
        "TIDEOVER_CONFIG": sandbox.paths.config,
    }


def live_a_year(sandbox, account, sessions_a_day):
    """Record a year of work that fills two windows a day, with the store tidied as the guard tidies it."""
    random, now = Random(0), time.time()
    with transaction(sandbox.paths) as store:
        for day in range(365, 0, -1):
            morning = now - day * DAY
            for step in range(200):
                at = morning + step * 180
                history.add_sample(store, account, Reading("five_hour", step % 100, 0, 5 * HOUR, at, ""))
                if step % 14 == 0:
                    history.add_sample(store, account, Reading("seven_day", (at % WEEK) // 6048, 0, WEEK, at, ""))
            for number in range(sessions_a_day):
                name, began = str(uuid.UUID(int=random.getrandbits(128))), morning + random.random() * 9 * HOUR
                project = str(sandbox.root / f"project-{random.randrange(12)}")
                host, path = account.partition(":")[0], os.environ["PATH"]
                details = {"account": account, "project": project, "path": path, "seen_at": began, "prompted": True}
                store.save_session(Session(id=name, host=host, state="closed", **details))
                for bucket in range(12):
                    history.add_spend(store, account, name, 50_000, began + bucket * history.SPEND_BUCKET)
                if number < 2:
                    pause = history.Happening(
                        morning + (number + 1) * 5 * HOUR - 200, "pause", account, name, "five_hour", ""
                    )
                    history.record(store, f"pause {name}", pause)
            history.prune(store, morning)
