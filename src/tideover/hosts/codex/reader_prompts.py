"""Tells a person's words from everything else that Codex writes in the user's role."""

import html
import re
from collections.abc import Iterator
from typing import Any

from tideover.handoff import events as ev
from tideover.handoff.jsonl import Record

_WRAPPED = re.compile(
    r"<([a-z_]+)\b[^>]*>(.*)</\1>|</?image\b[^>]*>|# AGENTS\.md instructions.*|Warning: .*", re.DOTALL
)
_EDITOR_CONTEXT = re.compile(
    r"\A# (?:Context from my IDE|Files mentioned).*?^## My request for Codex:", re.DOTALL | re.M
)


def text_of(content: Any) -> str:
    if isinstance(content, str):
        return content
    return "\n".join([part["text"] for part in content if "text" in part])


class Prompts:
    """A prompt is recorded twice: as the model saw it, and as it was typed. A fork inherits only the first."""

    def __init__(self) -> None:
        self.is_subagent = False
        self._last = ""
        self._goal = ""

    def from_message(self, message: Record) -> Iterator[ev.Event]:
        texts = [part["text"].strip() for part in message["content"] if "text" in part]
        if message["role"] == "assistant":
            self.hear_agent()
            yield from map(ev.Said, filter(None, texts))
            return
        words = []
        for text in texts:
            wrapped = _WRAPPED.fullmatch(text)
            if wrapped and wrapped[1] == "hook_prompt":
                yield ev.Injected(html.unescape(wrapped[2]).strip())
            elif text.startswith(ev.GUARD_PREFIX):
                yield from _from_guard(text)
            elif not wrapped and message["role"] == "user":
                words.append(text)
        if words:
            self._last = ""
            yield from self.typed("\n".join(words))

    def hear_agent(self) -> None:
        """Once it has spoken, the same words from the user are a new prompt."""
        self._last = ""

    def typed(self, text: str) -> Iterator[ev.Event]:
        text = _EDITOR_CONTEXT.sub("", text.strip()).strip()
        if text and text != self._last and not text.startswith(ev.GUARD_PREFIX):
            self._last = text
            yield ev.Assignment(text) if self.is_subagent else ev.Prompt(text)

    def goal(self, objective: str) -> Iterator[ev.Event]:
        if objective != self._goal:
            self._goal = objective
            yield ev.Prompt(f"/goal {objective}")


def _from_guard(text: str) -> Iterator[ev.Event]:
    """Several things that the guard had kept to say can arrive as one."""
    if text.startswith(ev.HANDOFF_MARKER):
        yield ev.Injected(text)
    else:
        yield from map(ev.Injected, re.split(rf"\n\n(?={re.escape(ev.GUARD_PREFIX)})", text))
