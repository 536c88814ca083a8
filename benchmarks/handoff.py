"""Times the handoff of a large transcript beside Node doing no more than parse its lines.

uv run python -m benchmarks.handoff [--megabytes 100 1000] [--hosts claude codex] [--transcript FILE]
"""

import argparse
import itertools
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from benchmarks.timing import TIDEOVER
from tests.handoff import story, writers
from tests.handoff.rollout import Rollout
from tests.handoff.transcript import Transcript

WRITERS = {"claude": Transcript, "codex": Rollout, **writers.WRITERS}
HANDOFF = (TIDEOVER, "handoff", "--transcript")
PARSE_LINES = """
const input = require("fs").createReadStream(process.argv[1]);
require("readline").createInterface({ input }).on("line", (line) => JSON.parse(line));
"""
# A child's peak memory starts at its parent's, so each is started from a bare interpreter.
METER = """
import os, sys, time
start = time.perf_counter()
pid = os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ)
_, status, usage = os.wait4(pid, 0)
print(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss, file=sys.stderr)
sys.exit(status != 0)
"""
ROUNDS_TO_A_PROMPT = 20  # a hundred calls
RSS_PER_MEGABYTE = 1e6 if sys.platform == "darwin" else 1e6 / 1024


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float


def measure(command: tuple[str, ...], transcript: Path) -> Cost:
    done = subprocess.run(
        [sys.executable, "-S", "-c", METER, *command, transcript],
        cwd=transcript.parent,
        env={"PATH": os.environ["PATH"], "HOME": str(transcript.parent)},
        capture_output=True,
        check=True,
    )
    seconds, cpu_seconds, memory = map(float, done.stderr.split())
    return Cost(seconds, cpu_seconds, memory / RSS_PER_MEGABYTE)


def write_story(path: Path, size: int, host: str, routine_name: str) -> None:
    session, plot = WRITERS[host](path), writers if host in writers.WRITERS else story
    numbers = itertools.count(1)

    def work() -> None:
        plot.working(session, number := next(numbers))
        if number % ROUNDS_TO_A_PROMPT == 0:
            session.run(f"git commit -am 'Part {number}'", f"[feat/money-cents {number:07x}] Part {number}")
            session.user(f"Now take the helpers from {number} on.")

    def routine() -> None:
        end = session.size + size // 4
        while session.size < end:
            work() if routine_name == "working" else plot.reading(session)

    plot.tell(session, routine)


def write_repeated(path: Path, size: int, sample: Path) -> None:
    content = sample.read_bytes()
    with path.open("wb") as file:
        while file.tell() < size:
            file.write(content)


def compare(label: str, path: Path, rounds: int) -> None:
    pairs = [(measure(HANDOFF, path), measure(("node", "-e", PARSE_LINES), path)) for _ in range(rounds)]
    ours, node = (Cost(*map(statistics.median, zip(*costs, strict=True))) for costs in zip(*pairs, strict=True))
    print(
        f"{label:<20}{path.stat().st_size / 1e6:>6.0f} MB   {ours.seconds:5.2f} s against Node's {node.seconds:5.2f} s"
        f"   time {ours.seconds / node.seconds:.2f}x   CPU {ours.cpu_seconds / node.cpu_seconds:.2f}x"
        f"   memory {ours.megabytes:.0f} MB"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=int, nargs="+", default=[100, 1000])
    parser.add_argument("--hosts", nargs="+", choices=WRITERS, default=list(WRITERS))
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--transcript", type=Path, help="also measure this transcript, repeated to each size")
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "session.jsonl")
        for megabytes in options.megabytes:
            for host, step in itertools.product(options.hosts, ("reading", "working")):
                write_story(path, megabytes * 10**6, host, step)
                compare(f"{host} {step}", path, options.rounds)
            if options.transcript:
                write_repeated(path, megabytes * 10**6, options.transcript)
                compare("yours", path, options.rounds)


if __name__ == "__main__":
    main()
