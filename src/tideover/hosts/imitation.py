"""What the stand-ins of hosts have in common: a session, its transcript, and the installed commands to call."""

import json
import sys
import time
import uuid
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from tideover import hosts
from tideover.errors import UserError
from tideover.hosts.wire import Account
from tideover.quota.readings import Reading
from tideover.setup.quoting import POWERSHELL
from tideover.setup.sandbox import Sandbox
from tideover.store.database import transaction


class Imitation:
    def __init__(
        self, host: str, commands: Mapping[str, list[str]], sandbox: Sandbox, windows_shell: Sequence[str] = POWERSHELL
    ) -> None:
        self.sandbox = sandbox
        self.session = str(uuid.uuid4())
        self.project = str(sandbox.project)
        self.transcript = sandbox.root / f"{self.session}.jsonl"
        self.account: Account = hosts.wire_of(host).account(dict.fromkeys(("HOME", "USERPROFILE"), str(sandbox.root)))
        self._commands = commands
        self._shell = windows_shell if sys.platform == "win32" else ("/bin/sh", "-c")

    def fire(self, event: str, payload: Mapping[str, object]) -> dict[str, Any]:
        """The answer of the event's last hook. Any lines before it tell of progress."""
        if event not in self._commands:
            raise UserError(f"there is no {event} hook")
        outputs = [self.sandbox.call_hook([*self._shell, command], payload, {}) for command in self._commands[event]]
        return dict(json.loads(outputs[-1].strip().rpartition("\n")[2] or "{}"))

    def write(self, record: Mapping[str, object]) -> None:
        Path(self.transcript).parent.mkdir(parents=True, exist_ok=True)
        with self.transcript.open("a", encoding="utf-8") as transcript:
            print(json.dumps(record, separators=(",", ":")), file=transcript)

    def plant(self, readings: Sequence[Reading]) -> None:
        """Stands for a probe, which would start the real client."""
        with transaction(self.sandbox.paths) as store:
            budget = store.budget(self.account.id)
            for reading in readings:
                budget.observe(reading, self.account.prior, time.time())
            store.save_budget(self.account.id, budget)


def iso(moment: float | None = None) -> str:
    return datetime.fromtimestamp(moment or time.time(), UTC).isoformat()
