import json
import os
import subprocess
import sys
import threading

import pytest

from tests.platforms.system import WINDOWS, npm_install, windows_only
from tideover import programs
from tideover.errors import UserError
from tideover.guard import signals
from tideover.handoff import storage
from tideover.paths import Paths, spelled_once
from tideover.setup import files, quoting

ECHO = "import json, sys; print(json.dumps(sys.argv[1:]))"
PROMPT = 'Say "hi" & echo %PATH% | more\nto Zoë 张 ^ > out\\'


def test_the_current_folder_cannot_supply_a_program(tmp_path, monkeypatch):
    program = tmp_path / f"claude{programs.ENDINGS[-1]}"
    program.touch(mode=0o755)
    monkeypatch.chdir(tmp_path)

    assert programs.find("claude", os.pathsep.join(["", "."])) is None
    assert programs.find("claude", str(tmp_path)) == str(program)


def test_a_prompt_reaches_a_client_from_npm_as_text(tmp_path):
    npm_install(folder := tmp_path / "Zoë 张", "client", ECHO)

    argv = programs.command(programs.find("client", str(folder)), ["--", PROMPT])

    assert json.loads(subprocess.check_output(argv)) == ["--", PROMPT]


@pytest.mark.parametrize("prompt", ['"', "%PATH%", "a&b", "a\nb"])
def test_any_other_batch_file_is_given_only_harmless_text(tmp_path, prompt):
    (batch := tmp_path / "client.cmd").write_text("@other.exe %*")

    assert programs.command(str(batch), ["Go on."]) == [str(batch), "Go on."]
    with pytest.raises(UserError, match="batch file"):
        programs.command(str(batch), [prompt])


@windows_only
def test_a_prompt_that_no_command_line_could_hold_is_refused():
    with pytest.raises(UserError, match="too long"):
        programs.command(sys.executable, ['"' * 17_000])


@windows_only
@pytest.mark.parametrize("spelling", ["C:\\Work\\app", "c:\\Work\\app\\", "C:/Work/app", "/c:/Work/app"])
def test_a_project_has_one_name(spelling):
    assert spelled_once(spelling) == "C:\\Work\\app"


@pytest.mark.parametrize("kind", ["settings", "handoff", "banner"])
def test_a_file_that_someone_is_reading_is_still_changed(tmp_path, kind):
    paths = Paths(str(tmp_path), "")
    signals.show_banner(paths, "a", "old", 0)
    file = tmp_path / "run" / "a.banner"
    threading.Timer(0.3, file.open().close).start()

    if kind == "banner":
        signals.clear_banner(paths, "a")
        assert not file.exists()
    else:
        (files.write if kind == "settings" else storage._replace)(file, "new")
        assert file.read_text() == "new"


def test_a_successors_output_goes_after_what_is_there(tmp_path):
    paths = Paths(str(tmp_path), "")
    code = (
        "import subprocess, sys; from tideover.paths import Paths; from tideover.resume import journal;"
        "journal.capture_output(Paths(sys.argv[1], ''), 'a');"
        "subprocess.call(f'echo {sys.argv[2]}', shell=True, stdout=1)"
    )
    for word in ("first", "second"):
        subprocess.run([sys.executable, "-c", code, paths.state, word], check=True)

    with open(paths.revived_output("a")) as output:
        assert output.read().split() == ["first", "second"]


def test_commands_print_utf8_into_a_pipe(tmp_path):
    env = os.environ | {"TIDEOVER_CONFIG": str(tmp_path / "Zoë 张.toml")} | ({} if WINDOWS else {"LC_ALL": "C"})
    (tmp_path / "Zoë 张.toml").write_text("no_such_key = 1")

    done = subprocess.run([sys.executable, "-m", "tideover", "config"], env=env, capture_output=True)

    assert "Zoë 张.toml" in (done.stdout + done.stderr).decode()


@windows_only
def test_cmd_hands_powershell_every_word_unchanged(tmp_path):
    """With the line passed as one argument, which is how clients break quoted paths."""
    words = [r"C:\Sam Doe (2)\python.exe", "a&b|c<d>e^f", "Zoë 张"]
    (script := tmp_path / "echo.py").write_text(ECHO)
    spy = f"{os.path.basename(sys.executable)} {script.name}"
    line = quoting.cmd(words).replace(" ".join(quoting.POWERSHELL), spy)
    env = os.environ | {"PATH": os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]])}

    received = json.loads(subprocess.check_output(["cmd", "/C", line], cwd=tmp_path, env=env))

    assert " ".join(received) == quoting.powershell(words)
