"""A scripted model for the Responses API. It keeps no state, and takes the same scripts as the other models."""

import json
import re
import uuid
from typing import NamedTuple

from tests.rig import steps
from tests.rig.claude.model import NOTES, WRAP_UP
from tests.rig.claude.script import Script

CALLS = "CALLS "  # in a prompt, followed by JSON: [[tool, arguments], ...]. Text as the arguments is a freeform call.
RUNNING_CELL = re.compile(r"Script running with cell ID (\S+)")


class Reply(NamedTuple):
    item: dict
    agent: str | None = None
    cost: int = 0
    cached: int = 0


def reply(request, takes_up_handoffs):
    items = request["input"]
    if "task title" in _text(items[-1]):
        return Reply(_say(json.dumps({"title": "Steps"})))
    if items[-1].get("type") == "compaction_trigger":
        return Reply({"type": "compaction", "encrypted_content": "opaque"})
    orders, since = _orders(items, takes_up_handoffs)
    script = Script.find(orders)
    if not script:
        return Reply(_say("ok"))
    done = sum(item.get("call_id", "").startswith("step") and "output" in item for item in since)
    return Reply(_next(script, orders, since, done, request), script.name, script.cost, script.context * done)


def _next(script, orders, since, done, request):
    calls = json.JSONDecoder().raw_decode(orders.partition(CALLS)[2])[0] if CALLS in orders else []
    if since and (cell := RUNNING_CELL.match(_text(since[-1]))):
        return _call("wait", {"cell_id": cell[1]}, "poll")
    if any(WRAP_UP in _text(item) for item in _since_last_reply(since)) and script.wrap_up == "obey":
        return _say(NOTES)
    if done < len(calls):
        return _call(*calls[done])
    if script.via:
        return _delegate(script, since, done)
    if (step := done - len(calls)) < script.steps:
        return _shell(steps.command(script.name, step + 1), request)
    return _say(f"{script.name} finished")


def _orders(items, takes_up_handoffs):
    """The newest message with a script in it, and what has followed."""
    for index in reversed(range(len(items))):
        item = items[index]
        is_order = item.get("role") == "user" or item.get("type") == "agent_message"
        if is_order and Script.find(_text(item)) and (takes_up_handoffs or "[tideover" not in _text(item)):
            return _text(item), items[index + 1 :]
    return "", []


def _since_last_reply(items):
    mine = [n for n, item in enumerate(items) if item.get("role") == "assistant" or "name" in item]
    return items[max(mine, default=-1) + 1 :]


def _delegate(script, since, done):
    subagents = script.for_subagents()
    if done < len(subagents):
        subagent = subagents[done]
        return _call("collaboration.spawn_agent", {"task_name": subagent.name, "message": str(subagent)})
    heard = "\n".join(map(_text, since))
    if all(f"{subagent.name} finished" in heard for subagent in subagents):
        return _say(f"{script.name} finished")
    return _call("collaboration.wait_agent", {"timeout_ms": 3_600_000}, "poll")


def _shell(command, request):
    """Most models reach their tools only from a JavaScript cell."""
    if '"type": "function", "name": "exec_command"' in json.dumps(request):
        return _call("exec_command", {"cmd": command})
    return _call("exec", f"text(await tools.exec_command({json.dumps({'cmd': command})}))")


def _text(item):
    parts = item.get("content") or item.get("output") or ""
    if isinstance(parts, str):
        return parts
    return "\n".join(str(part.get("text") or part.get("encrypted_content", "")) for part in parts)


def _say(text):
    return {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": text}]}


def _call(tool, arguments, purpose="step"):
    namespace, _, name = tool.rpartition(".")
    call = {"name": name, "call_id": f"{purpose}_{uuid.uuid4().hex}", **({"namespace": namespace} if namespace else {})}
    if isinstance(arguments, str):
        return call | {"type": "custom_tool_call", "input": arguments}
    return call | {"type": "function_call", "arguments": json.dumps(arguments)}
