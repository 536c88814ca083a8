import os

import pytest

from tests.rig.claude.client import Claude
from tests.rig.claude.script import Script
from tests.rig.codex.client import Codex
from tests.rig.copilot.client import Copilot
from tests.rig.gemini.client import Gemini
from tests.rig.guard import Guard
from tests.rig.quota import HOUR
from tests.rig.sandbox import Sandbox

pytest.register_assert_rewrite("tests.e2e.promises")

SANDBOX = pytest.StashKey[Sandbox]()


def pytest_collection_modifyitems(items):
    for item in items:
        if "sandbox" in item.fixturenames:
            item.add_marker(pytest.mark.flaky(reruns=int(os.environ.get("RIG_RETRIES", 0))))


@pytest.fixture
def sandbox(request, tmp_path_factory):
    # Not tmp_path, whose long name leaves too little room for the paths of sockets.
    with Sandbox(tmp_path_factory.mktemp("e2e")) as sandbox:
        request.node.stash[SANDBOX] = sandbox
        yield sandbox


@pytest.fixture
def claude(sandbox):
    with Claude(sandbox) as client:
        yield client


@pytest.fixture
def codex(sandbox):
    with Codex(sandbox) as client:
        yield client


@pytest.fixture
def gemini(sandbox):
    with Gemini(sandbox) as client:
        yield client


@pytest.fixture
def copilot(sandbox):
    with Copilot(sandbox) as client:
        yield client


@pytest.fixture
def host(request):
    """The one that the test's folder is named for, unless that folder says otherwise."""
    return request.path.parent.name


@pytest.fixture
def client(request, sandbox, host):
    return request.getfixturevalue(host)


@pytest.fixture
def guard(sandbox, host, client):
    guard = Guard(sandbox)
    guard.run("init", host)
    if host == "codex":
        client.approve_hooks()
    return guard


@pytest.fixture
def held_job(client, guard):
    """A headless job of four steps, held for an hour. The points above the line are enough to finish it."""
    client.quota.five_hour.set(used=95, resets_in=HOUR)
    job = client.headless(f"Paint the fence. {Script(steps=4)}")
    guard.wait_for("held")
    return job


@pytest.fixture
def held_tui(client, guard):
    """The same job in a terminal."""
    client.quota.five_hour.set(used=95, resets_in=HOUR)
    terminal = client.tui(f"Paint the fence. {Script(steps=4)}")
    guard.wait_for("held")
    return terminal


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    """Add the screens and logs to a failure, while the terminals are still open."""
    report = yield
    if report.failed and call.when != "teardown" and SANDBOX in item.stash:
        report.sections.extend(item.stash[SANDBOX].report().items())
    return report
