import errno
import os
import stat
import sys
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tideover.errors import UserError
from tideover.setup import files, protocol
from tideover.setup.plan import Plan

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="links, modes and owners")


def amend(path):
    plan = Plan()
    plan.amend(path, protocol)
    plan.apply()


def revert(path):
    plan = Plan()
    plan.revert(path, protocol)
    plan.apply()


@settings(derandomize=True, deadline=None, database=None)
@given(st.text(alphabet="a \t\r\n\ufeffé"))
def test_the_protocol_block_comes_out_as_it_went_in(text):
    added = protocol.add(text)
    assert added.startswith(text) and "tideover" in added
    assert protocol.add(added) == added
    assert protocol.remove(added, "") == text


def test_lines_added_below_the_block_stay_on_their_own():
    assert protocol.remove(protocol.add("first") + "second\n", "first") == "first\nsecond\n"


@posix_only
def test_a_link_a_mode_and_an_owner_stay(tmp_path):
    target, link = tmp_path / "dotfile", tmp_path / "link"
    target.write_text("mine\n")
    target.chmod(0o640)
    with suppress(OSError):  # only root can give a file away
        os.chown(target, 1234, 1234)
    before = target.stat()
    link.symlink_to(target)
    amend(link)
    after = target.stat()
    assert link.is_symlink() and "tideover" in target.read_text()
    assert (after.st_mode, after.st_uid, after.st_gid) == (before.st_mode, before.st_uid, before.st_gid)
    assert stat.S_IMODE((tmp_path / "link.before-tideover.1").stat().st_mode) == 0o600


@posix_only
def test_a_dead_link_is_dead_again_afterwards(tmp_path):
    link = tmp_path / "link"
    link.symlink_to(tmp_path / "missing")
    amend(link)
    assert "tideover" in link.read_text()
    revert(link)
    assert link.is_symlink() and list(tmp_path.iterdir()) == [link]


def test_case_35_no_backup_overwrites_another(tmp_path):
    path = tmp_path / "notes.md"
    for text in ("first", "first", "second"):
        path.write_text(text)
        amend(path)
        amend(path)
    assert [backup.read_text() for backup in sorted(tmp_path.glob("*.before-tideover.*"))] == ["first", "second"]
    revert(path)
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize("failure", [OSError(errno.ENOSPC, "No space left on device"), KeyboardInterrupt()])
@pytest.mark.parametrize("failing_write", range(3))
def test_case_36_an_interrupted_plan_leaves_nothing_behind(tmp_path, monkeypatch, failure, failing_write):
    path = tmp_path / "notes.md"
    path.write_text("mine")
    plan = Plan()
    plan.put_folder(tmp_path / "new" / "folder", {"a/b.txt": "ours"})
    plan.amend(path, protocol)
    writes = iter(range(10))

    def fsync(handle):
        if next(writes) == failing_write:
            raise failure

    monkeypatch.setattr(os, "fsync", fsync)
    with pytest.raises((UserError, KeyboardInterrupt)):
        plan.apply()
    assert list(tmp_path.iterdir()) == [path]
    assert path.read_text() == "mine"


def test_a_file_that_changed_after_planning_is_left_alone(tmp_path):
    path = tmp_path / "notes.md"
    plan = Plan()
    plan.amend(path, protocol)
    path.write_text("just written")
    with pytest.raises(UserError, match="just changed"):
        plan.apply()
    assert path.read_text() == "just written"


@pytest.mark.parametrize(
    ("content", "complaint"),
    [("é".encode("utf-16"), "is not UTF-8"), (b" " * (files.MAX_BYTES + 1), "is over 1 MB")],
    ids=["utf-16", "huge"],
)
def test_a_file_that_cannot_be_edited_is_named(tmp_path, content, complaint):
    path = tmp_path / "notes.md"
    path.write_bytes(content)
    with pytest.raises(UserError, match=f"notes.md {complaint}"):
        amend(path)
