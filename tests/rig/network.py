"""The rig's first rule: clients and mocks run where there is no network but loopback."""

import socket


def require_loopback_only():
    others = [name for _, name in socket.if_nameindex() if name != "lo"]
    if others:
        raise RuntimeError(
            f"A real client could reach the network through {', '.join(others)}. "
            "Run tests with `scripts/test tests/e2e`, and anything else with `scripts/offline COMMAND...`."
        )
