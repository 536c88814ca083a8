"""How the client that runs this hook was started, for hosts whose payloads do not say."""

import os
import sys
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from tideover import processes
from tideover.hosts.wire import Env

PROBE_VARIABLE = "TIDEOVER_PROBE"  # set for a client that we start only to ask it for usage
# Among the options, it stands for limits that cannot be given again: a program's callbacks, or a value that may
# hold a key and so is not stored.
UNREPEATABLE = "unrepeatable"
SERVING = {"--acp", "--experimental-acp", "--headless", "--server", "--stdio"}


class Invocation(NamedTuple):
    pid: int
    arguments: list[str]
    attended: bool


def options(argv: Sequence[str], known: Mapping[str, int]) -> tuple[str, ...]:
    """Those that are known, each as one word, `--name=value`. `known` has how many values each takes; -1 is any."""
    kept, name, wanted = [], "", 0
    for word in argv:
        if word == "--":
            break
        if word.startswith("-"):
            name, has_value, _ = word.partition("=")
            wanted = 0 if has_value else known.get(name, 0)
            if name in known and not wanted:
                kept.append(word)
        elif wanted:
            kept.append(f"{name}={word}")
            wanted -= 1
    return tuple(kept)


def of_caller(program: str, headless_flags: Collection[str]) -> Invocation:
    """A stop signals a headless client, so an editor or a server that embeds the agent must never pass for one."""
    pid = processes.caller()
    argv = processes.command_line(pid)
    launchers = [word.lower() for word in argv if not word.startswith("-")][:2]  # an interpreter may come first
    if not any(os.path.basename(word).partition(".")[0] == program or f"{program}-cli" in word for word in launchers):
        return Invocation(pid, [], attended=True)
    flags = {word.partition("=")[0] for word in argv}
    headless = flags.isdisjoint(SERVING) and (not flags.isdisjoint(headless_flags) or _reads_a_pipe(pid))
    return Invocation(pid, argv[1:], not headless)


def home(env: Env) -> str:
    return env.get("USERPROFILE" if os.name == "nt" else "HOME") or os.path.expanduser("~")


def _reads_a_pipe(pid: int) -> bool:
    """A prompt can be piped in. Only Linux shows that."""
    try:
        return sys.platform == "linux" and not os.readlink(f"/proc/{pid}/fd/0").startswith(("/dev/pts/", "/dev/tty"))
    except OSError:
        return False
