"""Waiting for what a hook leaves behind, and for it to leave."""

import contextlib
import time

import psutil

from tests.e2e.promises import RELEASE_SECONDS


def holders(sandbox):
    found = []
    for process in sandbox.processes.running():
        with contextlib.suppress(psutil.Error):
            found += [process] if "tideover.hook" in process.cmdline() else []
    return found


@contextlib.contextmanager
def leaves_once_cancelled(sandbox, is_recorded):
    """Timed from the client's record of the cancel, which a busy machine can put off."""
    held = holders(sandbox)
    assert held
    yield
    sandbox.wait_for(is_recorded, "the client to record the cancel")
    began = time.time()
    sandbox.wait_for(lambda: not set(held) & set(holders(sandbox)), "the hook to leave")
    assert time.time() - began < RELEASE_SECONDS


def handoff_with(sandbox, guard, text):
    """A later save may still be under way when the first appears."""

    def saved():
        return next((page for path in guard.state.glob("handoffs/**/*.md") if text in (page := path.read_text())), None)

    return sandbox.wait_for(saved, f"{text!r} in a handoff")
