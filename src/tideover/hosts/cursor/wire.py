"""Cursor's events and replies. A channel is the name of a hook event. Nothing here tells of usage."""

import json
from typing import Any

from tideover.hosts import invocation
from tideover.hosts.wire import Account, Env, Event, Kind, Output, Progress, Reply

PROFILE_VARIABLES: tuple[str, ...] = ()
RELEASE_HINT = "run `tideover release {session}`"

KINDS: dict[str, Kind] = {
    "beforeSubmitPrompt": "prompt",
    "preCompact": "compact",
    "stop": "turn_end",
    "sessionEnd": "end",
}
ENDINGS: dict[str, Kind] = {"error": "failure", "aborted": "interrupt"}


def account(env: Env) -> Account:
    return Account("cursor:", prior=0, metered=False)


def progress(transcript: str, offset: int) -> Progress:
    """The transcript has no token counts."""
    return Progress(offset)


def parse(channel: str, payload: dict[str, Any], env: Env, now: float) -> Event | None:
    if channel not in KINDS or not payload.get("conversation_id"):
        return None
    kind = ENDINGS.get(payload.get("status", ""), "turn_end") if channel == "stop" else KINDS[channel]
    # The prompt's text is left out: "continue" would claim a handoff that no answer to this hook can deliver.
    return Event(
        kind,
        payload["conversation_id"],
        env.get("CURSOR_PROJECT_DIR") or next(iter(payload.get("workspace_roots") or ()), ""),
        payload.get("transcript_path") or "",
        model=payload.get("model") or "",
        pid=invocation.of_caller("cursor-agent", ()).pid,
        attended=True,  # nothing is ever stopped here, so no client is to be signalled
        automatic=kind == "compact",
        deliberate=kind == "end",
    )


def render(channel: str, event: Event, reply: Reply) -> Output:
    return Output(json.dumps({"continue": True} if event.kind == "prompt" else {}))
