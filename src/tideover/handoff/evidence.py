"""What the project's folder and its git history show, to set beside what the transcript claims."""

import os
from collections.abc import Iterable
from typing import NamedTuple

from tideover.handoff.repository import Repository

VERIFIED = "verified"
CLAIMED = "only claimed"
IN_PROGRESS = "in progress"
NOT_STARTED = "not started"

MOST_COMMITS = 300
# File times are coarse, and a transcript's clock is not the disk's.
CLOCK_SLACK_SECONDS = 2


class Finding(NamedTuple):
    verdict: str
    reason: str


class Evidence:
    """Asks once, for a session that began at `since` (0 if unknown) and edited `paths`."""

    def __init__(self, project: str, since: float, paths: Iterable[str]) -> None:
        self.project = project
        self.exists = os.path.isdir(project)
        self.repository: Repository | None = None
        self.commits: list[tuple[str, str]] = []
        self.uncommitted: set[str] = set()
        self.committed: set[str] = set()
        self._tracked: set[str] = set()
        self._since = since and since - CLOCK_SLACK_SECONDS
        try:
            self._ask(Repository(project), paths)
        except OSError:
            self.repository = None

    def name(self, path: str) -> str:
        """The path as a person in the project's folder would write it."""
        folder = self.project.replace("\\", "/").rstrip("/") + "/"
        return path[len(folder) :] if self.project and path.replace("\\", "/").startswith(folder) else path

    def of_file(self, path: str) -> Finding:
        if not self.exists:
            return Finding(CLAIMED, "")
        name = self._name_in_git(path)
        if name in self.uncommitted:
            return Finding(VERIFIED, "uncommitted")
        if name in self.committed:
            return Finding(VERIFIED, "committed")
        if name in self._tracked:
            return Finding(CLAIMED, "git shows no change")
        try:
            modified = os.stat(os.path.join(self.project, path)).st_mtime
        except (OSError, ValueError):
            return Finding(CLAIMED, "the file is missing")
        if self._since and modified >= self._since:
            return Finding(VERIFIED, "written since the session began")
        return Finding(CLAIMED, "no sign of a change on disk")

    def of_commit(self, commit: str) -> Finding:
        if any(known.startswith(commit) for known, _ in self.commits):
            return Finding(VERIFIED, "on this branch")
        return Finding(CLAIMED, "not on this branch" if self.repository else "")

    def uncommitted_besides(self, paths: Iterable[str]) -> list[str]:
        return sorted(self.uncommitted - {self._name_in_git(path) for path in paths})

    def _ask(self, repository: Repository, paths: Iterable[str]) -> None:
        self.repository = repository
        self.uncommitted = set(repository.dirty)
        self.commits = repository.log(f"-n{MOST_COMMITS}")
        self.committed = set(repository.committed_since(self._since) if self._since else ())
        self._tracked = set(repository.tracked([name for name in map(self._name_in_git, paths) if name]))

    def _name_in_git(self, path: str) -> str:
        """Empty for a path outside the work tree."""
        if self.repository is None or not path.isprintable():
            return ""
        real = os.path.realpath(os.path.join(self.project, path))
        root = os.path.join(self.repository.root, "")
        return real.removeprefix(root).replace(os.sep, "/") if real.startswith(root) else ""
