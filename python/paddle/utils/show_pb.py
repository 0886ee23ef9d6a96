"""Prints the messages of a ProtoData file."""

import gzip
import itertools
import sys
import zlib
from collections.abc import Iterator
from pathlib import Path

from google.protobuf.message import DecodeError

from paddle.commands.exit_status import command
from paddle.errors import UserError
from paddle.proto.DataFormat_pb2 import DataHeader, DataSample


def records(data: bytes) -> Iterator[bytes]:
    """Splits the data into records, each of which is prefixed by its length as a varint."""
    stream = iter(data)
    length = shift = 0
    for byte in stream:
        length, shift = length | (byte & 0x7F) << shift, shift + 7
        if byte < 0x80:
            record = bytes(itertools.islice(stream, min(length, len(data))))
            if len(record) < length:
                raise DecodeError("it is cut short")
            yield record
            length = shift = 0
        elif shift > 28:
            break
    if shift:
        raise DecodeError("the length of a record is damaged")


@command
def main(arguments: list[str]) -> int:
    if len(arguments) != 1:
        raise UserError("usage: python -m paddle.utils.show_pb FILE")
    try:
        data = Path(arguments[0]).read_bytes()
        data = gzip.decompress(data) if data.startswith(b"\x1f\x8b") else data
        for number, record in enumerate(records(data)):
            print((DataSample if number else DataHeader).FromString(record))
    except (gzip.BadGzipFile, EOFError, zlib.error, DecodeError) as error:
        raise UserError(f"{arguments[0]}: {error}") from None
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
