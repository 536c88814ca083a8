"""Places where a notification can arrive, all of them the sandbox's own."""

import email
import email.policy
import json
import socketserver
import threading
from http.server import BaseHTTPRequestHandler


class Desktop:
    """dunst, on a display and a D-Bus that nothing else knows of."""

    def __init__(self, sandbox):
        self._sandbox = sandbox
        display = sandbox.start("Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-nolisten", "unix")
        bus = sandbox.start(
            "dbus-daemon", "--session", f"--address=unix:path={sandbox.new_path('bus')}", "--print-address"
        )
        sandbox.env["DISPLAY"] = f":{self._first_line(display)}"
        sandbox.env["DBUS_SESSION_BUS_ADDRESS"] = self._first_line(bus)
        sandbox.start("dunst")
        # Not dunstctl, whose question would have the bus start a daemon of its own.
        names = ("dbus-send", "--print-reply", "--dest=org.freedesktop.DBus", "/", "org.freedesktop.DBus.ListNames")
        sandbox.wait_for(lambda: "org.freedesktop.Notifications" in sandbox.run(*names), "dunst to start")

    def shown(self):
        """The title and the body of each, oldest first."""
        self._sandbox.run("dunstctl", "close-all")
        rows = sorted(
            json.loads(self._sandbox.run("dunstctl", "history"))["data"][0], key=lambda row: row["id"]["data"]
        )
        return [(row["summary"]["data"], row["body"]["data"]) for row in rows]

    def _first_line(self, job):
        return self._sandbox.wait_for(lambda: job.stdout.endswith("\n") and job.stdout.strip(), job.command)


class Inbox(socketserver.ThreadingTCPServer):
    daemon_threads = True

    def __init__(self, handler):
        super().__init__(("127.0.0.1", 0), handler)
        self.address = f"127.0.0.1:{self.server_address[1]}"
        self.received = []  # the title and the body of each
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class Webhook(BaseHTTPRequestHandler):
    def do_POST(self):
        message = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.received.append((message["title"], message["message"]))
        self.send_response(200)
        self.end_headers()


class Smtp(socketserver.StreamRequestHandler):
    def handle(self):
        self.wfile.write(b"220 ready\r\n")
        for line in self.rfile:
            if line.upper().startswith(b"DATA"):
                self.wfile.write(b"354 go on\r\n")
                data = b"".join(iter(self.rfile.readline, b".\r\n"))
                message = email.message_from_bytes(data, policy=email.policy.default)
                self.server.received.append((message["Subject"], message.get_body().get_content().strip()))
            self.wfile.write(b"250 ok\r\n")
