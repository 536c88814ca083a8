"""Approval is the user's, and Codex is the only judge of it."""

import json

from tests.rig.guard import Guard

THEIRS = {"hooks": [{"type": "command", "command": "true"}]}


def doctor(sandbox):
    job = sandbox.start(*Guard(sandbox).command, "doctor", "codex", "--no-toast")
    return job.wait(), job.stdout


def test_unapproved_hooks_fail_doctor(sandbox, codex):
    assert "Hooks need review" in Guard(sandbox).run("init", "codex")

    status, report = doctor(sandbox)
    assert status == 1
    assert "not approved" in report

    codex.approve_hooks()
    status, report = doctor(sandbox)
    assert status == 0, report
    assert "A test pause held" in report


def test_an_upgrade_needs_no_new_approval(codex, guard):
    script = (codex.home / "tideover/hook.sh").read_text()
    guard.use_private_copy()

    guard.run("init", "codex")

    assert (codex.home / "tideover/hook.sh").read_text() != script
    assert {hook["trustStatus"] for hook in codex.hooks()} == {"trusted"}


def test_other_hooks_stay_approved_and_uninstall_gives_back_the_bytes(sandbox, codex):
    guard, files = Guard(sandbox), [codex.home / "hooks.json", codex.home / "config.toml"]
    files[0].write_text(json.dumps({"hooks": {"Stop": [THEIRS]}}, indent=4))
    codex.approve_hooks()
    original = [file.read_bytes() for file in files]

    guard.run("init", "codex")
    assert [hook["command"] for hook in codex.hooks() if hook["trustStatus"] == "trusted"] == ["true"]
    codex.approve_hooks()
    guard.run("uninstall", "codex")

    assert [file.read_bytes() for file in files] == original


def test_a_hook_added_after_ours_stays_approved_when_ours_go(codex, guard):
    hooks = json.loads((codex.home / "hooks.json").read_text())
    hooks["hooks"]["Stop"].append(THEIRS)
    (codex.home / "hooks.json").write_text(json.dumps(hooks))
    codex.approve_hooks()

    guard.run("uninstall", "codex")

    assert [(hook["command"], hook["trustStatus"]) for hook in codex.hooks()] == [("true", "trusted")]
