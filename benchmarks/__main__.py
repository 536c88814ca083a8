"""Every benchmark, one after another: scripts/offline .venv/bin/python -m benchmarks"""

import subprocess
import sys

failed = False
for name in ("hooks", "commands", "handoff", "watchdog", "admission", "clients"):
    print(f"\n== {name}", flush=True)
    failed |= subprocess.call([sys.executable, "-m", f"benchmarks.{name}"]) != 0
sys.exit(failed)
