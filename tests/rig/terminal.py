"""A program in a tmux terminal, for a test to type into and read."""

import re
import time

from tests.rig.sandbox import PATIENCE

# Clients take an Enter that comes hard after text for part of a paste.
PASTE_GAP = 0.5


class Terminal:
    def __init__(self, sandbox, *argv):
        self._sandbox = sandbox
        # A server each, so that the program gets the sandbox's environment as it is now.
        self._socket = sandbox.new_path("tmux")
        keep_last_screen = ("set-option", "-g", "remain-on-exit", "on", ";")
        self._tmux(*keep_last_screen, "new-session", "-d", "-x", "200", "-y", "60", "env", *argv)
        sandbox.evidence[f"screen of {self._socket.name}"] = lambda: self.screen

    @property
    def screen(self):
        return re.sub(r"\n{3,}", "\n\n", self._tmux("capture-pane", "-p", "-S", "-200"))

    @property
    def coloured_screen(self):
        return self._tmux("capture-pane", "-p", "-e")

    def resize(self, width, height):
        self._tmux("resize-window", "-x", str(width), "-y", str(height))

    def shows(self, text):
        """Whether the text is on the screen, wherever its lines were broken."""
        return text in " ".join(self.screen.split())

    def wait_for(self, text, timeout=PATIENCE):
        __tracebackhide__ = True
        self._sandbox.wait_for(lambda: self.shows(text), f"{text!r} on the screen", timeout, interval=0.25)

    def close(self):
        """As closing its window does: the program is hung up on."""
        del self._sandbox.evidence[f"screen of {self._socket.name}"]
        self._tmux("kill-server")

    def press(self, key):
        self._tmux("send-keys", key)

    def submit(self, line):
        self._tmux("send-keys", "-l", line)
        self.wait_for(line)
        time.sleep(PASTE_GAP)
        self.press("Enter")

    def _tmux(self, *arguments):
        return self._sandbox.run("tmux", "-u", "-f", "/dev/null", "-S", self._socket, *arguments)
