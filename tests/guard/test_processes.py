"""The hook as real processes."""

import json
import os
import subprocess
import sys
import time

import pytest

from tideover import hosts
from tideover.paths import Paths
from tideover.store import history
from tideover.store.database import transaction

HOOKS = 100
DEAR_IMPORTS = {"click", "dataclasses", "logging", "pathlib", "platformdirs", "rich", "subprocess", "tomllib"}


@pytest.fixture
def paths(tmp_path):
    return Paths(str(tmp_path / "state"), str(tmp_path / "config.toml"))


def start_hook(paths, channel):
    pipes = dict.fromkeys(("stdin", "stdout"), subprocess.PIPE)
    return subprocess.Popen(paths.hook_argv("claude", channel), env={**os.environ, "PATH": ""}, text=True, **pipes)


def test_a_hundred_at_once_lose_no_update_and_share_one_probe_and_one_warning(tmp_path, paths):
    limit = {"kind": "five_hour", "percentUsed": 81, "resetsAt": time.time() + 3600}
    with transaction(paths) as store:
        store.sql.execute("CREATE TABLE probe (at UNIQUE ON CONFLICT IGNORE)")
        store.sql.execute(
            "CREATE TRIGGER note AFTER INSERT ON budget"
            " BEGIN INSERT INTO probe SELECT json_extract(new.data, '$.probed_at') AS at"
            " WHERE at > 0 AND at NOT IN (SELECT * FROM probe); END"
        )
    report = {"session_id": "0", "project": str(tmp_path), "rateLimits": [limit]}
    start_hook(paths, "measure").communicate(json.dumps(report))
    with open(paths.config, "w") as file:
        file.write("[projection]\nenabled = false")  # so that nobody has to queue
    message = {"id": "m", "model": "opus", "content": [], "usage": {"input_tokens": 10}}
    record = {"type": "assistant", "timestamp": time.time() + 3600, "message": message}  # a date ahead counts as now
    transcript = tmp_path / "transcript.jsonl"

    hooks = [start_hook(paths, "PostToolBatch") for _ in range(HOOKS)]
    transcript.write_text(json.dumps(record) + "\n")
    for number, hook in enumerate(hooks):
        event = {"hook_event_name": "PostToolBatch", "transcript_path": str(transcript), "cwd": str(tmp_path)}
        hook.stdin.write(json.dumps({"session_id": str(number), **event}))
        hook.stdin.close()
    replies = [hook.stdout.read() for hook in hooks]

    assert [hook.wait() for hook in hooks] == [0] * HOOKS
    assert not os.path.exists(paths.fault_log)
    assert sum("5-hour limit at 81%" in reply for reply in replies) == 1
    with transaction(paths) as store:
        [account] = store.budgets()
        assert history.spend_by_session(store, account, 0) == {str(number): 10 for number in range(HOOKS)}
        assert store.sql.execute("SELECT count(*) FROM probe").fetchone() == (1,)


@pytest.mark.parametrize("host", hosts.TITLES)
def test_the_hook_imports_nothing_dear(host):
    listing = "import sys; print(*sys.modules)"

    def loaded(code):
        return set(subprocess.check_output([sys.executable, "-I", "-c", code], text=True).split())

    ours = loaded(f"import tideover.hook, tideover.hosts.{host}.wire; {listing}") - loaded(listing)

    assert "tideover.guard.gate" in ours
    assert not ours & DEAR_IMPORTS
