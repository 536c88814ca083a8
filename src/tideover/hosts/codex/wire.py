"""Codex's events and replies. A channel is the name of a hook event.

Requests are held in PreModelRequest, because a hold in a tool's hook lets a code-mode cell go on polling the model.
The client waits for that hook but ignores what it says, so PostToolUse speaks for it.
"""

import json
from typing import Any

from tideover import processes
from tideover.hosts.codex import options, turns, usage
from tideover.hosts.codex.account import account as account
from tideover.hosts.codex.usage import progress as progress
from tideover.hosts.wire import Env, Event, Kind, Output, Reply

PROFILE_VARIABLES = ("CODEX_HOME",)
RELEASE_HINT = "run `tideover release {session}` in another terminal"

KINDS: dict[str, Kind] = {
    "SessionStart": "start",
    "UserPromptSubmit": "prompt",
    "PreModelRequest": "step",
    "PostModelRequest": "failure",
    "PostToolUse": "aside",
    "Stop": "turn_end",
    "SubagentStop": "agent_end",
    "Interrupt": "interrupt",
    "SessionEnd": "end",
}


def parse(channel: str, payload: dict[str, Any], env: Env, now: float) -> Event | None:
    if channel not in KINDS or not payload.get("session_id"):
        return None
    kind, agent = KINDS[channel], payload.get("agent_id") or ""
    if kind == "step" and str(payload.get("kind")).endswith("compaction"):
        kind = "compact"
    transcript = payload.get("transcript_path") or ""  # there is none under --ephemeral
    own_transcript = (payload.get("agent_transcript_path") or "") if kind == "agent_end" else transcript
    pid = processes.caller()
    argv = processes.command_line(pid)
    headless = options.is_headless(argv)
    wall = turns.wall(payload.get("error"), now) if payload.get("status") == "failed" else None
    # Any other failure may yet be retried. A headless run ends at once, and by then its rollout says more.
    if kind == "failure" and (not wall or (headless and not agent)):
        return None
    prompt = payload.get("prompt") or ""
    return Event(
        kind,
        payload["session_id"],
        payload["cwd"],
        "" if agent else transcript,
        agent,
        own_transcript,
        model=payload.get("model") or "",
        pid=pid,
        attended=not headless,
        permission_mode=payload.get("permission_mode") or "",
        options=options.carried(argv),
        text=prompt,
        automatic=kind == "compact" or prompt.startswith("[tideover"),
        turn=payload.get("turn_id") or "",
        asks_again=kind == "prompt",
        deaf=channel == "PreModelRequest",
        hides_stop=True,
        wall=wall,
        wake_by="command",
        unmetered=(headless and account(env).bills_headless) or _uses_another_provider(transcript),
    )


def render(channel: str, event: Event, reply: Reply) -> Output:
    answer: dict[str, Any] = {"systemMessage": reply.notice} if reply.notice else {}
    if reply.stop and event.kind == "prompt":
        answer = {"decision": "block", "reason": reply.stop}
    elif reply.stop:
        answer = {"continue": False, "stopReason": reply.stop}
    elif reply.context and event.kind == "turn_end":
        answer |= {"decision": "block", "reason": reply.context}
    elif reply.context:
        answer["hookSpecificOutput"] = {"hookEventName": channel, "additionalContext": reply.context}
    is_heard = event.kind in ("prompt", "aside", "turn_end")
    return Output(json.dumps(answer) if answer and is_heard else "")


def _uses_another_provider(transcript: str) -> bool:
    provider = usage.head(transcript).partition(b'"model_provider":"')[2]
    return bool(provider) and not provider.startswith(b'openai"')
