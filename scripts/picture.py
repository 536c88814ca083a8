"""Takes the README's picture of a real pause: scripts/offline .venv/bin/python -m scripts.picture"""

import io
import re
import tempfile
from pathlib import Path

from rich.console import Console
from rich.text import Text

from tests.rig.claude.client import Claude
from tests.rig.claude.script import Script
from tests.rig.guard import Guard
from tests.rig.sandbox import Sandbox

WIDTH, HEIGHT = 122, 24

with tempfile.TemporaryDirectory() as root, Sandbox(Path(root)) as sandbox, Claude(sandbox) as claude:
    guard = Guard(sandbox)
    guard.run("init", "claude")
    claude.quota.five_hour.set(used=84, resets_in=47 * 60)
    terminal = claude.tui()
    terminal.resize(WIDTH, HEIGHT)
    terminal.submit(str(Script(steps=10, via="background", fanout=4)))
    terminal.wait_for("4 agents paused")
    screen = terminal.coloured_screen

console = Console(record=True, width=WIDTH, file=io.StringIO())
console.print(Text.from_ansi(screen.strip("\n")), no_wrap=True)
picture = re.sub(r"(?s)@font-face \{.*?\}", "", console.export_svg(title="claude", unique_id="pause"))
Path(__file__).parents[1].joinpath("docs/pause.svg").write_text(picture, encoding="utf-8")
