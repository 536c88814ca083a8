"""`history` as a person reads it."""

import os
from typing import Any

from rich.console import Console
from rich.text import Text

from tideover import wording
from tideover.cli._titles import account_title
from tideover.quota.readings import HOUR

Json = dict[str, Any]

BLOCKS = " ▁▂▃▄▅▆▇█"
ROWS = 5
MARGIN = 6
MARKS = {"pause": "P", "stop": "S"}
LEGEND = "P paused, S stopped"
MOST_PROJECTS = 8


def show(accounts: list[Json], now: float) -> None:
    console = Console(highlight=False, markup=False)
    if not accounts:
        console.print("No usage has been recorded yet.")
    for account in accounts:
        if account is not accounts[0]:
            console.print()
        windows = [window for window in account["windows"] if window["samples"]]
        start = min([now - HOUR, *(window["samples"][0][0] for window in windows)])
        for window in windows:
            console.print(account_title(account, accounts).append(f": {window['title']} window", "bold"))
            events = [event for event in account["events"] if event["window"] == window["name"]]
            console.print(_plot(window, events, start, now, max(1, min(console.width, 120) - MARGIN)))
        if account["projects"]:
            console.print("Spend by project", style="bold")
        for project in account["projects"][:MOST_PROJECTS]:
            bar = "█" * round(project["share"] * 30)
            console.print(f"  {os.path.basename(project['project']):<24.24} {project['share']:4.0%} {bar}")


def _plot(window: Json, events: list[Json], start: float, now: float, width: int) -> Text:
    def column(at: float) -> int:
        return max(0, min(width - 1, int((at - start) / (now - start) * width)))

    # A level lasts until the next sample, or at most until its window must have reset.
    peaks = [0.0] * width
    samples = window["samples"]
    for (at, used), (next_at, _) in zip(samples, [*samples[1:], (now + 1, 0)], strict=True):
        for index in range(column(at), column(min(next_at, at + (window["length"] or HOUR))) + 1):
            peaks[index] = max(peaks[index], used)

    plot = Text()
    for row in reversed(range(ROWS)):
        eighths = (max(0, min(8, round((peak / 100 * ROWS - row) * 8))) for peak in peaks)
        plot.append(f"{100 * (row + 1) // ROWS:4}% ", "dim").append("".join(BLOCKS[e] for e in eighths) + "\n", "cyan")
    marks = {column(event["at"]): MARKS[event["kind"]] for event in events if event["kind"] in MARKS}
    plot.append(" " * MARGIN + "".join(marks.get(index, "─") for index in range(width)) + "\n")
    began = wording.clock(start, now)
    room = width - len(began) - len("now")
    legend = LEGEND if marks and len(LEGEND) + 2 <= room else ""
    return plot.append(" " * MARGIN + f"{began}{legend.center(room)}now\n", "dim")
