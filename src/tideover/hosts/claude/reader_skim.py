"""Spares the reader from decoding most of a transcript's bytes, which are of no use to a handoff.

The patterns cannot match inside a string, where quotation marks are escaped. A line that they miss is passed on
whole, which is slower and just as right.
"""

import re
from collections.abc import Iterable, Iterator

from tideover.hosts.claude.reader_tools import LOOKERS

_PEEK = 1000
_OPENING = re.compile(
    rb'"(?:content": ?\[\{"(?:'
    rb'(?:type": ?"tool_result", ?")?tool_use_id": ?"(?P<result>[^"]+)"'
    rb'|type": ?"tool_use", ?"id": ?"(?P<call>[^"]+)", ?"name": ?"(?P<tool>[^"]+)"'
    rb'|type": ?"(?P<thought>thinking)")'
    rb'|attachment": ?\{"type": ?"(?P<attachment>(?!hook_|queued_command)\w+)"'
    rb'|type": ?"(?P<bookkeeping>api-request[\w-]*|file-history-snapshot|progress|last-prompt|ai-title|pr-link)")'
)
_SECOND_BLOCK = re.compile(rb'\}, ?\{"type": ?"t')
_LOOKERS = {name.encode() for name in LOOKERS}
# The details of these results repeat the command's output or the edited file.
_REPEATS = (b',"toolUseResult":{"stdout"', b',"toolUseResult":{"filePath"', b',"toolUseResult":{"type"')


def skim(lines: Iterable[bytes]) -> Iterator[bytes]:
    """Drops thoughts, bookkeeping and the calls that only look, and trims the other calls and their results."""
    looks: set[bytes] = set()
    for line in lines:
        opening = _OPENING.search(line, 0, _PEEK)
        if opening is None:
            yield line
        elif opening.lastgroup == "result":
            if opening["result"] in looks:
                looks.remove(opening["result"])
            else:
                yield _without_repeats(line)
        elif opening["tool"] and opening["tool"] not in _LOOKERS:
            yield _without_usage(line)
        elif opening.lastgroup in ("tool", "thought"):
            if _SECOND_BLOCK.search(line, opening.end()):
                yield line
            elif opening["call"]:
                looks.add(opening["call"])


def _without_usage(call: bytes) -> bytes:
    end = call.rfind(b'}],"stop_reason":')
    return call if end < 0 else call[:end] + b"}]}}"


def _without_repeats(result: bytes) -> bytes:
    end = result.find(b',"toolUseResult":')
    if result.startswith(_REPEATS, end) and result.rfind(b'"backgroundTaskId":', max(end, len(result) - _PEEK)) < 0:
        return result[:end] + b"}"
    return result
