"""Huge texts of any kind take bounded memory, and what a successor needs of them stays."""

import tracemalloc

import pytest

from tests.handoff.story import SECRET
from tests.handoff.transcript import SITUATION
from tideover.handoff import digest, document
from tideover.handoff import events as ev
from tideover.handoff.layout import parse
from tideover.handoff.text import opening

LINE = "🚀 " + "." * 197 + "\n"
SCRIPT = f"cat > notes.txt <<EOF\n{LINE * 100}EOF\n"
PAGE = LINE * 95
FLOODS = {
    "commands": lambda id: [ev.Command(id, SCRIPT + id), ev.Result(id, "ok")],
    "pushes": lambda id: [ev.Command(id, f"{SCRIPT}git push origin b{id}"), ev.Result(id, "ok", PAGE + id)],
    "output": lambda id: [ev.Command(id, "ls"), ev.Result(id, "ok", PAGE + id)],
    "tool calls": lambda id: [ev.ToolCall(id, "send_mail", PAGE + id)],
    "failed edits": lambda id: [ev.Edit(id, (id,)), ev.Result(id, "failed", PAGE + id)],
    "talk": lambda id: [ev.Said(PAGE + id)],
    "prompts": lambda id: [ev.Prompt(PAGE + id)],
    "queue": lambda id: [ev.Queued(PAGE + id)],
    "jobs": lambda id: [ev.Worker(id, "running", "command", SCRIPT + id)],
}


def flood(kind, times):
    return (event for number in range(times) for event in FLOODS[kind](str(number)))


@pytest.fixture
def little_room(monkeypatch):
    for name in ("LARGEST_BACKLOG", "ROOM_FOR_RUNS", "ROOM_FOR_WORDS"):
        monkeypatch.setattr(digest, name, 200_000)


@pytest.mark.parametrize("kind", FLOODS)
def test_a_flood_is_not_kept_whole(kind, little_room):
    tracemalloc.start()
    try:
        kept = digest.Digest(flood(kind, 20))  # 1.5 MB or more
        held, _ = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()

    assert kept.turn >= 20
    assert held < 900_000


def test_what_matters_outlives_a_flood(little_room):
    events = [
        ev.Prompt("Ship it"),
        ev.Prompt(f"{PAGE}Never use tabs"),
        ev.Said("It fails because of the cache."),
        ev.Command("push", f"{SCRIPT}git push https://me:{SECRET}@host/shop main\n{SCRIPT}"),
        ev.Result("push", "ok"),
        ev.Command("test", f"{SCRIPT}pytest -q\n{SCRIPT}"),
        ev.Result("test", "failed", f"{PAGE}FAILED test_cents"),
        *(event for kind in ("commands", "talk", "prompts") for event in flood(kind, 8)),
    ]

    sections = parse(document.compose(events, SITUATION))

    assert sections[document.LASTING.title] == ["`git push https://me:[redacted]@host/shop main`: ok"]
    assert sections[document.CHECKS.title] == ["`pytest -q`: failed: FAILED test_cents"]
    assert sections[document.INSTRUCTIONS.title][0].endswith("Never use tabs")


@pytest.mark.parametrize("lead", ["", f"token={'x' * 300} "])
def test_an_opening_shows_no_part_of_a_secret(lead):
    for spaces in range(400):
        assert SECRET[:8] not in opening(f"{lead}{' ' * spaces}{SECRET} {'and so on ' * 50}", 100)
