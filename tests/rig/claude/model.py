"""A scripted model. It keeps no state: the next move follows from the conversation so far.

It reads no instructions, so it shows what the client does, never what a real model would do.
"""

import json
import re
import uuid
from typing import NamedTuple

from tests.rig import steps
from tests.rig.claude.script import Script

WRAP_UP = "[tideover wrap-up]"
NOTES = "My notes: the left gate still needs a second coat."
COMPACTION = "create a detailed summary"
# Texts that may quote a script without asking for it.
QUOTING = ("<task-notification>", "[tideover")
CUT_SHORT = re.compile(r"did NOT finish[^:]*: ([\w, ]+)")
MAX_FAILURES = 3
LINGER = "touch lingering; until test -e enough; do sleep 0.2; done; rm lingering"


class Reply(NamedTuple):
    content: list
    agent: str | None = None
    cost: int = 0
    cached: int = 0


def reply(request):
    script, calls, failures = _progress(request["messages"])
    if not script or not request.get("tools"):
        return Reply([_say("ok")])
    done = script.done + calls - failures - bool(script.tool and calls)
    news = _since_last_reply(request["messages"])
    if COMPACTION in news:
        content = [_say(f"<summary>{script._replace(done=done, context=0)}</summary>")]
    elif WRAP_UP in news and script.wrap_up == "obey":
        content = [_say(NOTES)]
    elif script.rallies and (cut_short := CUT_SHORT.search(news)):
        content = [_call("SendMessage", to=id, message="Go on.", summary="Go on") for id in cut_short[1].split(", ")]
    elif failures >= MAX_FAILURES:
        content = [_say(f"{script.name} gave up")]
    elif script.tool and not calls:
        content = [_call(script.tool)]
    elif script.via and not done:
        content = _delegate(script)
    elif script.lingers and done == script.fanout:
        content = [_call("Bash", command=LINGER)]
    elif not script.via and done < script.steps:
        content = [_say(f"Step {done + 1}."), _call("Bash", command=steps.command(script.name, done + 1))]
    else:
        content = [_say(f"{script.name} finished")]
    return Reply(content, script.name, script.cost, cached=script.context * done)


def _progress(messages):
    """Return the newest script, and how many tool calls were made and how many failed since."""
    script, calls, failures = None, 0, 0
    for message in messages:
        for block in _blocks(message):
            if message["role"] == "user" and (found := _script_in(block.get("text", ""))):
                script, calls, failures = found, 0, 0
            calls += block["type"] == "tool_use"
            failures += bool(block.get("is_error"))
    return script, calls, failures


def _script_in(text):
    return None if any(marker in text for marker in QUOTING) else Script.find(text)


def _since_last_reply(messages):
    last = max((index for index, message in enumerate(messages) if message["role"] == "assistant"), default=-1)
    return json.dumps(messages[last + 1 :])


def _blocks(message):
    content = message["content"]
    return [_say(content)] if isinstance(content, str) else content


def _delegate(script):
    later = str(Script(script.via, script.steps, cost=script.cost))
    match script.via:
        case "foreground" | "background":
            return [_launch(script, subagent) for subagent in script.for_subagents()]
        case "workflow":
            return [_call("Workflow", script=_workflow(script))]
        case "cron":
            return [_call("CronCreate", cron="* * * * *", prompt=later, recurring=False)]
        case "wakeup":
            return [_call("ScheduleWakeup", delaySeconds=60, reason="more to do", prompt=later, noop=False)]
        case "shell":
            commands = [f"sleep 1; {steps.command('shell', number + 1)}" for number in range(script.steps)]
            return [_call("Bash", command="; ".join(commands), run_in_background=True)]
    raise ValueError(f"no script delegates via {script.via}")


def _launch(script, subagent):
    return _call(
        "Agent",
        description=subagent.name,
        subagent_type="general-purpose",
        prompt=str(subagent),
        run_in_background=script.via == "background",
        **({"model": script.model} if script.model else {}),
    )


def _workflow(script):
    prompts = json.dumps([str(subagent) for subagent in script.for_subagents()])
    return (
        "export const meta = {name: 'steps', description: 'Take the steps', phases: []}\n"
        f"await parallel({prompts}.map(prompt => () => agent(prompt)))"
    )


def _say(text):
    return {"type": "text", "text": text}


def _call(tool, /, **arguments):
    return {"type": "tool_use", "id": f"toolu_{uuid.uuid4().hex[:24]}", "name": tool, "input": arguments}
