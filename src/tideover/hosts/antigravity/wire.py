"""Antigravity's events and replies. A channel is the name of a hook event, or `statusline`."""

import json
import os
from typing import Any

from tideover.hosts import invocation
from tideover.hosts.antigravity import usage
from tideover.hosts.antigravity.usage import progress as progress
from tideover.hosts.wire import Account, Env, Event, Kind, Output, Reply

PROFILE_VARIABLES: tuple[str, ...] = ()
RELEASE_HINT = "run `tideover release {session}`"

KINDS: dict[str, Kind] = {"PreInvocation": "step", "Stop": "turn_end"}
PRIOR = 100 / 825_000  # Google publishes no size for a window, so that of a small plan elsewhere
PROBE_GAP = 30
BYPASS = "--dangerously-skip-permissions"


def folder(env: Env) -> str:
    return os.path.join(invocation.home(env), ".gemini", "antigravity-cli")


def account(env: Env) -> Account:
    return Account(f"antigravity:{folder(env)}", PRIOR, probe_gap=PROBE_GAP, polled=True)


def parse(channel: str, payload: dict[str, Any], env: Env, now: float) -> Event | None:
    if channel == "statusline":
        return _from_status_line(payload, now) if payload.get("conversation_id") else None
    if channel not in KINDS or not payload.get("conversationId") or invocation.PROBE_VARIABLE in env:
        return None
    transcript = usage.fullest(payload.get("transcriptPath") or "")
    client = invocation.of_caller("agy", ("-p", "--print", "--prompt"))
    event = Event(
        KINDS[channel],
        payload["conversationId"],
        next(iter(payload.get("workspacePaths") or ()), payload.get("cwd", "")),
        transcript,
        agent_transcript=transcript,
        model=usage.with_family(payload.get("modelName", "")),
        pid=client.pid,
        attended=client.attended,
        silent_exit=not client.attended,
        permission_mode=BYPASS if BYPASS in client.arguments and not client.attended else "default",
        options=invocation.options(client.arguments, {"--sandbox": 0, "--model": 1, "--mode": 1}),
        stoppable=channel == "Stop",
        hides_stop=True,
    )
    if channel == "Stop":
        error = payload.get("error")
        return event._replace(kind="failure", wall=usage.wall(error, now)) if error else event
    # There is no event for a prompt, but a turn's first request follows one.
    prompt = None if payload.get("invocationNum") else usage.unanswered_prompt(transcript)
    if prompt is None:
        return event
    return event._replace(kind="prompt", text=prompt, automatic=prompt.startswith("[tideover"))


def render(channel: str, event: Event, reply: Reply) -> Output:
    """The client takes a key that it does not know for an error, and has none for a notice."""
    if channel == "statusline":
        return Output(reply.notice)
    if not reply.context or reply.stop:
        return Output("{}")
    if channel == "Stop":
        return Output(json.dumps({"decision": "continue", "reason": reply.context}))
    return Output(json.dumps({"injectSteps": [{"userMessage": reply.context}]}))


def _from_status_line(payload: dict[str, Any], now: float) -> Event:
    context = payload.get("context_window") or {}
    return Event(
        "usage",
        payload["conversation_id"],
        (payload.get("workspace") or {}).get("project_dir") or payload.get("cwd", ""),
        context_window=context.get("context_window_size") or 0,
        readings=usage.from_buckets(payload.get("quota") or {}, now, "status line"),
        activity=f"{context.get('total_input_tokens')}+{context.get('total_output_tokens')}",
    )
