"""The checks of `doctor` that concern tideover itself, whatever the agent."""

import os
import re
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path

from tideover import config, wording
from tideover.paths import Paths
from tideover.setup.findings import Finding, fault, ok, warning

RECENT = 24 * 3600

_LOG_ENTRY = re.compile(r"^## (\d+) (.*)$", re.MULTILINE)


def examine(paths: Paths, cwd: str, env: Mapping[str, str], now: float) -> Iterator[Finding]:
    if os.path.exists(paths.off_switch):
        yield fault("The guard is switched off.", "Run `tideover on`.")
    yield _state_folder(paths)
    problems = config.load(paths.config, cwd, env).problems
    yield from (fault(problem, "Mend or remove it. `tideover config` shows what applies.") for problem in problems)
    if not problems:
        yield ok("The settings are valid.")
    if recent := [(at, summary) for at, summary in logged_faults(paths) if now - at < RECENT]:
        at, summary = recent[-1]
        yield warning(
            f"{wording.count(len(recent), 'fault')} in the last day, the latest at {wording.clock(at, now)}: {summary}",
            f"The details are in {paths.fault_log}. If it goes on, report it as a bug.",
        )


def logged_faults(paths: Paths) -> list[tuple[int, str]]:
    """The time and the summary of each, oldest first."""
    log = Path(paths.fault_log)
    text = log.read_text(encoding="utf-8", errors="replace") if log.is_file() else ""
    return [(int(at), summary) for at, summary in _LOG_ENTRY.findall(text)]


def _state_folder(paths: Paths) -> Finding:
    try:
        paths.create()
        with tempfile.TemporaryFile(dir=paths.state, buffering=0) as trial:
            trial.write(b"a full disk still has room for an empty file")
    except OSError as error:
        return fault(
            f"The state folder {paths.state} cannot be written: {error.strerror}.",
            "Mend that, or set TIDEOVER_STATE_DIR and run `tideover init`.",
        )
    return ok(f"State is kept in {paths.state}.")
