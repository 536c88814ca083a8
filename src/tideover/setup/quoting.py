"""A command line for each shell that agents run hooks in. Every argument stays text."""

import re
import shlex
from collections.abc import Sequence

from tideover.errors import UserError

POWERSHELL = ("powershell", "-NoProfile", "-NonInteractive", "-Command")

_WINDOWS_PATH = re.compile(r"[A-Za-z]:\\|\\\\")
# PowerShell takes the typographic single quotes for quotes too.
_POWERSHELL_QUOTE = re.compile("['\u2018\u2019\u201a\u201b]")
_PLAIN_IN_CMD = re.compile(r"[\w.:~\\/-]+")
_UNQUOTABLE_IN_CMD = re.compile(r'["%\r\n\t]|  ')


def sh(argv: Sequence[str]) -> str:
    """For sh and Git Bash, which wants forward slashes in Windows paths."""
    return shlex.join(word.replace("\\", "/") if _WINDOWS_PATH.match(word) else word for word in argv)


def powershell(argv: Sequence[str]) -> str:
    """Without the call operator, a line that starts with a quoted path is a string and not a command."""
    return " ".join(["&", *("'" + _POWERSHELL_QUOTE.sub(r"\g<0>\g<0>", word) + "'" for word in argv)])


def cmd(argv: Sequence[str]) -> str:
    """With no double quote, since a client that starts `cmd /C` escapes it in a way that cmd does not know.

    cmd has no other quote, so words that need one go through PowerShell.
    """
    if all(map(_PLAIN_IN_CMD.fullmatch, argv)):
        return " ".join(argv)
    for word in argv:
        if found := _UNQUOTABLE_IN_CMD.search(word):
            raise UserError(f"cmd.exe cannot be given the {found[0]!r} in {word}. Use a folder without it.")
    return " ".join([*POWERSHELL, re.sub(r"[&|<>^()]", r"^\g<0>", powershell(argv))])
