"""What the tests must know of the system that they run on."""

import os
import shutil
import sys
import time
from pathlib import Path

import pytest

WINDOWS = sys.platform == "win32"
WINE = "WINECONFIGDIR" in os.environ
windows_only = pytest.mark.skipif(not WINDOWS, reason="only Windows behaves so")
posix_only = pytest.mark.skipif(WINDOWS, reason="needs a POSIX shell")

NPM_SHIM = r"""@ECHO off
SET dp0=%~dp0
SET "_prog=node"
"%_prog%"  "%dp0%\node_modules\{name}\cli.js" %*
"""


def eventually(condition, seconds=60):
    deadline = time.time() + seconds
    while not (result := condition()):
        assert time.time() < deadline, "it did not happen"
        time.sleep(0.05)
    return result


def copy_launcher(target):
    """On Windows, another name for this environment's Python."""
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(sys.executable, target)
    shutil.copy(Path(sys.prefix, "pyvenv.cfg"), target.parent.parent)


def npm_install(folder, name, code):
    """A program as npm lays it out on this system, with Python in the place of Node."""
    script = folder / "node_modules" / name / "cli.js"
    script.parent.mkdir(parents=True)
    script.write_text(f"#!{sys.executable}\n{code}", encoding="utf-8")
    script.chmod(0o755)
    if WINDOWS:
        (folder / f"{name}.cmd").write_text(NPM_SHIM.format(name=name))
        copy_launcher(folder / "node.exe")
    else:
        (folder / name).symlink_to(script)
