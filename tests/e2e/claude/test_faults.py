"""Whatever is wrong with tideover, the agent runs."""

import shutil

import pytest

from tests.e2e import promises
from tests.rig.claude.script import Script
from tests.rig.guard import Guard
from tests.rig.quota import HOUR


@pytest.fixture
def package(sandbox, claude):
    """The installed package that the hooks run, in a copy that is safe to damage."""
    guard = Guard(sandbox)
    package = guard.use_private_copy()
    guard.run("init", "claude")
    return package


def assert_a_job_runs(claude, used):
    claude.quota.five_hour.set(used=used, resets_in=HOUR)
    assert claude.headless(Script(steps=3)).wait() == 0
    promises.finishes_every_step_once(claude, 3)


def test_corrupt_state(claude, guard):
    guard.state.mkdir(parents=True, exist_ok=True)
    (guard.state / "state.db").write_bytes(b"not a database" * 1000)

    assert_a_job_runs(claude, used=90)

    assert guard.faults


def test_a_deleted_state_folder(claude, guard):
    shutil.rmtree(guard.state)

    assert_a_job_runs(claude, used=90)


# These two start where a working guard would hold the job, which shows that the damage reached it.


@pytest.mark.parametrize("crash", ["raise RuntimeError", "raise SystemExit(2)"], ids=["exception", "blocking_status"])
def test_a_crashing_hook(claude, package, crash):
    (package / "__init__.py").write_text(crash)

    assert_a_job_runs(claude, used=96)


def test_a_package_removed_without_uninstall(claude, package):
    shutil.rmtree(package)

    assert_a_job_runs(claude, used=96)
