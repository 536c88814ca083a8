"""Codex's command line: whether it is headless, and the options that `exec resume` does not remember."""

from collections.abc import Sequence

from tideover.hosts import invocation

HEADLESS_COMMANDS = ("exec", "e", "review")
WITH_A_VALUE = (
    *("-a", "-c", "-C", "-i", "-m", "-p", "-s", "--add-dir", "--ask-for-approval", "--cd", "--config", "--disable"),
    *("--enable", "--env", "--image", "--local-provider", "--model", "--profile", "--remote", "--sandbox"),
)
CARRIED = {
    **dict.fromkeys(("--ignore-rules", "--ignore-user-config"), 0),
    **dict.fromkeys(("-c", "--config", "--disable", "-m", "--model", "-p", "--profile"), 1),
}
PLAIN_KEYS = (
    "model=",
    "model_reasoning_",
    "model_verbosity",
    "features.",
    "tools.",
    "web_search",
    "sandbox_workspace_write.",
)
REMEMBERED_KEYS = ("sandbox_mode", "approval_policy")  # the thread keeps its sandbox, and `exec` never asks


def is_headless(argv: Sequence[str]) -> bool:
    """No payload says so. In doubt it is not: a stop signals a headless client, and the daemon serves many."""
    return _command(argv) in HEADLESS_COMMANDS


def carried(argv: Sequence[str]) -> tuple[str, ...]:
    kept = []
    for word in invocation.options(argv, CARRIED):
        name, _, setting = word.partition("=")
        if name not in ("-c", "--config") or setting.startswith(PLAIN_KEYS):
            kept.append(word)
        elif not setting.startswith(REMEMBERED_KEYS):
            kept.append(invocation.UNREPEATABLE)
    return tuple(kept)


def may_set_sandbox(options: Sequence[str]) -> bool:
    """Whether these would outrank the sandbox that the thread remembers."""
    return any(word.startswith(("-p=", "--profile=")) or "=sandbox_" in word for word in options)


def _command(argv: Sequence[str]) -> str:
    words = iter(argv[1:])
    for word in words:
        if word in WITH_A_VALUE:
            next(words, None)
        elif word == "--" or not word.startswith("-"):
            return word
    return ""
