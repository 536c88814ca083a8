"""Claude Code's events and replies.

A channel is the name of a hook event, `overflow`, `measure` for the plugin module, or `statusline`.
"""

import json
import os
from typing import Any

from tideover import processes
from tideover.hosts.claude import options, turns, usage
from tideover.hosts.claude.account import account as account
from tideover.hosts.claude.usage import progress as progress
from tideover.hosts.invocation import UNREPEATABLE
from tideover.hosts.wire import Env, Event, Kind, Output, Reply
from tideover.quota.readings import WEEK

PROFILE_VARIABLES = ("CLAUDE_CONFIG_DIR",)
RELEASE_HINT = "type /tideover release, or run `tideover release {session}`"

KINDS: dict[str, Kind] = {
    "SessionStart": "start",
    "UserPromptSubmit": "prompt",
    "PostToolBatch": "step",
    "PostToolUse": "step",
    "PostToolUseFailure": "step",
    "PreToolUse": "launch",
    "SubagentStart": "spawn",
    "PreCompact": "compact",
    "Stop": "turn_end",
    "SubagentStop": "agent_end",
    "StopFailure": "failure",
    "SessionEnd": "end",
}
OVERFLOW = "overflow"  # the client cuts a hook's answer that has over 10,000 characters
STALL_WATCHDOG = 600  # seconds after which the client kills a subagent that has no tool in flight
SHOW_STDERR = 3  # the status that the SessionEnd shim passes on as a failure
REWAKE = 2 if os.name == "nt" else 4  # the StopFailure shim passes it on as 2, which a shell also gives for a fault
TYPED = ("user", "composer", "bridge")
CLIENT_PROMPTS = (
    "<task-notification",
    "<cross-session",
    "<channel",
    "<teammate",
    "Your claude.ai usage limit has reset",
    "[tideover",
)


def parse(channel: str, payload: dict[str, Any], env: Env, now: float) -> Event | None:
    # Cursor and Copilot CLI also run hooks that were installed for Claude Code, and each adds a field of its own.
    if "cursor_version" in payload or "timestamp" in payload or not payload.get("session_id"):
        return None
    if channel == "measure":
        return _from_module(payload, now)
    if channel == "statusline":
        return _from_status_line(payload, now)
    event = _from_hook(payload, env)
    if channel == OVERFLOW:
        return event and event._replace(kind="overflow")
    return event and _with_fate(event, payload, env, now)


def render(channel: str, event: Event, reply: Reply) -> Output:
    if channel == "statusline":
        return Output(reply.notice)
    if channel == "measure":
        state = {"leased": reply.leased, "nearLine": reply.near_line, "midTurn": reply.mid_turn}
        return Output(json.dumps({"text": reply.notice, **state}))
    if event.kind == "end":
        return Output(stderr=reply.stop + "\n", status=SHOW_STDERR) if reply.stop else Output()
    if event.kind == "failure":
        return Output(stderr=reply.context + "\n", status=REWAKE) if reply.context else Output()
    answer = (
        _stop(event, reply.stop) if reply.stop else _go(channel.replace(OVERFLOW, "UserPromptSubmit"), event, reply)
    )
    return Output(json.dumps(answer) if answer else "")


def _from_module(payload: dict[str, Any], now: float) -> Event:
    return Event(
        "command" if "command" in payload else "usage",
        payload["session_id"],
        payload["project"],
        text=payload.get("command", ""),
        attended=payload.get("origin") in TYPED,
        context_window=(payload.get("context") or {}).get("window") or 0,
        readings=usage.from_module(payload.get("rateLimits") or [], now),
        activity=str(round((payload.get("cost") or {}).get("usd", 0), 6)),
        pushed=True,
    )


def _from_status_line(payload: dict[str, Any], now: float) -> Event:
    return Event(
        "usage",
        payload["session_id"],
        (payload.get("workspace") or {}).get("project_dir") or payload.get("cwd", ""),
        model=(payload.get("model") or {}).get("id", ""),
        context_window=_context_window(payload),
        readings=usage.from_status_line(payload.get("rate_limits") or {}, now),
        activity=str((payload.get("cost") or {}).get("total_api_duration_ms", 0)),
    )


def _from_hook(payload: dict[str, Any], env: Env) -> Event | None:
    name, agent = payload.get("hook_event_name", ""), payload.get("agent_id", "")
    # The main agent asks once per batch. A subagent would be killed there, so it asks after each tool.
    asks_elsewhere = name == "PostToolBatch" if agent else name in ("PostToolUse", "PostToolUseFailure")
    if name not in KINDS or asks_elsewhere or "transcript_path" not in payload:
        return None
    transcript = payload["transcript_path"]
    subagents = os.path.join(transcript.removesuffix(".jsonl"), "subagents")
    headless = env.get("CLAUDE_CODE_ENTRYPOINT", "").startswith("sdk")
    attended = env.get("CLAUDE_CODE_SESSION_ATTENDED", "0" if headless else "1") == "1"
    launched_model = (payload.get("tool_input") or {}).get("model") if name == "PreToolUse" else None
    crons = payload.get("session_crons")
    tasks = payload.get("background_tasks") or ()
    abandons = not attended and "TIDEOVER_PROMPT_ORIGIN" not in env  # no module is there to lift the ceiling
    return Event(
        KINDS[name],
        payload["session_id"],
        env.get("CLAUDE_PROJECT_DIR") or payload["cwd"],
        transcript,
        agent,
        os.path.join(subagents, f"agent-{agent}.jsonl") if agent else transcript,
        model=launched_model or payload.get("model") or "",
        pid=int(env.get("CLAUDE_PID", 0)),
        attended=attended,
        permission_mode=payload.get("permission_mode", ""),
        context_window=0 if agent else _context_window(payload),
        patience=_stall_patience(env) if agent and name in ("SubagentStart", "PreCompact") else WEEK,
        call=payload.get("tool_use_id", ""),
        batch=tuple(call.get("tool_use_id", "") for call in payload.get("tool_calls") or ()),
        text=payload.get("prompt", ""),
        has_overflow=name == "UserPromptSubmit",
        automatic=payload.get("trigger") != "manual" if name == "PreCompact" else _automatic(payload, env),
        scheduled=None if crons is None else tuple(cron.get("prompt", "") for cron in crons),
        background=sum(task.get("type") == "subagent" for task in tasks) if abandons else 0,
    )


def _with_fate(event: Event, payload: dict[str, Any], env: Env, now: float) -> Event | None:
    """Add what decides whether the job is picked up again, and how."""
    if event.kind == "failure":
        if not (event.agent or event.attended or _takes_more_input(event.pid)):
            return None  # the client is leaving and will cut this hook short, so the end of the session tells
        wall = turns.wall(payload.get("error"), payload.get("last_assistant_message") or "", now)
        if event.agent or not event.attended:
            return event._replace(wall=wall)
        return event._replace(wall=wall, wake_by="reply", continues_within=turns.auto_continue_horizon(env))
    if event.kind not in ("start", "prompt", "end"):
        return event
    limits = options.carried(processes.command_line(event.pid)) if event.pid else ()
    if env.get("CLAUDE_CODE_ENTRYPOINT") in ("sdk-py", "sdk-ts"):
        limits += (UNREPEATABLE,)
    # A run that has used up its budget ends just as one that is hung up on does.
    budgeted = any(option.startswith("--max-budget-usd") for option in limits)
    return event._replace(
        options=limits, deliberate=event.kind == "end" and (payload.get("reason") != "other" or budgeted)
    )


def _takes_more_input(pid: int) -> bool:
    return "--input-format stream-json" in " ".join(processes.command_line(pid)).replace("=", " ")


def _automatic(payload: dict[str, Any], env: Env) -> bool:
    origin = payload.get("source") or env.get("TIDEOVER_PROMPT_ORIGIN", "user")
    return origin not in (*TYPED, "sdk") or payload.get("prompt", "").lstrip().startswith(CLIENT_PROMPTS)


def _context_window(payload: dict[str, Any]) -> int:
    return (payload.get("context_window") or {}).get("context_window_size") or 0


def _stall_patience(env: Env) -> float:
    lifted = env.get("CLAUDE_ASYNC_AGENT_STALL_TIMEOUT_MS", "")
    return min(WEEK, 0.9 * (int(lifted) / 1000 if lifted.isdecimal() else STALL_WATCHDOG))


def _stop(event: Event, reason: str) -> dict[str, Any]:
    if event.kind == "prompt":
        return {"decision": "block", "reason": reason}
    answer: dict[str, Any] = {"continue": False, "stopReason": reason}
    return answer | _denial(reason) if event.kind == "launch" else answer  # or the tool would still run


def _denial(reason: str) -> dict[str, Any]:
    denial = {"permissionDecision": "deny", "permissionDecisionReason": f"[tideover] Not started. {reason}"}
    return {"hookSpecificOutput": {"hookEventName": "PreToolUse", **denial}}


def _go(channel: str, event: Event, reply: Reply) -> dict[str, Any]:
    if reply.declined:
        return _denial(reply.declined)
    answer: dict[str, Any] = {"systemMessage": reply.notice} if reply.notice else {}
    if reply.context and event.kind == "turn_end":
        answer |= {"decision": "block", "reason": reply.context}
    elif reply.context and event.kind != "compact":
        answer["hookSpecificOutput"] = {"hookEventName": channel, "additionalContext": reply.context}
    return answer
