"""Where tideover keeps its files. Plain strings, because pathlib is dear to import in a hook."""

import os
import sys
from collections.abc import Mapping
from typing import NamedTuple


class Paths(NamedTuple):
    state: str
    config: str

    @property
    def store(self) -> str:
        return os.path.join(self.state, "state.db")

    @property
    def off_switch(self) -> str:
        """A file and not a row, so that it works whatever has happened to the store."""
        return os.path.join(self.state, "off")

    @property
    def fault_log(self) -> str:
        return os.path.join(self.state, "faults.log")

    @property
    def handoffs(self) -> str:
        return os.path.join(self.state, "handoffs")

    @property
    def run(self) -> str:
        """Leases and banners: the small files that shims read without starting Python."""
        return os.path.join(self.state, "run")

    @property
    def watchdog(self) -> str:
        return os.path.join(self.state, "watchdog")

    def revived_output(self, session: str) -> str:
        return os.path.join(self.watchdog, f"{os.path.basename(session)}.out")

    def create(self) -> None:
        for folder in (self.state, self.run):
            os.makedirs(folder, mode=0o700, exist_ok=True)

    def overridden(self, env: Mapping[str, str]) -> "Paths":
        return Paths(
            os.path.abspath(env.get("TIDEOVER_STATE_DIR") or env.get("BUDGET_STATE_DIR") or self.state),
            os.path.abspath(env.get("TIDEOVER_CONFIG") or self.config),
        )

    def hook_argv(self, host: str, channel: str) -> list[str]:
        """The command that a host runs. It carries both paths, so the hook need not work them out."""
        return [sys.executable, "-I", "-m", "tideover.hook", host, channel, self.state, self.config]


def spelled_once(folder: str) -> str:
    """On Windows, clients write one folder as C:\\work, c:/work or /c:/work. A project is known by its name."""
    if sys.platform != "win32" or not folder:
        return folder
    drive, rest = os.path.splitdrive(os.path.normpath(folder.removeprefix("/") if folder[2:3] == ":" else folder))
    return (drive.upper() if drive.endswith(":") else drive) + rest


def locate() -> Paths:
    import platformdirs

    folders = platformdirs.PlatformDirs("tideover", appauthor=False)
    return Paths(folders.user_state_dir, os.path.join(folders.user_config_dir, "config.toml")).overridden(os.environ)
