"""A scratch home with a project in it, and an environment that inherits nothing."""

import itertools
import os
import shlex
import subprocess
import time

from tests.rig.network import require_loopback_only
from tests.rig.processes import Processes

# Generous, because only a failing test waits this long and the machine may be busy.
PATIENCE = float(os.environ.get("RIG_PATIENCE", 120))


class Sandbox:
    def __init__(self, root):
        require_loopback_only()
        self.root = root.resolve()
        self.home = self.root / "home"
        self.project = self.home / "project"
        self.bin = self.root / "bin"
        self.tmp = self.root / "tmp"
        for folder in (self.project, self.bin, self.tmp):
            folder.mkdir(parents=True)
        self.env = {
            "HOME": str(self.home),
            "PATH": f"{self.bin}:/usr/bin:/bin",
            "TMPDIR": str(self.tmp),
            "SHELL": "/bin/bash",
            "LANG": "C.UTF-8",
            "TERM": "xterm-256color",
        }
        self.processes = Processes()
        self.evidence = {}  # title -> function that returns text for the report of a failure
        self._serial = itertools.count(1)
        self.run("git", "init", "--quiet")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.processes.end_all()

    def new_path(self, kind):
        return self.root / f"{kind}-{next(self._serial)}"

    def start(self, *argv):
        """Start a command in the project, and leave it running."""
        job = Job(self, argv)
        self.evidence[f"{job.command} (pid {job.process.pid})"] = lambda: job.stdout + job.stderr
        return job

    def run(self, *argv):
        """Run a command that must succeed, and return what it printed."""
        job = Job(self, argv)
        assert job.wait() == 0, f"{job.command} failed:\n{job.stdout}{job.stderr}"
        return job.stdout

    def wait_for(self, condition, what, timeout=PATIENCE, interval=0.05):
        """Return the condition's first true value."""
        __tracebackhide__ = True
        deadline = time.monotonic() + timeout
        while True:
            self.processes.reap()
            if result := condition():
                return result
            if time.monotonic() > deadline:
                raise TimeoutError(f"waited {timeout} s for {what}")
            time.sleep(interval)

    def report(self):
        return {title: text for title, read in self.evidence.items() if (text := read())}


class Job:
    """A command with no terminal. It writes to files, as a pipe would stay open in its detached children."""

    def __init__(self, sandbox, argv):
        self.command = shlex.join(map(str, argv))
        self._sandbox = sandbox
        self._stdout, self._stderr = sandbox.new_path("stdout"), sandbox.new_path("stderr")
        with self._stdout.open("w") as stdout, self._stderr.open("w") as stderr:
            self.process = sandbox.processes.start(
                argv, cwd=sandbox.project, env=sandbox.env, stdin=subprocess.DEVNULL, stdout=stdout, stderr=stderr
            )

    @property
    def stdout(self):
        return self._stdout.read_text(errors="replace")

    @property
    def stderr(self):
        return self._stderr.read_text(errors="replace")

    def wait(self, timeout=PATIENCE):
        """Return the exit status."""
        self._sandbox.wait_for(lambda: self.process.poll() is not None, f"{self.command} to exit", timeout, 0.01)
        return self.process.returncode
