"""What hosts run: `python -I -m tideover.hook HOST CHANNEL STATE_DIR CONFIG_FILE`, with JSON on stdin.

Whatever goes wrong here is logged, and the agent runs on.
"""

import gc

if __name__ == "__main__":
    gc.disable()  # imports leave no garbage, and looking for it costs a twentieth of a hook

import json
import os
import sys
import time

from tideover import faults, hosts
from tideover.guard import dispatch
from tideover.guard.visit import configured_call
from tideover.hosts.wire import Env, Output, Reply
from tideover.paths import Paths, spelled_once


def answer(paths: Paths, host: str, channel: str, payload: bytes, env: Env) -> Output:
    wire = hosts.wire_of(host)
    text = payload.decode(errors="replace").removeprefix("\ufeff")  # the utf-8-sig codec would be one more import
    event = wire.parse(channel, json.loads(text), env, time.time())
    if event is None:
        return Output()
    event = event._replace(project=spelled_once(event.project))
    if os.path.exists(paths.off_switch):
        return wire.render(channel, event, Reply(notice="tideover is off" if event.kind == "command" else ""))
    return wire.render(channel, event, dispatch.handle(configured_call(paths, host, event, env)))


def main() -> None:
    host, channel, state, config_file = sys.argv[1:]
    paths = Paths(state, config_file).overridden(os.environ)
    os.umask(0o077)
    gc.freeze()
    gc.enable()
    try:
        abridge, stdin = getattr(hosts.wire_of(host), "abridge", None), sys.stdin.buffer
        output = answer(paths, host, channel, abridge(channel, stdin) if abridge else stdin.read(), os.environ)
    except Exception:
        faults.log(paths, f"{host} {channel}")
        return
    sys.stdout.buffer.write(output.stdout.encode(errors="replace"))
    sys.stderr.buffer.write(output.stderr.encode(errors="replace"))
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(output.status)  # nothing is open, and taking the interpreter apart costs an eighth of a hook


if __name__ == "__main__":
    main()
