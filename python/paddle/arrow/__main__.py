"""The trainer's child that reads tables. It answers the requests in proto/Host.proto.

It runs none of the user's code, and ends when the trainer hangs up.
"""

import contextlib
import os
import signal
import socket
import struct
import sys
from collections.abc import Iterator
from typing import Any

from paddle.arrow.table import Table
from paddle.errors import UserError
from paddle.proto.Host_pb2 import Reply, Request

Message = Any

SOCKET_DESCRIPTOR = 3
LENGTH = struct.Struct("Q")


def open_table(request: Message) -> Table:
    wanted = map(os.fsdecode, request.wanted)
    return Table(os.fsdecode(request.path), os.fsdecode(request.folder), wanted)


class Server:
    """Has a method for each kind of request."""

    def __init__(self) -> None:
        self.cursors: dict[int, Iterator[tuple[int, list[tuple[bytes, bytes]]]]] = {}

    def describe_table(self, request: Message, reply: Message) -> None:
        names = [column.name for column in open_table(request).columns]
        reply.table_columns.texts.extend(name.encode(errors="surrogateescape") for name in names)

    def read_rows(self, request: Message, reply: Message) -> None:
        if request.HasField("table"):
            self.cursors[request.cursor] = open_table(request.table).read(request.positions)
        reply.rows.count, columns = next(self.cursors[request.cursor], (0, []))
        for text, offsets in columns:
            reply.rows.columns.add(text=text, offsets=offsets)

    def close_cursor(self, cursor: int, reply: Message) -> None:
        self.cursors.pop(cursor, None)

    def serve(self, connection: socket.socket) -> None:
        incoming = connection.makefile("rb")
        while prefix := incoming.read(LENGTH.size):
            request = Request.FromString(incoming.read(*LENGTH.unpack(prefix)))
            kind, reply = request.WhichOneof("kind"), Reply()
            try:
                getattr(self, kind)(getattr(request, kind), reply)
            except UserError as error:
                reply.error = str(error).encode(errors="backslashreplace").decode()
            message = reply.SerializeToString()
            connection.sendall(LENGTH.pack(len(message)))
            connection.sendall(message)


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The trainer decides when to stop.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")  # Arrow's own holds on to more.
    # pyarrow imports these if it can, which takes longer than reading a small file.
    sys.modules.update(pandas=None, numpy=None)  # type: ignore[call-overload]
    with contextlib.suppress(ConnectionError):
        Server().serve(socket.socket(fileno=SOCKET_DESCRIPTOR))
    os._exit(0)  # The trainer is waiting.


if __name__ == "__main__":
    main()
