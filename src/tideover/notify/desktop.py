"""Desktop notifications, through each system's own command. The text travels as data and never as script."""

import html
import os
import subprocess
import sys
from typing import NamedTuple

from tideover import processes, programs

TIMEOUT = 10

APPLESCRIPT = "on run argv\ndisplay notification (item 2 of argv) with title (item 1 of argv)\nend run"
# A toast needs a registered application, and PowerShell's own is always there.
POWERSHELL = r"""
$ErrorActionPreference = 'Stop'
$manager = [Windows.UI.Notifications.ToastNotificationManager, Windows.UI.Notifications, ContentType = WindowsRuntime]
$toast = $manager::GetTemplateContent('ToastText02')
$lines = $toast.GetElementsByTagName('text')
$lines.Item(0).InnerText = $env:TOAST_TITLE
$lines.Item(1).InnerText = $env:TOAST_BODY
$application = '{1AC14E77-02E7-4E5D-B744-2EB1AE5198B7}\WindowsPowerShell\v1.0\powershell.exe'
$manager::CreateToastNotifier($application).Show([Windows.UI.Notifications.ToastNotification]::new($toast))
"""


class Command(NamedTuple):
    argv: list[str]
    env: dict[str, str]


def command(platform: str, title: str, body: str) -> Command:
    if platform == "darwin":
        return Command(["osascript", "-e", APPLESCRIPT, "--", title, body], {})
    if platform == "win32":
        argv = ["powershell", "-NoProfile", "-NonInteractive", "-Command", POWERSHELL]
        return Command(argv, {"TOAST_TITLE": title, "TOAST_BODY": body})
    # Daemons read the body as markup, and notify-send reads escapes in it.
    literal = html.escape(body, quote=False).replace("\\", "\\\\")
    return Command(["notify-send", "--app-name", "tideover", "--", title, literal], {})


def show(title: str, body: str) -> str:
    """Returns why it was not shown, or nothing if it was."""
    argv, env = command(sys.platform, title, body)
    try:
        done = subprocess.run(
            [programs.require(argv[0]), *argv[1:]],
            env=os.environ | env,
            capture_output=True,
            timeout=TIMEOUT,
            creationflags=processes.WINDOWLESS,
        )
    except OSError as error:
        return f"{argv[0]}: {error.strerror}"
    except subprocess.TimeoutExpired:
        return f"{argv[0]} gave no answer in {TIMEOUT} s"
    complaint = " ".join(done.stderr.decode(errors="replace").split())
    return f"{argv[0]}: {complaint or 'failed'}" if done.returncode else ""
