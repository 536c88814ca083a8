"""Spares the reader from decoding most of a transcript's bytes, which are of no use to a handoff.

The patterns cannot match inside a string, where quotation marks are escaped. A line that they miss is passed on
whole, which is slower and just as right.
"""

import re
from collections.abc import Iterable, Iterator

from tideover.hosts.claude.reader_tools import LOOKERS, REFUSED_BY_USER

_PEEK = 1000
_FIRST_BLOCK = re.compile(
    rb'\{[^{]*+(?:(?<="message":)|(?<="message": ))[^[]*+(?:(?<="content":)|(?<="content": ))\[\{"(?:'
    rb'(?:type": ?"tool_result", ?")?tool_use_id": ?"(?P<result>[^"]++)"'
    rb'|type": ?"tool_use", ?"id": ?"(?P<call>[^"]++)", ?"name": ?"(?P<tool>[^"]++)"'
    rb'|type": ?"(?P<other>\w++)")'
)
_BOOKKEEPING = re.compile(
    rb'"(?:attachment": ?\{"type": ?"(?!hook_|queued_command)\w+"'
    rb'|type": ?"(?:api-request[\w-]*|file-history-snapshot|progress|last-prompt|ai-title|pr-link)")'
)
_SECOND_BLOCK = re.compile(rb'\}, ?\{"type": ?"t')
_LOOKERS = {name.encode() for name in LOOKERS}
_REFUSED = REFUSED_BY_USER.encode()
# The details of these results repeat the command's output or the edited file.
_REPEATS = (b',"toolUseResult":{"stdout"', b',"toolUseResult":{"filePath"', b',"toolUseResult":{"type"')


def skim(batches: Iterable[list[bytes]]) -> Iterator[list[bytes]]:
    """Drops thoughts, bookkeeping and the calls that only look, and trims the other calls and their results."""
    looks: set[bytes] = set()
    for lines in batches:
        yield list(_skim(lines, looks))


def _skim(lines: list[bytes], looks: set[bytes]) -> Iterator[bytes]:
    for line in lines:
        block = _FIRST_BLOCK.match(line, 0, _PEEK)
        if block is None:
            if not _BOOKKEEPING.search(line, 0, _PEEK):
                yield line
            continue
        result, call, tool, other = block.groups()
        if result in looks:
            looks.remove(result)
            if line.find(_REFUSED, block.end(), _PEEK) > 0:
                yield line
        elif result:
            yield _without_repeats(line)
        elif tool and tool not in _LOOKERS:
            yield _without_usage(line)
        elif not (tool or other == b"thinking") or _SECOND_BLOCK.search(line, line.find(b"}", block.end())):
            yield line
        elif call:
            looks.add(call)


def _without_usage(call: bytes) -> bytes:
    end = call.rfind(b'}],"stop_reason":')
    return call if end < 0 else call[:end] + b"}]}}"


def _without_repeats(result: bytes) -> bytes:
    end = result.find(b',"toolUseResult":')
    if result.startswith(_REPEATS, end) and result.rfind(b'"backgroundTaskId":', max(end, len(result) - _PEEK)) < 0:
        return result[:end] + b"}"
    return result
