"""Whatever happens to the machine, no agent is wedged and the guard recovers by itself."""

import itertools
import json
import os
import shutil
import sqlite3
import subprocess
import sys
import time
from pathlib import Path

import pytest

from tests.guard.virtual import T
from tideover.paths import Paths
from tideover.quota.readings import HOUR
from tideover.store import database

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs strace or a mount namespace")


@pytest.fixture
def paths(tmp_path):
    return Paths(str(tmp_path / "state"), str(tmp_path / "config.toml"))


def report(paths, used, *wrapper):
    """Send a reading through a real hook, and return the finished process."""
    limit = {"kind": "five_hour", "percentUsed": used, "resetsAt": time.time() // HOUR * HOUR + 2 * HOUR}
    payload = {"session_id": "a", "project": os.path.dirname(paths.state), "rateLimits": [limit]}
    argv, env = [*wrapper, *paths.hook_argv("claude", "measure")], {**os.environ, "TIDEOVER_SANDBOX": "1"}
    return subprocess.run(argv, input=json.dumps(payload), env=env, capture_output=True, text=True)


def stored(paths):
    with database.transaction(paths) as store:
        assert store.sql.execute("PRAGMA integrity_check").fetchone() == ("ok",)
        return [meter.reading.used for budget in store.budgets().values() for meter in budget.meters.values()]


@linux_only
@pytest.mark.parametrize("fault", ["signal=KILL", "error=ENOSPC"])
def test_a_hook_killed_or_out_of_disk_at_any_write_loses_nothing_else(tmp_path, paths, fault):
    report(paths, 10)
    trace = tmp_path / "trace"
    for write in itertools.count(1):
        inject = f"--inject=pwrite64:{fault}:when={write}+"
        hook = report(paths, 11, "strace", "--trace=pwrite64", inject, f"--output={trace}")
        if "(INJECTED)" not in trace.read_text() and hook.returncode == 0:
            break
        assert (hook.returncode, hook.stdout, hook.stderr) in ((0, "", ""), (-9, "", ""))
        assert stored(paths) == [10]

    assert write > 5
    assert stored(paths) == [11]


@linux_only
def test_a_read_only_home_lets_the_agent_run(paths):
    report(paths, 10)
    read_only = ("unshare", "--map-root-user", "--mount", "sh", "-c", 'mount -o bind,ro "$0" "$0" && exec "$@"')

    hook = report(paths, 20, *read_only, paths.state)

    assert (hook.returncode, hook.stdout, hook.stderr) == (0, "", "")
    assert stored(paths) == [10]


@pytest.mark.parametrize("damage", ["emptied", "overwritten", "cut short"])
def test_a_damaged_store_is_replaced(paths, damage):
    report(paths, 10)
    store = Path(paths.store)
    store.write_bytes({"emptied": b"", "overwritten": b"junk" * 400, "cut short": store.read_bytes()[:5000]}[damage])

    assert [report(paths, used).returncode for used in (20, 21)] == [0, 0]
    assert stored(paths) == [21]


def test_a_hold_outlasts_a_locked_store(machine, clock, session, monkeypatch):
    monkeypatch.setattr(database, "LOCK_TIMEOUT", 0)
    stuck = sqlite3.connect(machine.paths.store, isolation_level=None)
    clock.at(T + 100, lambda: stuck.execute("BEGIN EXCLUSIVE"))
    clock.at(T + 400, stuck.close)

    assert session.work(98, resets_at=T + 600).waited == pytest.approx(600, abs=2)


def test_a_hold_outlasts_its_projects_folder(clock, session):
    clock.at(T + 100, lambda: shutil.rmtree(session.project))

    assert session.work(98, resets_at=T + 200).waited == pytest.approx(200, abs=2)


@pytest.mark.skipif(sys.platform == "win32", reason="the zone cannot be set for one process")
def test_a_change_of_time_zone_moves_only_the_time_shown(machine, clock, session, monkeypatch):
    def travel(zone):
        monkeypatch.setenv("TZ", zone)
        time.tzset()

    banners = []
    travel("UTC0")
    for moment in (T + 50, T + 150):
        clock.at(moment, lambda: banners.append(Path(machine.paths.run, "a.banner").read_text()))
    clock.at(T + 100, lambda: travel("JST-9"))
    try:
        assert session.work(98, resets_at=T + 600).waited == pytest.approx(600, abs=2)
    finally:
        monkeypatch.undo()
        time.tzset()

    assert ["until 08:10" in banners[0], "until 17:10" in banners[1]] == [True, True]


@linux_only
@pytest.mark.parametrize("command", ["status", "check", "config"])
def test_commands_work_in_a_deleted_folder(tmp_path, command):
    in_the_void = f'mkdir gone && cd gone && rmdir ../gone && exec "$0" -m tideover {command}'

    assert subprocess.run(["/bin/sh", "-c", in_the_void, sys.executable], cwd=tmp_path).returncode == 0
