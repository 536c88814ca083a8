"""Gemini CLI's events and replies.

A channel is the name of a hook event, or `LastError` for a first look at a closing session.
"""

import json
from typing import Any, BinaryIO

from tideover.hosts import invocation, tail
from tideover.hosts.gemini import profile, usage
from tideover.hosts.gemini.profile import account as account
from tideover.hosts.gemini.usage import progress as progress
from tideover.hosts.wire import Env, Event, Kind, Output, Reply, Wall

PROFILE_VARIABLES = ("GEMINI_CLI_HOME",)
RELEASE_HINT = "run `tideover release {session}`"

KINDS: dict[str, Kind] = {
    "SessionStart": "start",
    "BeforeAgent": "prompt",
    "PreCompress": "compact",
    "BeforeModel": "step",
    "BeforeTool": "escalation",
    "AfterTool": "aside",
    "AfterAgent": "turn_end",
    "LastError": "failure",
    "SessionEnd": "end",
}
PLAN_TOOLS = "^(enter|exit)_plan_mode$"  # headless, the client allows both, and leaves plan mode for YOLO mode
HEAD_SIZE = 1 << 14
LIMITING = {
    **dict.fromkeys(("--sandbox", "-s"), 0),
    **dict.fromkeys(("--model", "-m", "--extensions", "-e"), 1),
    **dict.fromkeys(("--policy", "--admin-policy", "--allowed-mcp-server-names"), 1),
}


def abridge(channel: str, stdin: BinaryIO) -> bytes:
    """A request comes with the whole conversation, after all that we need. The client lets us leave it unread."""
    head = stdin.read(HEAD_SIZE)
    before, found, _ = head.partition(b'"messages":')
    return before + found + b"[]}}" if found and channel == "BeforeModel" else head + stdin.read()


def parse(channel: str, payload: dict[str, Any], env: Env, now: float) -> Event | None:
    if channel not in KINDS or not payload.get("session_id"):
        return None
    kind, project, transcript = KINDS[channel], payload["cwd"], payload.get("transcript_path", "")
    automatic_compaction = kind == "compact" and payload.get("trigger") != "manual"
    # The client announces a compaction before every request, and only then looks whether one is due.
    if automatic_compaction and not usage.is_past(transcript, profile.compaction_threshold(env, project)):
        return None
    client = invocation.of_caller("gemini", ("-p", "--prompt"))
    text, model = payload.get("prompt", ""), (payload.get("llm_request") or {}).get("model", "")
    event = Event(
        kind,
        payload["session_id"],
        project,
        # A resumed session starts with the name of a file that it then drops.
        transcript="" if kind == "start" else transcript,
        agent_transcript="" if kind == "start" else transcript,
        model=model,
        pid=client.pid,
        attended=client.attended,
        silent_exit=not client.attended,
        permission_mode=_approval_mode(client),
        options=invocation.options(client.arguments, LIMITING),
        context_window=usage.context_window(model) if model else 0,
        text=text if kind == "prompt" else "",
        automatic=automatic_compaction or text.startswith("[tideover"),
        asks_again=kind == "prompt",
        # A hook could add to a request only by rewriting all of it, and a subagent's request looks like any other.
        deaf=kind == "step",
        stoppable=True,
        cancelled=tail.watch(transcript, b"cancelled", usage.is_cancel, tail.epoch(payload.get("timestamp")) or now),
        # The client gives one reason for a closed terminal, Ctrl-C and /quit, so none is taken for an accident.
        deliberate=kind == "end" and not usage.reported_error(transcript, env),
    )
    if channel == "LastError":
        error = "" if client.attended else usage.reported_error(transcript, env)
        return event._replace(wall=usage.wall(error, now)) if error else None
    return _as_it_ended(event) if kind == "turn_end" else event


def render(channel: str, event: Event, reply: Reply) -> Output:
    if event.kind == "end":
        return Output(json.dumps({"systemMessage": reply.stop}) if reply.stop else "")
    if reply.stop:
        return Output(json.dumps({"continue": False, "stopReason": reply.stop}))
    answer: dict[str, Any] = {"systemMessage": reply.notice} if reply.notice else {}
    if reply.context and event.kind in ("turn_end", "escalation"):
        answer |= {"decision": "deny", "reason": reply.context}
    elif reply.context and event.kind in ("prompt", "aside"):
        answer["hookSpecificOutput"] = {"hookEventName": channel, "additionalContext": reply.context}
    return Output(json.dumps(answer) if answer and not event.deaf else "")


def _as_it_ended(event: Event) -> Event:
    """One hook follows every turn, whether it finished, failed or was cancelled."""
    match progress(event.transcript, -1).turn:
        case Wall() as wall:
            return event._replace(kind="failure", wall=wall)
        case "failed":
            return event._replace(kind="failure")
        case "interrupted":
            return event._replace(kind="interrupt")
    return event


def _approval_mode(client: invocation.Invocation) -> str:
    """In the terminal a key changes the mode, and no hook is told."""
    flags = invocation.options(client.arguments, {"--yolo": 0, "-y": 0, "--approval-mode": 1})
    asked = "yolo" if {"--yolo", "-y"} & {*flags} else "".join(flags[-1:]).partition("--approval-mode=")[2]
    return (asked if asked == "plan" or not client.attended else "") or "default"
