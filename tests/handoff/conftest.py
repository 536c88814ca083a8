import subprocess
from collections.abc import Callable
from pathlib import Path

import pytest

from tests.handoff.transcript import Transcript
from tests.platforms.system import WINE


@pytest.fixture
def project(tmp_path: Path) -> Path:
    folder = tmp_path / "project"
    folder.mkdir()
    return folder


@pytest.fixture
def session(tmp_path: Path, project: Path) -> Transcript:
    return Transcript(tmp_path / "session.jsonl", project)


@pytest.fixture
def git(project: Path, monkeypatch: pytest.MonkeyPatch) -> Callable[..., str]:
    """Makes the project a repository whose only commit, of `old.py` and `app.py`, is from long ago."""
    if WINE:
        pytest.skip("there is no git")

    def run(*arguments: str) -> str:
        identity = ["-c", "user.name=Dev", "-c", "user.email=dev@example.com"]
        return subprocess.check_output(["git", *identity, *arguments], cwd=project, text=True).strip()

    run("init", "-q", "-b", "main")
    for name in ("old.py", "app.py"):
        (project / name).write_text("pass\n")
    run("add", ".")
    with monkeypatch.context() as patch:
        patch.setenv("GIT_COMMITTER_DATE", "2020-01-01T00:00:00Z")
        run("commit", "-qm", "Start")
    return run
