import os
from pathlib import Path

from tideover.paths import Paths
from tideover.resume.services import Service, argv

NAME = "tideover-watchdog.service"
# The colon keeps a $ in a path as it is. KillMode lets a revived agent outlive a restart of the watchdog.
UNIT = """\
[Unit]
Description=tideover watchdog, which revives coding agents

[Service]
ExecStart=:{command}
Restart=on-failure
RestartSec=5
KillMode=process

[Install]
WantedBy=default.target
"""


def service(paths: Paths, python: str) -> Service:
    folder = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config", "systemd", "user")
    unit = UNIT.format(command=" ".join(map(_quoted, argv(paths, python))))
    systemctl = ["systemctl", "--user"]
    start = [[*systemctl, "daemon-reload"], [*systemctl, "enable", "--now", NAME]]
    return Service("systemd", folder / NAME, unit.encode(), start, [[*systemctl, "disable", "--now", NAME]])


def _quoted(word: str) -> str:
    return '"' + word.translate(str.maketrans({"\\": "\\\\", '"': '\\"', "\n": "\\n", "%": "%%"})) + '"'
