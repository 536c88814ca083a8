"""The templates that stand between a client and the hook."""

import re
import shlex
import sys
from pathlib import Path

from tideover.paths import Paths
from tideover.setup import quoting

TEMPLATES = Path(__file__).with_name("templates")
QUOTING = {".sh": quoting.sh, ".ps1": quoting.powershell, ".cmd": quoting.cmd}


def command(paths: Paths, host: str, channel: str, posix: str = "quiet.sh", windows: str = "quiet.ps1") -> str:
    """The hook in one of the shims, none of which lets a failure reach the agent."""
    template = TEMPLATES / (windows if sys.platform == "win32" else posix)
    hook = QUOTING[template.suffix](paths.hook_argv(host, channel))
    return fill(template, HOOK=hook, RUN=shlex.quote(paths.run)).strip()


def fill(template: Path, **values: str) -> str:
    """In one pass, since a value may itself hold something like @RUN@."""
    return re.sub(r"@([A-Z]+)@", lambda found: values[found[1]], template.read_text(encoding="utf-8"))
