"""`status` as a person reads it."""

import os

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from tideover import wording
from tideover.cli._overview import Json
from tideover.cli._titles import account_title

BAR = 20
MOST_SESSIONS = 15
MOST_PROJECTS = 4
STATE_STYLES = {"working": "green", "held": "yellow", "stopped": "red", "idle": "", "dead": "dim"}


def view(overview: Json, now: float) -> Group:
    parts: list[RenderableType] = []
    if not overview["enabled"]:
        parts += [Text("The guard is off. `tideover on` switches it on.", "red"), ""]
    for account in overview["accounts"]:
        parts += [account_title(account, overview["accounts"]), _windows(account, now), ""]
    if not overview["accounts"]:
        parts += ["No usage reading yet. One arrives when a guarded agent next runs.", ""]
    live = [session for session in overview["sessions"] if session["state"] != "dead" or session["unfinished"]]
    live.sort(key=lambda session: session["state"] not in ("held", "working"))
    parts.append(_sessions(live[:MOST_SESSIONS], now) if live else "No session is open.")
    if len(live) > MOST_SESSIONS:
        parts.append(f"and {len(live) - MOST_SESSIONS} more, which `tideover status --json` lists")
    return Group(*parts)


def _windows(account: Json, now: float) -> RenderableType:
    if not account["windows"]:
        return "  Every window has reset since the last reading."
    grid = Table.grid(padding=(0, 0, 0, 2), pad_edge=True)
    grid.add_column(no_wrap=True)
    for window in account["windows"]:
        used, filled = window["used"], min(BAR, int(window["used"] * BAR / 100))
        style = "red" if used >= window["pause"] - 2 else "yellow" if used >= (window["warn"] or 100) else "green"
        bar = Text.assemble(("█" * filled, style), ("░" * (BAR - filled), "dim"), f" {used:3.0f}%")
        grid.add_row(window["title"], bar + f"  resets {wording.when(window['resets_at'], now)}")
        if window["forecast"]:
            grid.add_row("", f"{window['points_per_hour']:g}% an hour: {window['forecast']}")
        projects = [project for project in account["projects"] if project["window"] == window["name"]]
        for project in projects[:MOST_PROJECTS] if len(projects) > 1 else ():
            grid.add_row("", Text(f"{project['points_per_hour']:g}% an hour in {os.path.basename(project['project'])}"))
        grid.add_row("", Text(f"read {wording.duration(now - window['read_at'])} ago ({window['source']})", "dim"))
    return grid


def _sessions(sessions: list[Json], now: float) -> Table:
    table = Table(box=None, pad_edge=False)
    table.add_column("Session", no_wrap=True)
    table.add_column("Agent", no_wrap=True)
    table.add_column("Project", no_wrap=True, max_width=18)
    table.add_column("Share", justify="right", no_wrap=True)
    table.add_column("State")
    for session in sessions:
        state = Text.assemble((session["state"], STATE_STYLES[session["state"]]), _detail(session, now))
        project = Text(os.path.basename(session["project"]))
        table.add_row(Text(wording.short_id(session["id"])), session["host"], project, f"{session['share']:.0%}", state)
    return table


def _detail(session: Json, now: float) -> str:
    if session["released"]:
        return ", released"
    if session["skipped_until"]:
        return f", line lifted until {wording.clock(session['skipped_until'], now)}"
    if session["resumes_at"]:
        agents = f" ({session['held_agents']} agents)" if session["held_agents"] > 1 else ""
        return f" until {wording.clock(session['resumes_at'], now)}{agents}"
    if session["paced_until"]:
        return f", paced until {wording.clock(session['paced_until'], now)}"
    if session["unfinished"] and session["state"] != "working":
        resets = session["resets_at"] or 0
        return f"; resume after {wording.clock(resets, now)}" if resets > now else "; can be resumed"
    return f", {session['points_per_hour']:g}% an hour" if session["points_per_hour"] else ""
