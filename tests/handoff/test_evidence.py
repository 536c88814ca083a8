import os

import pytest

from tideover.handoff import document as doc
from tideover.handoff.board import tickets
from tideover.handoff.repository import changes_since, snapshot


def test_files_are_checked_against_git(session, project, git):
    for name in ("app.py", "new file.py", "old.py", "gone.py"):
        session.edit(name)
    (project / "app.py").write_text("changed\n")
    git("commit", "-qam", "Change the app")
    (project / "new file.py").touch()
    (project / "stray.txt").touch()
    assert session.section(doc.FILES) == [
        "app.py: verified (committed)",
        "new file.py: verified (uncommitted)",
        "old.py: only claimed (git shows no change)",
        "gone.py: only claimed (the file is missing)",
        "stray.txt: uncommitted, by a command or by someone else",
    ]


def test_without_git_files_are_checked_on_disk(session, project):
    for name in ("new.py", "old.py"):
        session.edit(name)
        (project / name).touch()
    os.utime(project / "old.py", (1e9, 1e9))
    assert [item.split(" (")[0] for item in session.section(doc.FILES)] == ["new.py: verified", "old.py: only claimed"]


def test_a_task_is_verified_by_real_changes_and_no_failing_check(session, project, git):
    titles = ["Real", "Imagined", "Broken", "Current", "Later"]
    (project / "app.py").write_text("changed\n")
    for done, name in enumerate(("app.py", "old.py", "app.py")):
        session.plan(titles, done)
        session.edit(name)
    session.run("pytest", "FAILED test_app", error=True)
    session.plan(titles, done=3)
    assert session.section(doc.TASKS) == [
        "Real: done, verified (changed app.py)",
        "Imagined: done, only claimed (its edits are not confirmed)",
        "Broken: done, only claimed (its last check failed)",
        "Current: in progress",
        "Later: not started",
    ]


def test_the_board_stands_beside_the_evidence(session, project, git):
    session.user("Work through the board")
    git("commit", "--allow-empty", "-qm", "Add login (T-1)")
    (project / "app.py").write_text("changed\n")
    (project / "TICKETS.md").write_text("- [x] T-1 Login\n- [x] T-10 Logout\n- [ ] T-3 Tidy app.py\n- [ ] T-4 Docs\n")
    assert session.section(doc.BOARD, board="TICKETS.md") == [
        f"T-1 Login: board says done; verified (commit {git('rev-parse', 'HEAD')[:7]})",
        "T-10 Logout: board says done; only claimed (no commit or change names it)",
        "T-3 Tidy app.py: board says open; in progress (app.py changed)",
        "T-4 Docs: board says open; not started",
    ]
    assert session.section(doc.BOARD, board="ABSENT.md") == []


@pytest.mark.parametrize(
    "board",
    [
        "| id | title | status |\n|---|---|---|\n| T-1 | Open files | **Done** |\n| T-2 | Mark as done | WIP |",
        "# Board\n## Done\n- T-1 Open files\n## In progress\n- T-2 Mark as done",
        "## T-1 Open files\n- **Status:** closed\n- a detail\n## T-2 Mark as done\nStatus: in progress",
        "- T-1 Open files (done)\n- [ ] T-2 Mark as done [in progress]",
    ],
)
def test_boards_of_each_shape_are_read(board):
    assert [(ticket.title[:3], ticket.status) for ticket in tickets(board)] == [("T-1", "done"), ("T-2", "in progress")]


def test_changes_since_a_snapshot_are_named(project, git):
    (project / "app.py").write_text("dirty\n")
    before = snapshot(str(project))
    assert changes_since(str(project), before) == "The repository did not change meanwhile."

    (project / "old.py").write_text("changed\n")
    git("commit", "-qm", "Change", "old.py")
    (project / "app.py").write_text("dirtier\n")
    (project / "[x] y").touch()
    report = changes_since(str(project), before)
    assert f"new commits: {git('rev-parse', 'HEAD')[:7]}" in report
    assert 'changed files: "?x? y", "app.py", "old.py".' in report


def test_changes_are_unknown_without_git(project):
    assert "unknown" in changes_since(str(project), snapshot(str(project)))


def test_git_writes_nothing_and_runs_nothing_that_the_repository_names(project, git, tmp_path):
    ran = tmp_path / "ran"
    git("config", "core.fsmonitor", f"touch {ran.as_posix()}")
    git("config", "filter.spy.clean", f"touch {ran.as_posix()}; cat")
    git("config", "filter.spy.required", "true")
    (project / ".gitattributes").write_text("*.py filter=spy\n")
    os.utime(project / "app.py", (1e9, 1e9))
    index = (project / ".git" / "index").read_bytes()

    assert ".gitattributes" in snapshot(str(project))
    assert not ran.exists()
    assert (project / ".git" / "index").read_bytes() == index
