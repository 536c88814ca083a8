"""Asks git what is true, without writing anything or running a program that the repository names."""

import json
import os
import subprocess
import sys

from tideover import processes, programs

TIMEOUT_SECONDS = 3
MOST_FILES_IN_SNAPSHOT = 500
MOST_NAMES_SHOWN = 8


class Repository:
    """The work tree around a folder. Raises OSError if there is none, or git gives no answer in time."""

    def __init__(self, folder: str) -> None:
        if not os.path.isdir(folder):
            raise FileNotFoundError(folder)
        self.root = folder
        self._settings = {"core.fsmonitor": "false", "log.showSignature": "false"}
        self.root = os.path.realpath(self._git("rev-parse", "--show-toplevel").removesuffix("\n"))
        # To compare a file, `status` would pipe it through its configured filter.
        for name in self._fields("config", "-z", "--name-only", "--list"):
            if name.startswith("filter."):
                self._settings[name] = ""

        self.branch = self.commit = ""
        self.dirty: list[str] = []
        self._read_status()

    def log(self, *selection: str) -> list[tuple[str, str]]:
        """The hash and subject of each commit, newest first."""
        entries = self._fields("log", "-z", "--format=%H %s", *selection, "--") if self.commit else []
        return [(commit, subject) for commit, _, subject in (entry.partition(" ") for entry in entries)]

    def committed_since(self, time: float) -> list[str]:
        if not self.commit:
            return []
        return self._fields("log", "-z", "--format=", "--name-only", "--no-renames", f"--since=@{time:.0f}", "-n500")

    def differing_from(self, commit: str) -> list[str]:
        return self._fields("diff-tree", "-z", "-r", "--name-only", "--end-of-options", commit, "HEAD")

    def tracked(self, names: list[str]) -> list[str]:
        return self._fields("--literal-pathspecs", "ls-files", "-z", "--", *names) if names else []

    def _read_status(self) -> None:
        options = ("--porcelain=v2", "-z", "--branch", "--no-ahead-behind", "--no-renames", "--ignore-submodules=dirty")
        fields_before_name = {"1": 8, "u": 10, "?": 1}
        for entry in self._fields("status", "--untracked-files=all", *options):
            match entry.split(" ", 2):
                case ["#", "branch.oid", commit] if commit != "(initial)":
                    self.commit = commit
                case ["#", "branch.head", branch]:
                    self.branch = branch
                case [kind, *_] if kind in fields_before_name:
                    self.dirty.append(entry.split(" ", fields_before_name[kind])[-1])

    def _fields(self, *arguments: str) -> list[str]:
        return [field for field in self._git(*arguments).split("\0") if field]

    def _git(self, *arguments: str) -> str:
        environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
        environment |= {"GIT_OPTIONAL_LOCKS": "0", "GIT_NO_LAZY_FETCH": "1"}
        environment["GIT_CONFIG_COUNT"] = str(len(self._settings))
        for index, (name, value) in enumerate(self._settings.items()):
            environment |= {f"GIT_CONFIG_KEY_{index}": name, f"GIT_CONFIG_VALUE_{index}": value}
        try:
            output = subprocess.check_output(
                [programs.require("git"), "-C", self.root, *arguments],
                env=environment,
                stdin=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                timeout=TIMEOUT_SECONDS,
                creationflags=processes.WINDOWLESS,
            )
        except subprocess.SubprocessError as error:
            raise OSError(str(error)) from error
        return output.decode(sys.getfilesystemencoding(), "surrogateescape")  # os.fsdecode can raise on Windows


def snapshot(project: str) -> str:
    """The repository's state, for `changes_since` to compare with later."""
    try:
        return json.dumps(_state(Repository(project)))
    except OSError:
        return "null"


def changes_since(project: str, snapshot: str) -> str:
    """What happened to the repository after `snapshot`, in words for the model."""
    try:
        branch, commit, dirty = json.loads(snapshot)
        repository = Repository(project)
    except (OSError, TypeError, ValueError):
        return "Whether the project's files changed meanwhile is unknown, because git cannot tell."

    dirty_now = _state(repository)[2]
    files = {name for name in dirty.keys() | dirty_now.keys() if dirty.get(name) != dirty_now.get(name)}
    changes = []
    if repository.branch != branch:
        changes.append(f"the branch is now {_quoted(repository.branch)}")
    if repository.commit != commit:
        changes.append(f"HEAD moved from {commit[:7] or 'no commit'} to {repository.commit[:7] or 'no commit'}")
        try:
            files.update(repository.differing_from(commit))
            if added := repository.log(f"{commit}..HEAD"):
                changes.append(f"new commits: {_some([new[:7] for new, _ in added])}")
        except OSError:
            changes.append("git cannot compare the two")
    if files:
        changes.append(f"changed files: {_some([_quoted(name) for name in sorted(files)])}")
    if not changes:
        return "The repository did not change meanwhile."
    return f"The repository changed meanwhile: {'; '.join(changes)}. Read a changed file again before you edit it."


def _state(repository: Repository) -> tuple[str, str, dict[str, str]]:
    names = repository.dirty[:MOST_FILES_IN_SNAPSHOT]
    return repository.branch, repository.commit, {name: _stamp(os.path.join(repository.root, name)) for name in names}


def _stamp(path: str) -> str:
    try:
        status = os.lstat(path)
    except OSError:
        return "deleted"
    return f"{status.st_size}@{status.st_mtime_ns}"


def _quoted(name: str) -> str:
    """Anyone can name a file, so its name must not pass for our words or for markup."""
    return json.dumps(
        "".join(c if c.isprintable() and c not in "<>[]`" else "?" for c in name[:100]), ensure_ascii=False
    )


def _some(names: list[str]) -> str:
    more = len(names) - MOST_NAMES_SHOWN
    return ", ".join(names[:MOST_NAMES_SHOWN]) + (f" and {more} more" if more > 0 else "")
