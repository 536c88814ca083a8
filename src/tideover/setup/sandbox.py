"""A place where the real hooks can run without touching the user's state, settings or account."""

import json
import os
import subprocess
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Protocol

from tideover import programs
from tideover.errors import UserError
from tideover.paths import Paths

HOOK_PATIENCE = 45
# Not the rest: CI, an API key or a setting in the environment would each change the answer.
# Without PATHEXT, PowerShell would open python.exe as a document, and not wait for it.
_INHERITED = ("PATH", "TZ", "SYSTEMROOT", "SYSTEMDRIVE", "COMSPEC", "PATHEXT")


class StandIn(Protocol):
    """An agent with no model and no account. It writes its host's transcript, and calls the hooks as its host does."""

    def prompt(self, text: str) -> None: ...

    def act(self, command: str) -> None:
        """Records a response from the model, as if it had run the command."""

    def report_usage(self, used: float, resets_at: float) -> None: ...

    def ask(self) -> None:
        """Returns once the guard lets the next request go."""


class Sandbox:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.project = root / "project"
        self.project.mkdir()
        self.paths = Paths(str(root / "state"), str(root / "config.toml"))
        self.paths.create()
        self._env = {name: os.environ[name] for name in _INHERITED if name in os.environ} | {
            "HOME": str(root),
            "USERPROFILE": str(root),
            "TEMP": str(root),
            "TIDEOVER_STATE_DIR": self.paths.state,
            "TIDEOVER_CONFIG": self.paths.config,
            "TIDEOVER_SANDBOX": "1",
        }

    def call_hook(self, argv: Sequence[str], payload: object, env: Mapping[str, str]) -> str:
        return self.run(argv, json.dumps(payload), env)

    def run(self, argv: Sequence[str], stdin: str, env: Mapping[str, str]) -> str:
        try:
            done = subprocess.run(
                [argv[0] if os.path.isabs(argv[0]) else programs.require(argv[0]), *argv[1:]],
                input=stdin,
                capture_output=True,
                encoding="utf-8",
                errors="replace",
                cwd=self.project,
                env={**self._env, **env},
                timeout=HOOK_PATIENCE,
            )
        except OSError as error:
            raise UserError(f"{argv[0]} did not start: {error.strerror}") from error
        except subprocess.TimeoutExpired:
            raise UserError(f"a hook did not return within {HOOK_PATIENCE} s") from None
        # Shims hide a failure's status from the agent, so its message is the only sign.
        if done.returncode or done.stderr.strip():
            reason = done.stderr.strip().rpartition("\n")[2] or f"exit status {done.returncode}"
            raise UserError(f"a hook failed: {reason}")
        return done.stdout

    def handoffs(self) -> list[Path]:
        return sorted(Path(self.paths.handoffs).rglob("*.md"))


@contextmanager
def temporary() -> Iterator[Sandbox]:
    # A hook's background work may still be writing when we leave.
    with tempfile.TemporaryDirectory(prefix="tideover-", ignore_cleanup_errors=True) as root:
        yield Sandbox(Path(root).resolve())
