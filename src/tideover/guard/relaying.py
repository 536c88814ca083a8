"""The hooks' part in a relay: offering one at a pause, and starting the one that `relay.to` asks for."""

from tideover import hosts, wording
from tideover.config.settings import Settings
from tideover.guard import outlook
from tideover.guard.visit import Visit
from tideover.quota.budget import Budget

ROOM = 5  # the fewest points under its pause line that make an agent worth starting


def has_room(budget: Budget, settings: Settings, now: float) -> bool:
    meters = (meter for meter in budget.current(now) if not meter.reading.model)
    return all(meter.level(now) + ROOM <= outlook.pause_line(settings, meter.reading) for meter in meters)


def offer(visit: Visit) -> str:
    """Continues a sentence about the pause. Empty unless another agent is known to have quota."""
    for account, budget in visit.store.budgets().items():
        host = account.partition(":")[0]
        is_other = host != visit.session.host and host in hosts.TITLES
        if is_other and budget.meters and has_room(budget, visit.settings, visit.now):
            command = f"tideover resume {wording.short_id(visit.session.id)} --to {host}"
            return f"; `{command}` hands the job to {hosts.TITLES[host]}, which has quota"
    return ""


def start_if_wanted(visit: Visit) -> None:
    wanted = visit.settings.relay_to not in ("", visit.session.host)
    if wanted and not (visit.resuming_forbidden or visit.in_sandbox):
        visit.later("relay")
