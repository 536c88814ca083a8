"""Parses JSON with comments into a tree that remembers where in the text each part lies."""

import json
import re
from dataclasses import dataclass, field
from typing import Any

MAX_DEPTH = 100

_COMMENT = re.compile(r"//[^\r\n]*|/\*.*?\*/", re.DOTALL)
_TRIVIA = re.compile(rf"(?:[ \t\r\n]+|{_COMMENT.pattern})*", re.DOTALL)
_SCALAR = re.compile(r'"(?:[^"\\\r\n]|\\.)*"|-?[0-9][0-9.eE+-]*|true|false|null')
_CLOSERS = {"{": "}", "[": "]"}


class Malformed(ValueError):
    """Its message says what is wrong with a file's text, and where. The caller knows the file's name."""


@dataclass
class Node:
    start: int
    end: int
    value: Any
    items: list["Item"] = field(default_factory=list)


@dataclass
class Item:
    """A member of an object, or an element of an array."""

    key: str | int
    start: int
    node: Node
    comma: int | None = None


def parse(text: str, *, trailing_commas: bool) -> Node | None:
    """None if the text holds no value."""
    parser = _Parser(text, trailing_commas)
    if not parser.peek():
        return None
    root = parser.value(depth=0)
    if parser.peek():
        raise parser.error("expected the end of the file")
    return root


def ends_in_line_comment(gap: str) -> bool:
    """`gap` is text that lies between two values."""
    return any(found[0].startswith("//") and found.end() == len(gap) for found in _COMMENT.finditer(gap))


class _Parser:
    def __init__(self, text: str, trailing_commas: bool) -> None:
        self.text = text
        self.trailing_commas = trailing_commas
        self.at = 1 if text.startswith("\ufeff") else 0

    def peek(self) -> str:
        """Moves past spaces and comments to the next character, which is "" at the end."""
        if trivia := _TRIVIA.match(self.text, self.at):
            self.at = trivia.end()
        return self.text[self.at : self.at + 1]

    def error(self, message: str, at: int | None = None) -> Malformed:
        line = self.text.count("\n", 0, self.at if at is None else at) + 1
        return Malformed(f"line {line}: {message}")

    def value(self, depth: int) -> Node:
        if depth > MAX_DEPTH:
            raise self.error(f"nested more than {MAX_DEPTH} deep")
        return self.container(depth) if self.peek() in _CLOSERS else self.scalar()

    def scalar(self) -> Node:
        token = _SCALAR.match(self.text, self.at)
        if not token:
            raise self.error("expected a value")
        try:
            value = json.loads(token[0])
        except ValueError:
            raise self.error(f"{token[0]:.40} is not valid JSON") from None
        self.at = token.end()
        return Node(token.start(), token.end(), value)

    def container(self, depth: int) -> Node:
        start, closer = self.at, _CLOSERS[self.text[self.at]]
        is_object = closer == "}"
        self.at += 1
        items: list[Item] = []
        while self.peek() != closer:
            if items and items[-1].comma is None:
                raise self.error(f"expected a comma or {closer}")
            item_start = self.at
            item = Item(self.key() if is_object else len(items), item_start, self.value(depth + 1))
            if self.peek() == ",":
                item.comma = self.at
                self.at += 1
            items.append(item)
        if items and items[-1].comma is not None and not self.trailing_commas:
            raise self.error(f"a comma before {closer}", items[-1].comma)
        self.at += 1
        value = {item.key: item.node.value for item in items} if is_object else [item.node.value for item in items]
        return Node(start, self.at, value, items)

    def key(self) -> str:
        if self.peek() != '"':
            raise self.error("expected a key in double quotes")
        key: str = self.scalar().value
        if self.peek() != ":":
            raise self.error("expected a colon")
        self.at += 1
        return key
