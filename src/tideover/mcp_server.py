"""The MCP server that `init --mcp` registers: `python -m tideover.mcp_server HOST CALLER STATE_DIR CONFIG_FILE`.

CALLER is the member of a call's `_meta` by which the host's hooks will know who made it.
"""

import os
import sys
import time

from mcp.server.mcpserver import Context, MCPServer
from mcp.types import ToolAnnotations

from tideover import config, wording
from tideover.guard import outlook, parking, standing
from tideover.paths import Paths
from tideover.quota.admission import FRESH_WINDOW
from tideover.quota.readings import HOUR
from tideover.store.database import transaction

NO_SIGNAL = "There is no usage signal on this host. Carry on."
HARMLESS = ToolAnnotations(read_only_hint=True, open_world_hint=False)


def budget(paths: Paths, host: str) -> str:
    account, now = standing.look(paths, host, os.environ), time.time()
    settings = config.load(paths.config, os.getcwd(), os.environ).settings
    with transaction(paths) as store:
        lines = [
            f"{outlook.describe(store, account.account.id, reading, settings, now)}."
            f" {max(0, outlook.pause_line(settings, reading) - reading.used):.0f}% is left before the pause line."
            for reading in account.readings(now)
        ]
    return "\n".join(lines) or NO_SIGNAL


def park(paths: Paths, host: str, caller: str) -> str:
    account, now = standing.look(paths, host, os.environ), time.time()
    settings = config.load(paths.config, os.getcwd(), os.environ).settings
    readings = [reading for reading in account.readings(now) if not reading.model]
    if not readings:
        return NO_SIGNAL
    reading = readings[0]  # the shortest window
    limit, reset = wording.limit(reading), wording.when(reading.resets_at, now)
    if reading.used < FRESH_WINDOW:
        return f"Not waiting: the {limit} is all but unused. Carry on."
    if not caller or not settings.resume_enabled or os.path.exists(paths.off_switch):
        return "Not waiting: the user's guard cannot hold you here. Carry on."
    if reading.resets_at - now > settings.resume_max_wait_hours * HOUR:
        return f"Not waiting: the {limit} resets at {reset}, which is longer than the user allows. Carry on."
    parking.ask(paths, account.account.id, caller, reading)
    return (
        f"Your next request was held until the {limit} reset, due at {wording.clock(reading.resets_at, now)},"
        " unless the user's guard let you go sooner. check_budget tells which. Carry on."
    )


def main() -> None:
    host, caller_key, state, config_file = sys.argv[1:]
    paths = Paths(state, config_file).overridden(os.environ)
    server = MCPServer("tideover", log_level="WARNING")

    @server.tool(annotations=HARMLESS, structured_output=False)
    def check_budget() -> str:
        """How much of the user's usage limits is left, when they reset, and how long that will last."""
        return budget(paths, host)

    @server.tool(annotations=HARMLESS, structured_output=False)
    def wait_until_budget_refresh(context: Context) -> str:
        """Wait for the usage limit to reset, at no cost, and then go on in the same turn.

        Call it alone, before a big step that should not be paused halfway. It returns at once, and the wait
        comes before you see its result. Ordinary work needs none of this: it is paused and resumed for you.
        """
        return park(paths, host, str((context.request_context.meta or {}).get(caller_key) or ""))

    server.run()


if __name__ == "__main__":
    main()
