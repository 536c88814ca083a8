import getpass
import html
import os
import subprocess
from pathlib import Path, PureWindowsPath

from tideover.paths import Paths
from tideover.resume.services import Service, argv

NAME = "tideover watchdog"
# The repetition starts it again after a crash. A trigger for one user's logon needs no administrator.
TASK = """\
<?xml version="1.0" encoding="UTF-16"?>
<Task version="1.2" xmlns="http://schemas.microsoft.com/windows/2004/02/mit/task">
  <RegistrationInfo><Description>tideover watchdog, which revives coding agents</Description></RegistrationInfo>
  <Triggers>
    <LogonTrigger><UserId>{user}</UserId></LogonTrigger>
    <TimeTrigger>
      <Repetition><Interval>PT1M</Interval></Repetition>
      <StartBoundary>2000-01-01T00:00:00</StartBoundary>
    </TimeTrigger>
  </Triggers>
  <Principals>
    <Principal id="User">
      <UserId>{user}</UserId>
      <LogonType>InteractiveToken</LogonType>
      <RunLevel>LeastPrivilege</RunLevel>
    </Principal>
  </Principals>
  <Settings>
    <MultipleInstancesPolicy>IgnoreNew</MultipleInstancesPolicy>
    <DisallowStartIfOnBatteries>false</DisallowStartIfOnBatteries>
    <StopIfGoingOnBatteries>false</StopIfGoingOnBatteries>
    <ExecutionTimeLimit>PT0S</ExecutionTimeLimit>
  </Settings>
  <Actions Context="User">
    <Exec><Command>{program}</Command><Arguments>{arguments}</Arguments></Exec>
  </Actions>
</Task>
"""


def service(paths: Paths, python: str) -> Service:
    program, *arguments = argv(paths, str(PureWindowsPath(python).with_name("pythonw.exe")))  # it has no console
    user = "\\".join(filter(None, [os.environ.get("USERDOMAIN"), getpass.getuser()]))
    fields = {"user": user, "program": f'"{program}"', "arguments": subprocess.list2cmdline(arguments)}
    task = TASK.format_map({name: html.escape(text) for name, text in fields.items()})
    file = Path(paths.watchdog, "task.xml")
    start = [["schtasks", "/create", "/tn", NAME, "/xml", str(file), "/f"], ["schtasks", "/run", "/tn", NAME]]
    return Service("Task Scheduler", file, task.encode("utf-16"), start, [["schtasks", "/delete", "/tn", NAME, "/f"]])
