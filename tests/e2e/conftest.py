import pytest

from tests.rig.sandbox import Sandbox

pytest.register_assert_rewrite("tests.e2e.promises")


@pytest.fixture
def sandbox(tmp_path_factory):
    # Not tmp_path, whose long name leaves too little room for the paths of sockets.
    with Sandbox(tmp_path_factory.mktemp("e2e")) as sandbox:
        yield sandbox


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    """Add the screens and logs to a failure, while the terminals are still open."""
    report = yield
    if report.failed and call.when == "call" and "sandbox" in item.funcargs:
        report.sections.extend(item.funcargs["sandbox"].report().items())
    return report
