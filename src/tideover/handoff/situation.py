"""What the guard knows about a pause, and the transcript does not."""

from typing import NamedTuple


class Situation(NamedTuple):
    host_title: str
    session: str  # empty: take it from the transcript
    project: str  # likewise
    reason: str
    resume_commands: tuple[str, ...]  # `{session}` stands for the session's id
    waiting_prompts: tuple[str, ...] = ()
    stopped_agents: tuple[str, ...] = ()  # ids of subagents that were ended early, whatever the transcript says
    board: str = ""  # relative to the project; used only if the file exists
