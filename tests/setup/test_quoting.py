import json
import shutil
import subprocess
import sys

import pytest

from tideover.errors import UserError
from tideover.setup import quoting

ECHO = [sys.executable, "-c", "import json, sys; print(json.dumps(sys.argv[1:]))"]
WORDS = ["a b", "it's", "it\u2019s", "$HOME", "`id`", "$(id)", "a;b&c|d", "*", "Zoë 张"]
INTERPRETER = r"C:\Users\Sam Doe\tools\python.exe"


@pytest.mark.parametrize(("shell", "quote"), [("sh", quoting.sh), ("bash", quoting.sh), ("pwsh", quoting.powershell)])
def test_words_reach_the_program_as_text(shell, quote):
    if not shutil.which(shell):
        pytest.skip(f"{shell} is not installed")
    assert json.loads(subprocess.check_output([shell, "-c", quote([*ECHO, *WORDS])])) == WORDS


def test_case_28_windows_quoting():
    assert quoting.sh([INTERPRETER, "-I"]) == "'C:/Users/Sam Doe/tools/python.exe' -I"
    assert quoting.powershell([INTERPRETER, "-I"]) == f"& '{INTERPRETER}' '-I'"
    assert quoting.cmd([INTERPRETER, "-I"]).endswith(f" -Command ^& '{INTERPRETER}' '-I'")
    assert quoting.cmd([r"C:\Zoë\python.exe", "-I"]) == r"C:\Zoë\python.exe -I"


@pytest.mark.parametrize(("folder", "named"), [("100%PATH%", "'%'"), ("two  spaces", "'  '")])
def test_what_would_not_survive_cmd_is_refused(folder, named):
    with pytest.raises(UserError, match=named):
        quoting.cmd([rf"C:\{folder}\python.exe"])
