import plistlib
from pathlib import Path

from tideover.paths import Paths
from tideover.resume.services import Service, argv

LABEL = "tideover.watchdog"


def service(paths: Paths, python: str) -> Service:
    file = Path.home() / "Library" / "LaunchAgents" / f"{LABEL}.plist"
    agent = {
        "Label": LABEL,
        "ProgramArguments": argv(paths, python),
        "RunAtLoad": True,
        "KeepAlive": {"SuccessfulExit": False},
        "AbandonProcessGroup": True,  # a revived agent outlives a restart of the watchdog
    }
    domain = f"gui/{Path.home().stat().st_uid}"
    start, stop = ["launchctl", "bootstrap", domain, str(file)], ["launchctl", "bootout", f"{domain}/{LABEL}"]
    return Service("launchd", file, plistlib.dumps(agent), [start], [stop])
