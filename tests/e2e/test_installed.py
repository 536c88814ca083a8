"""The main job, with tideover installed as a user installs it, outside the checkout.

The network is off here, so the installers take their packages from the wheels that scripts/test has put aside.
"""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.e2e import promises
from tests.rig.claude.script import Script
from tests.rig.guard import Guard
from tests.rig.quota import HOUR, SOON

ROOT = Path(__file__).parents[2]
WHEELS = ROOT / ".tools/wheels"
PIPX = Path(sys.executable).with_name("pipx")


@pytest.fixture
def guard(sandbox):
    (sandbox.bin / "uv").symlink_to(shutil.which("uv"))
    (sandbox.home / ".config/uv").mkdir(parents=True)
    (sandbox.home / ".config/uv/uv.toml").write_text(f"no-index = true\nfind-links = ['{WHEELS}']\n")
    sandbox.env |= {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": str(WHEELS), "PIPX_DEFAULT_BACKEND": "pip"}
    sandbox.env["UV_PYTHON"] = str(Path(sys.executable).resolve())
    guard = Guard(sandbox)
    guard.command = [sandbox.home / ".local/bin/tideover"]
    return guard


@pytest.fixture
def clone(sandbox):
    """The files of the checkout as they are now, in a repository of their own."""
    folder = sandbox.root / "clone"
    listed = subprocess.check_output(["git", "ls-files", "-coz", "--exclude-standard"], cwd=ROOT, text=True)
    for name in filter(lambda name: (ROOT / name).is_file(), listed.split("\0")):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, folder / name)
    git = ("git", "-C", folder, "-c", "user.name=test", "-c", "user.email=test@example.invalid")
    for command in (["init"], ["add", "."], ["commit", "--message=tideover"]):
        sandbox.run(*git, *command)
    return folder


@pytest.fixture
def wheel(sandbox, guard, clone):
    sandbox.run("uv", "build", "--wheel", "--out-dir", sandbox.root / "dist", clone)
    [wheel] = sandbox.root.glob("dist/*.whl")
    return wheel


@pytest.mark.parametrize("installer", [("uv", "tool"), (PIPX,)], ids=["uv", "pipx"])
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_main_job(request, sandbox, claude, guard, clone, installer, source):
    package = request.getfixturevalue("wheel") if source == "wheel" else f"git+{clone.as_uri()}"
    sandbox.run(*installer, "install", package)
    shutil.rmtree(clone)
    guard.run("init", "claude")
    claude.quota.five_hour.set(used=92, resets_in=SOON)

    job = claude.headless(Script(steps=8))

    promises.holds_until_the_reset(claude, guard, 8)
    assert job.wait() == 0


def test_an_upgrade_during_a_hold(sandbox, claude, guard, clone):
    sandbox.run(clone / "scripts/install", "claude", "codex")
    hooks = [claude.config / "skills/tideover/hooks/hooks.json", sandbox.home / ".codex/hooks.json"]
    installed = [file.read_bytes() for file in hooks]  # Codex's approval lasts while its entries stay the same
    claude.quota.five_hour.set(used=95, resets_in=HOUR)
    job = claude.headless(Script(steps=4))
    session = guard.wait_for("held")
    project = clone / "pyproject.toml"
    project.write_text(project.read_text().replace('\nversion = "', '\nversion = "9', 1))

    sandbox.run(clone / "scripts/install", "claude", "codex")

    assert "tideover 9" in guard.run("version")
    assert [file.read_bytes() for file in hooks] == installed
    assert guard.sessions("held")
    guard.run("release", session["id"])
    assert job.wait() == 0
    promises.finishes_every_step_once(claude, 4)
    assert not guard.faults


def test_init_refuses_the_passing_environment_of_uvx(sandbox, claude, wheel):
    init = sandbox.start("uv", "tool", "run", "--from", wheel, "tideover", "init")

    assert init.wait() == 1
    assert "uv tool install" in init.stderr
    assert not (claude.config / "skills").exists()


def test_with_no_agent_the_install_plays_the_demo_and_completion_works(sandbox, guard, clone):
    assert "handoff" in sandbox.run(clone / "scripts/install")

    complete = 'eval "$(_TIDEOVER_COMPLETE=bash_source tideover)"; COMP_WORDS=(tideover init co) COMP_CWORD=2;'
    complete += ' _tideover_completion tideover; echo "${COMPREPLY[@]}"'
    sandbox.env["PATH"] += f":{guard.command[0].parent}"
    assert sandbox.run("bash", "-c", complete).split() == ["codex", "copilot"]
