"""Edits JSON by splicing its text, so that every byte outside the edit stays as its owner wrote it."""

import json
import re
from pathlib import Path
from typing import Any

from tideover.setup import files, jsonc
from tideover.setup.jsonc import Item, Malformed, Node
from tideover.setup.plan import naming

Route = tuple[str | int, ...]  # the keys and indexes that lead from the top to a value

_SPACE = " \t\r\n"
_INDENT = re.compile(r"[ \t]*")


class Document:
    """A JSON object, or a blank text that stands for an empty one. Each edit gives a new document."""

    def __init__(self, text: str, *, trailing_commas: bool = False) -> None:
        self.text = text
        self._trailing_commas = trailing_commas
        self._root = jsonc.parse(text, trailing_commas=trailing_commas)
        self._newline = "\r\n" if "\r\n" in text else "\n"
        if self._root and not isinstance(self._root.value, dict):
            raise Malformed("line 1: expected an object in { }")

    @classmethod
    def read(cls, path: Path, *, trailing_commas: bool = False) -> "Document":
        """A missing file is an empty one. A broken one raises an error that names it."""
        with naming(path):
            return cls(files.read(path) or "", trailing_commas=trailing_commas)

    def has(self, route: Route) -> bool:
        return self._find(route) is not None

    def get(self, route: Route) -> Any:
        node = self._find(route)
        return node.value if node else None

    def set(self, route: Route, value: Any) -> "Document":
        """Replaces the value, or adds it as a last member, with any objects that are missing on the way."""
        if node := self._find(route):
            if json.dumps(node.value) == json.dumps(value):  # True == 1 in Python, but not in JSON
                return self
            return self._splice(node.start, node.end, self._render(value, self._indent_at(node.start)))
        if not self._root:
            return self._with_root().set(route, value)
        if not self.has(route[:-1]):
            return self.set(route[:-1], {route[-1]: value})
        return self._insert(self._container(route[:-1], dict), f"{json.dumps(route[-1])}: ", value)

    def append(self, route: Route, value: Any) -> "Document":
        """Adds a last element to the array, which is made if it is missing."""
        if not self.has(route):
            return self.set(route, [value])
        return self._insert(self._container(route, list), "", value)

    def remove(self, route: Route, original: "Document") -> "Document":
        """Undoes an addition. A container that this empties goes too, unless the original had it."""
        parent_route = route[:-1]
        parent = self._find(parent_route)
        item = _item(parent, route[-1]) if parent else None
        if not parent or not item:
            return self
        edited = self._cut(parent, item)
        if edited._literal(parent_route)[1:-1].strip(_SPACE):
            return edited
        if parent_route and not original.has(parent_route):
            return edited.remove(parent_route, original)
        edited = edited.restore(parent_route, type(parent.value)(), original._with_root())
        return original if edited.text == original._with_root().text else edited

    def restore(self, route: Route, value: Any, original: "Document") -> "Document":
        """Undoes a replacement: sets the value, spelt as in the original if that had the same one."""
        node = self._find(route)
        if node and original.has(route) and original.get(route) == value:
            return self._splice(node.start, node.end, original._literal(route))
        return self.set(route, value)

    def _find(self, route: Route) -> Node | None:
        node = self._root
        for key in route:
            item = _item(node, key) if node else None
            node = item.node if item else None
        return node

    def _literal(self, route: Route) -> str:
        node = self._find(route)
        return self.text[node.start : node.end] if node else ""

    def _container(self, route: Route, kind: type) -> Node:
        node = self._find(route)
        assert node
        if not isinstance(node.value, kind):
            line = self.text.count("\n", 0, node.start) + 1
            wanted = "an object" if kind is dict else "an array"
            raise Malformed(f"line {line}: expected {'.'.join(map(str, route))} to be {wanted}")
        return node

    def _with_root(self) -> "Document":
        if self._root:
            return self
        after_comment = self._newline if self.text.strip(_SPACE + "\ufeff") else ""
        return self._splice(len(self.text), len(self.text), after_comment + "{}" + self._newline)

    def _insert(self, container: Node, label: str, value: Any) -> "Document":
        closer = container.end - 1
        at = self._space_start(closer)  # past any comment, which so stays beside its own item
        last = container.items[-1] if container.items else None
        if last and "\n" not in self.text[container.start : closer]:
            addition = f" {label}{json.dumps(value)}"
        else:
            outer = self._indent_at(container.start)
            indent = self._indent_at(last.start) if last else outer + self._indent_unit()
            addition = self._newline + indent + label + self._render(value, indent)
            if at == closer == container.start + 1:
                addition += self._newline + outer
        if not last:
            return self._splice(at, at, addition)
        if last.comma is not None:
            return self._splice(at, at, addition + ",")
        return self._splice(last.node.end, at, "," + self.text[last.node.end : at] + addition)

    def _cut(self, container: Node, item: Item) -> "Document":
        """The inverse of `_insert`: takes the item, the space before it and one comma."""
        start, end = self._space_start(item.start), item.node.end
        rest = self.text[end:] if item.comma is None else self.text[end : item.comma] + self.text[item.comma + 1 :]
        previous = next((other for other in reversed(container.items) if other.start < item.start), None)
        gap = self.text[previous.node.end if previous else container.start : start]
        if jsonc.ends_in_line_comment(gap) and not rest.startswith(("\r", "\n")):
            start = item.start  # without that line break, a comment would swallow what follows
        before = self.text[:start]
        if item.comma is None and previous and previous.comma is not None:
            before = before[: previous.comma] + before[previous.comma + 1 :]
        return Document(before + rest, trailing_commas=self._trailing_commas)

    def _splice(self, start: int, end: int, text: str) -> "Document":
        return Document(self.text[:start] + text + self.text[end:], trailing_commas=self._trailing_commas)

    def _render(self, value: Any, indent: str) -> str:
        return json.dumps(value, indent=self._indent_unit()).replace("\n", self._newline + indent)

    def _space_start(self, end: int) -> int:
        """Where the white space before `end` begins. Spaces that close a line of text belong to that line."""
        start = len(self.text[:end].rstrip(_SPACE))
        line_break = re.search(r"[\r\n]", self.text[start:end])
        return start + line_break.start() if line_break else start

    def _indent_at(self, position: int) -> str:
        indent = _INDENT.match(self.text, self.text.rfind("\n", 0, position) + 1)
        return indent[0] if indent else ""

    def _indent_unit(self) -> str:
        return (self._indent_at(self._root.items[0].start) if self._root and self._root.items else "") or "  "


def _item(container: Node, key: str | int) -> Item | None:
    # Of two members with one key, the agents read the last.
    return next((item for item in reversed(container.items) if item.key == key), None)
