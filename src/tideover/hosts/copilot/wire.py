"""Copilot CLI's events and replies. A channel is the name of a hook event, which its payload does not give."""

import json
import os
import re
from typing import Any

from tideover.hosts import invocation, tail
from tideover.hosts.copilot import usage
from tideover.hosts.copilot.usage import progress as progress
from tideover.hosts.wire import Account, Env, Event, Kind, Output, Reply
from tideover.quota.readings import DAY

PROFILE_VARIABLES = ("COPILOT_HOME",)
RELEASE_HINT = "run `tideover release {session}`"

KINDS: dict[str, Kind] = {
    "sessionStart": "start",
    "userPromptSubmitted": "prompt",
    "postToolUse": "step",
    "postToolUseFailure": "step",
    "preCompact": "compact",
    "agentStop": "turn_end",
    "errorOccurred": "failure",
    "sessionEnd": "end",
}
SUBAGENT_KINDS: dict[str, Kind] = {"prompt": "spawn", "turn_end": "agent_end"}
PATIENCE = 32 * DAY  # a stop is a hold here, and a window can be a month long
PRIOR = 100 / 825_000  # GitHub publishes no size for a session window, so that of a small plan elsewhere
PROBE_GAP = 5
CLIENT_PROMPTS = ("<system_notification", "<system_reminder", "[tideover")
BYPASSES = dict.fromkeys(("--yolo", "--allow-all", "--allow-all-tools", "--allow-all-paths", "--allow-all-urls"), 0)
LIMITING = {
    **dict.fromkeys(("--plan", "--disallow-temp-dir", "--disable-builtin-mcps"), 0),
    **dict.fromkeys(("--no-remote", "--no-remote-export", "--disable-client-telemetry"), 0),
    **dict.fromkeys(("--disable-mcp-server", "--max-ai-credits", "--mode", "--model", "--agent"), 1),
    **dict.fromkeys(("--allow-tool", "--deny-tool", "--allow-url", "--deny-url", "--secret-env-vars"), -1),
    **dict.fromkeys(("--available-tools", "--excluded-tools"), -1),
}


def folder(env: Env) -> str:
    return env.get("COPILOT_HOME") or os.path.join(invocation.home(env), ".copilot")


def account(env: Env) -> Account:
    """Known by its folder, because the file that names the user can hold the token too."""
    metered = not env.get("COPILOT_PROVIDER_BASE_URL")  # hooks are not shown it, but a relay or a revive would use it
    return Account(f"copilot:{folder(env)}", PRIOR, metered, probe_gap=PROBE_GAP, polled=True)


def parse(channel: str, payload: dict[str, Any], env: Env, now: float) -> Event | None:
    # VS Code runs the same hook files, and names the event in its payloads.
    is_foreign = "hook_event_name" in payload or "hookEventName" in payload
    if channel not in KINDS or is_foreign or not payload.get("sessionId") or invocation.PROBE_VARIABLE in env:
        return None
    kind, agent, text = KINDS[channel], payload.get("agentId", ""), payload.get("prompt", "")
    wall = usage.wall(_error_code(payload)) if kind == "failure" else None
    if (kind == "failure" and not wall) or (agent and kind in ("start", "end")):  # the client retries other errors
        return None
    sessions = os.path.join(folder(env), "session-state")
    session = usage.root_session(sessions, payload.get("parentAgentId", ""), agent) if agent else payload["sessionId"]
    transcript = os.path.join(sessions, os.path.basename(session), "events.jsonl")
    kind = SUBAGENT_KINDS.get(kind, kind) if agent else kind
    client = invocation.of_caller("copilot", ("-p", "--prompt"))
    # In the terminal a command can take these back, and no hook is told.
    bypasses = () if client.attended else invocation.options(client.arguments, BYPASSES)
    return Event(
        kind,
        session,
        payload["cwd"],
        transcript,
        agent,
        usage.part_of(transcript, agent),
        pid=client.pid,
        attended=client.attended,
        permission_mode=" ".join(bypasses) or "default",
        options=invocation.options(client.arguments, LIMITING),
        patience=PATIENCE,
        call=usage.call_id(payload["toolName"], payload.get("toolArgs")) if kind == "step" else "",
        text=text,
        automatic=payload.get("trigger") != "manual" if kind == "compact" else text.lstrip().startswith(CLIENT_PROMPTS),
        unmetered=usage.has_own_provider(transcript, is_answered=kind == "step"),
        wall=wall,
        deliberate=payload.get("reason") in ("user_exit", "abort", "complete"),
        stoppable=kind not in ("step", "spawn"),
        needs_killing=True,
        cancelled=tail.watch(transcript, b'{"type":"abort"', bool, payload.get("timestamp", now * 1000) / 1000),
        show=_show,
        hides_stop=bool(agent),
    )


def render(channel: str, event: Event, reply: Reply) -> Output:
    answer: dict[str, str] = {}
    told = reply.notice
    if reply.stop and event.kind == "prompt":
        answer = {"decision": "block", "reason": reply.stop}
    elif reply.stop:
        told = reply.stop
    elif reply.context and event.kind == "turn_end":
        answer = {"decision": "block", "reason": reply.context}
    elif reply.context and event.kind != "compact":
        answer = {"additionalContext": reply.context}
    return Output((_progress_line(told) if told else "") + (json.dumps(answer) if answer else ""))


def _progress_line(text: str) -> str:
    return json.dumps({"type": "progress", "message": text}) + "\n"


def _show(text: str) -> None:
    print(_progress_line(text), end="", flush=True)


def _error_code(payload: dict[str, Any]) -> str:
    found = re.search(r'"code": ?"(\w+)"', (payload.get("error") or {}).get("message", ""))
    return found[1] if found else ""
