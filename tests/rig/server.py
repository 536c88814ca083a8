"""A loopback HTTP server in a thread. It is also an HTTPS proxy that forwards nothing: every tunnel ends here."""

import json
import ssl
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple


class Response(NamedTuple):
    status: int
    body: dict | str  # JSON, or a stream of server-sent events
    headers: dict | None = None


class Server(ThreadingHTTPServer):
    request_queue_size = 128  # a wide fan-out connects all at once

    def __init__(self, sandbox, hostname, respond):
        """Answer for `hostname` with `respond(path, headers, body)`."""
        super().__init__(("127.0.0.1", 0), _Handler)
        self.respond = respond
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.certificate, key = _self_signed_certificate(sandbox, hostname)
        self.tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self.tls.load_cert_chain(self.certificate, key)
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()

    def close(self):
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        if not isinstance(sys.exception(), OSError):  # clients drop connections whenever they exit
            super().handle_error(request, client_address)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_CONNECT(self):
        self.send_response(200)
        self.end_headers()
        self.request = self.server.tls.wrap_socket(self.connection, server_side=True)
        self.setup()
        self.close_connection = False

    def do_POST(self):
        received = self.rfile.read(int(self.headers.get("content-length", 0)))
        status, body, headers = self.server.respond(self.path.partition("?")[0], self.headers, received)
        is_stream = isinstance(body, str)
        data = (body if is_stream else json.dumps(body)).encode()
        self.send_response(status)
        self.send_header("content-type", "text/event-stream" if is_stream else "application/json")
        self.send_header("content-length", str(len(data)))
        for name, value in (headers or {}).items():
            self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(data)

    do_GET = do_PUT = do_HEAD = do_POST

    def log_message(self, *_):
        pass


def _self_signed_certificate(sandbox, hostname):
    certificate, key = sandbox.new_path("certificate"), sandbox.new_path("key")
    sandbox.run(
        *("openssl", "req", "-x509", "-nodes", "-days", "2"),
        *("-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:prime256v1"),
        *("-subj", "/CN=mock", "-addext", f"subjectAltName=DNS:{hostname}"),
        *("-addext", "basicConstraints=critical,CA:FALSE"),  # rustls refuses a server that is its own authority
        *("-keyout", key, "-out", certificate),
    )
    return certificate, key
