"""tideover as a user meets it: its commands, run in the sandbox."""

import json
import sys
import sysconfig
from pathlib import Path

import tideover
from tests.rig.sandbox import PATIENCE


class Guard:
    def __init__(self, sandbox):
        self._sandbox = sandbox
        self.command = [Path(sys.executable).with_name("tideover")]
        self.state = sandbox.home / ".local/state/tideover"
        self.configure(notify_desktop="false")
        sandbox.evidence["faults.log"] = lambda: self.faults
        sandbox.evidence["revived runs"] = lambda: "".join(map(Path.read_text, self.state.glob("watchdog/*.out")))

    def configure(self, **settings):
        """Takes effect in what is started from now on."""
        self._sandbox.env |= {f"TIDEOVER_{name.upper()}": str(value) for name, value in settings.items()}

    def run(self, *arguments):
        return self._sandbox.run(*self.command, *arguments)

    def start(self, *arguments):
        return self._sandbox.start(*self.command, *arguments)

    def start_watchdog(self, mode="auto", cancel_window=0):
        """As its service would, but registering none."""
        self.configure(watchdog_mode=mode, watchdog_cancel_window_seconds=cancel_window)
        return self.start("watchdog", "run")

    @property
    def watchdog_log(self):
        log = self.state / "watchdog/watchdog.log"
        return log.read_text() if log.exists() else ""

    def wait_for_watchdog(self, text):
        __tracebackhide__ = True
        self._sandbox.wait_for(lambda: text in self.watchdog_log, f"{text!r} in the watchdog's log")

    def use_private_copy(self):
        """Run from an installation of the sandbox's own, and return its package for the test to damage."""
        venv = self._sandbox.new_path("venv")
        self._sandbox.run(sys.executable, "-m", "venv", "--without-pip", venv)
        site_packages = next(venv.glob("lib/*/site-packages"))
        self._sandbox.run("cp", "-R", Path(tideover.__file__).parent, site_packages)
        # Lends our dependencies but not tideover, which is there as a .pth file, and those do not nest.
        (site_packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
        self.command = [venv / "bin/python", *self.command]
        return site_packages / "tideover"

    @property
    def faults(self):
        log = self.state / "faults.log"
        return log.read_text() if log.exists() else ""

    def sessions(self, state):
        status = json.loads(self.run("status", "--json"))
        return [session for session in status["sessions"] if session["state"] == state]

    def wait_for(self, state, timeout=PATIENCE):
        """Return the first session to be in this state."""
        __tracebackhide__ = True
        return self._sandbox.wait_for(lambda: self.sessions(state), f"a session to be {state}", timeout, interval=1)[0]

    def wait_for_handoff(self):
        """Return the newest handoff's path. They are written in the background."""
        __tracebackhide__ = True
        self._sandbox.wait_for(lambda: any(self.state.glob("handoffs/**/*.md")), "a handoff to be saved")
        return Path(self.run("handoff", "--path").strip())
