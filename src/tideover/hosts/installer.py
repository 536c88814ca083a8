"""How tideover gets into an agent and out again. A host's `installer` module has these functions.

An agent may have several profiles, each named by its settings file. Installers only plan; the commands apply.
"""

import sys
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from tideover.paths import Paths
from tideover.setup.findings import Finding
from tideover.setup.plan import Plan
from tideover.setup.sandbox import Sandbox, StandIn


class Options(NamedTuple):
    statusline: bool | None = None  # None leaves it to the installer
    protocol: bool = False
    mcp: bool = False  # once registered, the server stays until `uninstall`


def mcp_command(paths: Paths, host: str, caller: str) -> dict[str, Any]:
    """`caller` is the member of a call's `_meta` that holds the id of its agent, or its own."""
    return {"command": sys.executable, "args": ["-I", "-m", "tideover.mcp_server", host, caller, *paths]}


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
