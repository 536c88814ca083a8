"""The next move of a scripted model whose wire format is not its concern. It keeps no state.

Steps are counted by the commands in the conversation, so a script goes on after a compaction or a resume.
"""

import re
from typing import NamedTuple

from tests.rig import steps
from tests.rig.claude.script import Script

WRAP_UP = "[tideover wrap-up]"
NOTES = "My notes: the left gate still needs a second coat."


class Turn(NamedTuple):
    by_model: bool
    text: str  # with its tool calls or results


class Move(NamedTuple):
    say: str = ""
    command: str = ""
    tool: str = ""
    subagents: tuple[Script, ...] = ()
    agent: str | None = None
    cost: int = 0
    context: int = 0

    def __str__(self):
        return self.say or self.command or self.tool or "delegating"


def next_move(turns):
    script, done = _progress(turns)
    if not script:
        return Move("ok")
    move = Move(agent=script.name, cost=script.cost, context=script.context * done)
    replies = [index for index, turn in enumerate(turns) if turn.by_model]
    news = turns[max(replies, default=-1) + 1 :]
    if script.wrap_up == "obey" and any(WRAP_UP in turn.text for turn in news):
        return move._replace(say=NOTES)
    if script.tool and not any(script.tool in turns[index].text for index in replies):
        return move._replace(tool=script.tool)
    if script.via and not replies:
        return move._replace(subagents=tuple(script.for_subagents()))
    if not script.via and done < script.steps:
        return move._replace(command=steps.command(script.name, done + 1))
    return move._replace(say=f"{script.name} finished")


def summary(turns):
    script, done = _progress(turns)
    return f"So far so good. {script._replace(done=done, context=0)}" if script else "ok"


def _progress(turns):
    """The newest script, and how many of its steps were taken. A handoff may quote one without asking for it."""
    asked = (Script.find(turn.text.partition("[tideover")[0]) for turn in reversed(turns) if not turn.by_model)
    if not (script := next(filter(None, asked), None)):
        return None, 0
    step = re.compile(steps.command(script.name, r"(\d+)"))
    taken = [int(number) for turn in turns if turn.by_model for number in step.findall(turn.text)]
    return script, max([script.done, *taken])
