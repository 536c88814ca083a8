"""Finding a program, and giving it arguments that stay text."""

import errno
import os
import re
import sys
from collections.abc import Sequence

from tideover.errors import UserError

ENDINGS = (".exe", ".cmd", ".bat") if sys.platform == "win32" else ("",)
LONGEST_WINDOWS_LINE = 32_000

_NPM_TARGET = re.compile(r'("%_prog%" [^"\n]*)?"%dp0%\\([^"]+)" +%\*')
_MEANS_SOMETHING_TO_CMD = re.compile(r'["%!^&|<>\r\n]')


def find(name: str, path: str | None = None) -> str | None:
    """Left to itself, Windows looks first in the current folder, which may be a stranger's repository."""
    folders = (os.environ.get("PATH", os.defpath) if path is None else path).split(os.pathsep)
    files = (os.path.join(folder, name + ending) for folder in folders if os.path.isabs(folder) for ending in ENDINGS)
    return next((file for file in files if os.path.isfile(file) and os.access(file, os.X_OK)), None)


def require(name: str) -> str:
    if found := find(name):
        return found
    raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), name)


def command(program: str, arguments: Sequence[str], path: str | None = None) -> list[str]:
    """Raises if the arguments would not arrive as they are."""
    argv = [*(_behind_npm_shim(program, path) or [program]), *arguments]
    if _is_batch(argv[0]) and (found := _MEANS_SOMETHING_TO_CMD.search("".join(arguments))):
        raise UserError(
            f"{program} is a batch file, which cannot be given the {found[0]!r} in its prompt or options."
            " Take that out, or install the client with npm or its own installer."
        )
    if sys.platform == "win32":
        import subprocess

        if len(subprocess.list2cmdline(argv).encode("utf-16", "replace")) > 2 * LONGEST_WINDOWS_LINE:
            raise UserError(f"The prompt for {program} is too long for a Windows command line. Shorten it.")
    return argv


def _is_batch(program: str) -> bool:
    return program.lower().endswith((".cmd", ".bat"))


def _behind_npm_shim(program: str, path: str | None) -> list[str]:
    """On Windows npm installs a batch file, and cmd.exe would run parts of what passes through it."""
    if not _is_batch(program):
        return []
    with open(program, encoding="utf-8", errors="replace") as file:
        script = file.read()
    if not (found := _NPM_TARGET.search(script)):
        return []
    folder = os.path.dirname(program)
    target = os.path.join(folder, *found[2].split("\\"))
    if not found[1]:
        return [target]
    node = find("node", folder) or find("node", path) or find("node")
    return [node, *found[1].split()[1:], target] if node and '"_prog=node"' in script else []
