import os

import pytest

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


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    """Add the screens and logs to a failure, while the terminals are still open."""
    report = yield
    if report.failed and call.when != "teardown" and SANDBOX in item.stash:
        report.sections.extend(item.stash[SANDBOX].report().items())
    return report
