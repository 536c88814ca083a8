"""Reads JSON Lines of any size in constant memory. Lines stay bytes, so that a reader decodes only those it needs."""

import json
from collections.abc import Iterator
from io import BytesIO
from itertools import chain
from os import PathLike
from typing import Any, BinaryIO

import msgspec

Record = dict[str, Any]

LONGEST_LINE = 1 << 20
LONGEST_STRING = 1 << 16

_parse_quickly = msgspec.json.Decoder().decode
_parse = json.JSONDecoder(strict=False).raw_decode


def lines(path: str | PathLike[str]) -> Iterator[bytes]:
    """Each line of the file. One that is too long to hold comes with its long strings cut short."""
    return chain.from_iterable(batches(path))


def batches(path: str | PathLike[str]) -> Iterator[list[bytes]]:
    """The same lines, about a megabyte at a time. Only the last of a batch can be too long."""
    with open(path, "rb") as file:
        while batch := BytesIO(file.read(LONGEST_LINE)).readlines():
            if not batch[-1].endswith(b"\n"):
                batch[-1] += file.readline(LONGEST_LINE - len(batch[-1]))
            if len(batch[-1]) == LONGEST_LINE:
                batch[-1] = _abridge(_chunks_of_line(batch[-1], file))
            yield batch


def decode(line: bytes) -> Record:
    """Raises ValueError unless the line is a JSON object."""
    try:
        try:
            record = _parse_quickly(line)
        except ValueError:  # a BOM, a lone surrogate or a stray byte must not cost the record
            record, _ = _parse(line.decode(errors="replace").lstrip("\ufeff \t"))
    except RecursionError as error:
        raise ValueError("nested too deeply") from error
    if not isinstance(record, dict):
        raise ValueError("not an object")
    return record


def _chunks_of_line(chunk: bytes, file: BinaryIO) -> Iterator[bytes]:
    """The rest of a line, respelled so that every quotation mark opens or closes a string."""
    while chunk:
        chunk = chunk.replace(b"\\\\", b"\\u005c")
        if chunk.endswith(b"\\"):
            chunk = (chunk + file.read(1)).replace(b"\\\\", b"\\u005c")
        yield chunk.replace(b'\\"', b"\\u0022")
        chunk = b"" if chunk.endswith(b"\n") else file.readline(LONGEST_LINE)


def _abridge(chunks: Iterator[bytes]) -> bytes:
    """A pasted image or a flood of output must not cost the words beside it."""
    kept = bytearray()
    piece = b""
    in_string = False
    for chunk in chunks:
        if len(kept) > 2 * LONGEST_LINE:
            continue  # Too much even so: it will not decode, but must be read to its end.
        *ended, rest = (piece + chunk).split(b'"')
        for piece in ended:
            kept += (_shorten(piece) if in_string else piece) + b'"'
            in_string = not in_string
        piece = rest[: LONGEST_STRING + 1] if in_string else rest[-LONGEST_LINE:]
    return bytes(kept + piece)


def _shorten(string: bytes) -> bytes:
    if len(string) <= LONGEST_STRING:
        return string
    # A cut at a space splits no escape, and leaves no half of a secret that redaction would miss.
    return string[:LONGEST_STRING].rpartition(b" ")[0] + b" [the rest was too long to read]"
