"""What the guard tells a handoff about a session."""

from typing import TYPE_CHECKING

from tideover import hosts
from tideover.config.settings import Settings
from tideover.handoff.situation import Situation

if TYPE_CHECKING:
    from tideover.store.records import Session


def situation(host: str, session: "Session | None", reason: str, settings: Settings) -> Situation:
    commands = (hosts.reopen_command(host, "{session}"),)
    if session is None:
        return Situation(hosts.TITLES[host], "", "", reason, commands, board=settings.handoff_board)
    return Situation(
        hosts.TITLES[host],
        session.id,
        session.project,
        reason,
        ("tideover resume {session}", "tideover resume {session} --fresh", *commands),
        tuple(session.waiting_prompts),
        tuple(session.stopped_agents),
        settings.handoff_board,
    )
