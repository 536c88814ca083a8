"""The plugin folder that Claude Code loads."""

import json
import shlex
import sys
from pathlib import Path
from typing import Any

from tideover.hosts import shims
from tideover.hosts.claude.wire import KINDS, OVERFLOW
from tideover.hosts.wire import HOOK_TIMEOUT
from tideover.paths import Paths

TEMPLATES = Path(__file__).with_name("templates")
MANIFEST = {"name": "tideover", "version": "1.0.0", "description": "Holds agents just before the usage limit"}
LAUNCH_TOOLS = "Agent|Task|Workflow|SendMessage"
SHIMS = {"step": "leased.sh", "end": "closing.sh", "failure": "waking.sh"}
MAY_WAIT = ("prompt", "step", "launch", "spawn", "compact", "turn_end")


def files(paths: Paths) -> dict[str, str]:
    groups = {event: [_group(event, kind, paths)] for event, kind in KINDS.items()}
    groups["UserPromptSubmit"].append(_group(OVERFLOW, "overflow", paths))
    hooks = {"modules": ["./register.js"], "hooks": groups}
    measure = json.dumps(paths.hook_argv("claude", "measure"))
    module = shims.fill(TEMPLATES / "register.js", HOOK=measure, RUN=json.dumps(paths.run))
    return {
        ".claude-plugin/plugin.json": json.dumps(MANIFEST, indent=2) + "\n",
        "hooks/hooks.json": json.dumps(hooks, indent=2) + "\n",
        "hooks/register.js": module,
    }


def _group(channel: str, kind: str, paths: Paths) -> dict[str, Any]:
    argv = paths.hook_argv("claude", channel)
    hook: dict[str, Any] = {"type": "command", "timeout": HOOK_TIMEOUT if kind in (*MAY_WAIT, "failure") else 30}
    if sys.platform == "win32":  # there is no telling which shell the client would pick, so use none
        hook |= {"command": argv[0], "args": argv[1:]}
    else:
        shim = TEMPLATES / SHIMS.get(kind, "always.sh")
        hook["command"] = shims.fill(shim, HOOK=shlex.join(argv), RUN=shlex.quote(paths.run)).strip()
    if kind in MAY_WAIT:
        hook["statusMessage"] = "tideover: waiting for quota"
    if kind == "failure":
        hook |= {"asyncRewake": True, "rewakeMessage": "[tideover]", "rewakeSummary": "The usage limit has reset"}
    return {"matcher": LAUNCH_TOOLS, "hooks": [hook]} if kind == "launch" else {"hooks": [hook]}
