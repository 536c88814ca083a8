"""Claude Code's shim, in the shells that are /bin/sh: dash on Debian, and bash on macOS."""

import os
import subprocess
import time

import pytest

from tests.platforms.system import posix_only
from tideover.guard import signals
from tideover.hosts.claude import plugin
from tideover.paths import Paths


@posix_only
@pytest.mark.parametrize("shell", [["/bin/sh"], ["bash", "--posix"]], ids=lambda shell: shell[0])
@pytest.mark.parametrize(("seconds_left", "printed"), [(60, ""), (-2, "asked\n"), (None, "asked\n")])
def test_only_a_lease_that_is_still_good_skips_the_hook(tmp_path, monkeypatch, shell, seconds_left, printed):
    paths = Paths(str(tmp_path / "Zoë's state"), "")
    paths.create()
    monkeypatch.setattr(Paths, "hook_argv", lambda *_: ["echo", "asked"])
    [hook] = plugin._group("PostToolBatch", "step", paths)["hooks"]
    open(clock := os.path.join(paths.run, "now"), "w").close()
    os.utime(clock, (0, 0))
    if seconds_left:
        signals.grant_lease(paths, "a", time.time() + seconds_left)

    env = os.environ | {"CLAUDE_CODE_SESSION_ID": "a"}

    assert subprocess.check_output([*shell, "-c", hook["command"]], env=env, text=True) == printed
