"""How tideover gets into an agent and out again. A host's `installer` module has these functions.

An agent may have several profiles, each named by its settings file. Installers only plan; the commands apply.
"""

import re
import subprocess
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from tideover import programs
from tideover.paths import Paths
from tideover.setup import quoting
from tideover.setup.findings import Finding
from tideover.setup.plan import Plan
from tideover.setup.sandbox import Sandbox, StandIn

VERSION_TIMEOUT = 20


class Options(NamedTuple):
    statusline: bool | None = None  # None leaves it to the installer
    protocol: bool = False
    mcp: bool = False  # once registered, the server stays until `uninstall`


def mcp_command(paths: Paths, host: str, caller: str) -> dict[str, Any]:
    """`caller` is the member of a call's `_meta` that holds the id of its agent, or its own."""
    return {"command": sys.executable, "args": ["-I", "-m", "tideover.mcp_server", host, caller, *paths]}


def init_command(host: str, settings: Path, active: Path) -> str:
    return quoting.sh(["tideover", "init", host, *([] if settings == active else ["--settings", str(settings)])])


def is_on_path(program: str, env: Mapping[str, str]) -> bool:
    return programs.find(program, env.get("PATH", "")) is not None


def version_of(program: str, env: Mapping[str, str]) -> tuple[int, ...]:
    """Empty if the client cannot be asked, as a desktop app's or an editor's cannot."""
    if not (path := programs.find(program, env.get("PATH", ""))):
        return ()
    try:
        reply = subprocess.run([path, "--version"], env=env, input=b"", capture_output=True, timeout=VERSION_TIMEOUT)
    except (OSError, subprocess.TimeoutExpired):
        return ()
    version = re.search(rb"(\d+)\.(\d+)\.(\d+)", reply.stdout)
    return tuple(map(int, version.groups())) if version else ()


class Installer(Protocol):
    def is_present(self, env: Mapping[str, str]) -> bool:
        """Whether the agent seems to be on this machine."""

    def settings_file(self, env: Mapping[str, str]) -> Path:
        """The active profile. The file need not exist."""

    def plan_install(self, settings: Path, paths: Paths, options: Options, env: Mapping[str, str]) -> Plan:
        """Empty if the profile is guarded and up to date."""

    def plan_uninstall(self, settings: Path, paths: Paths) -> Plan:
        """Empty if nothing of ours is there."""

    def examine(self, settings: Path, paths: Paths, env: Mapping[str, str]) -> Iterator[Finding]:
        """Looks for whatever would keep the guard from working in this profile. Changes nothing."""

    def stand_in(self, settings: Path, sandbox: Sandbox) -> StandIn | None:
        """An imitation of the agent, which calls this profile's installed hooks. None if there are none."""
