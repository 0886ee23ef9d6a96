"""Functions that make a reader from other readers, or from a command's output."""

import gzip
import itertools
import queue
import subprocess
import threading
import zlib
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from typing import Any

from paddle.errors import UserError
from paddle.python2.strings import as_bytes
from paddle.v2.caller import Caller

__all__ = [
    "ComposeNotAligned",
    "buffered",
    "chain",
    "compose",
    "firstn",
    "map_readers",
    "pipe_reader",
    "shuffle",
    "xmap_readers",
]

Reader = Callable[[], Iterable[Any]]

END = object()


class ComposeNotAligned(ValueError):
    """The readers of `compose` have different lengths."""


def require_readers(function: str, *readers: object) -> None:
    for reader in readers:
        if not callable(reader):
            raise TypeError(
                f"{function} takes a reader, which is a function that returns the samples, and not "
                f"a {type(reader).__name__}; pass the function without calling it"
            )


def require_count(value: Any, name: str, minimum: int = 1) -> int:
    with suppress(TypeError, ValueError, OverflowError):
        if int(value) == value >= minimum:
            return int(value)
    raise ValueError(f"{name} must be a whole number, {minimum} or more, and not {value!r}")


def shuffle(reader: Reader, buf_size: int) -> Reader:
    """Shuffles each block of `buf_size` consecutive items, by the global generator of `random`."""
    require_readers("shuffle", reader)
    caller = Caller()

    def shuffled() -> Iterator[Any]:
        block = []
        for item in reader():
            block.append(item)
            if len(block) >= buf_size:
                caller.shuffle(block)
                yield from block
                block = []
        caller.shuffle(block)
        yield from block

    return shuffled


def map_readers(func: Callable[..., Any], *readers: Reader) -> Reader:
    """`func` of one item from each reader, until the shortest ends."""
    require_readers("map_readers", *readers)
    return lambda: (func(*items) for items in zip(*[each() for each in readers], strict=False))


def chain(*readers: Reader) -> Reader:
    """The items of one reader after those of the other."""
    require_readers("chain", *readers)
    return lambda: (item for reader in readers for item in reader())


def firstn(reader: Reader, n: int) -> Reader:
    require_readers("firstn", reader)
    count = require_count(n, "n", minimum=0)
    return lambda: itertools.islice(reader(), count)


def compose(*readers: Reader, check_alignment: bool = True) -> Reader:
    """Tuples of one item from each reader. An item that is a tuple is spliced in."""
    require_readers("compose", *readers)

    def composed() -> Iterator[tuple[Any, ...]]:
        rows = itertools.zip_longest(*[reader() for reader in readers], fillvalue=END)
        for count, row in enumerate(rows):
            parts: list[Any] = []
            for index, item in enumerate(row):
                if item is END and not check_alignment:
                    return
                if item is END:
                    raise ComposeNotAligned(
                        f"reader {index + 1} of compose ended after {count} items, before another; "
                        "check_alignment=False stops at the shortest"
                    )
                parts += item if isinstance(item, tuple) else [item]
            yield tuple(parts)

    return composed


def read_ahead(reader: Reader, size: int) -> Generator[Any, None, None]:
    """Runs the reader on a thread, which hands on its exception and ends with this generator."""
    ready: queue.SimpleQueue[tuple[Any, BaseException | None]] = queue.SimpleQueue()
    room = threading.Semaphore(max(int(size), 1))
    is_closed = threading.Event()

    def produce() -> None:
        try:
            room.acquire()
            for item in reader():
                ready.put((item, None))
                room.acquire()
                if is_closed.is_set():
                    break
            ready.put((END, None))
        except BaseException as error:
            ready.put((END, error))

    threading.Thread(target=produce, daemon=True).start()
    try:
        while (taken := ready.get())[0] is not END:
            room.release()
            yield taken[0]
        if taken[1] is not None:
            raise taken[1]
    finally:
        is_closed.set()
        room.release()


def buffered(reader: Reader, size: int) -> Reader:
    """The same items, which a thread reads up to `size` ahead."""
    require_readers("buffered", reader)
    return lambda: read_ahead(reader, size)


def xmap_readers(
    mapper: Callable[[Any], Any],
    reader: Reader,
    process_num: int,
    buffer_size: int,
    order: bool = False,
) -> Reader:
    """`mapper` of each item, on `process_num` threads. The order is kept, whatever `order` is."""
    require_readers("xmap_readers", reader)
    threads = require_count(process_num, "process_num")

    def mapped() -> Iterator[Any]:
        pool = ThreadPoolExecutor(threads)
        futures = read_ahead(
            lambda: (pool.submit(mapper, item) for item in reader()), max(buffer_size, threads)
        )
        try:
            with closing(futures):
                yield from (future.result() for future in futures)
        finally:
            pool.shutdown(wait=False, cancel_futures=True)

    return mapped


def output_of(command: str, size: int, is_gzip: bool) -> Generator[bytes, None, None]:
    """Runs the command, and ends it if its output is not read to the end."""
    with subprocess.Popen(command.split(), stdout=subprocess.PIPE) as process:
        stream: Any = gzip.GzipFile(fileobj=process.stdout) if is_gzip else process.stdout
        try:
            while chunk := stream.read1(size):
                yield chunk
            status = process.wait()
        except (EOFError, gzip.BadGzipFile, zlib.error) as error:
            raise UserError(f"the output of `{command}` is not whole gzip data: {error}") from None
        finally:
            process.kill()
    if status:
        raise UserError(f"the command `{command}` of pipe_reader failed with status {status}")


def lines_in(chunks: Iterable[bytes], line_break: bytes) -> Iterator[list[bytes]]:
    """The lines that each chunk completes."""
    pending = bytearray()
    for chunk in chunks:
        searched = max(len(pending) - len(line_break), 0)
        pending += chunk
        if pending.find(line_break, searched) >= 0:
            *lines, rest = bytes(pending).split(line_break)
            pending[:] = rest
            yield lines
    if pending:
        yield [bytes(pending)]


def pipe_reader(
    left_cmd: str,
    parser: Callable[[Any], Iterable[Any]],
    bufsize: int = 8192,
    file_type: str = "plain",
    cut_lines: bool = True,
    line_break: str = "\n",
) -> Reader:
    """The items that `parser` makes of a command's output. Each pass runs it again, with no shell.

    `parser` gets a list of lines or, without `cut_lines`, up to `bufsize` bytes.
    """
    if not isinstance(left_cmd, str) or not left_cmd.split():
        raise TypeError(f"left_cmd must be a command as a string, and not {left_cmd!r}")
    if not callable(parser):
        raise TypeError(f"parser must be a function, and not a {type(parser).__name__}")
    if file_type not in ("plain", "gzip"):
        raise ValueError(f"file_type must be 'plain' or 'gzip', and not {file_type!r}")
    size, caller = require_count(bufsize, "bufsize"), Caller()

    def items() -> Iterator[Any]:
        with closing(output_of(left_cmd, size, file_type == "gzip")) as chunks:
            if cut_lines:
                for lines in lines_in(chunks, as_bytes(line_break)):
                    yield from parser([caller.text(line) for line in lines])
            else:
                for chunk in chunks:
                    yield from parser(caller.binary(chunk))

    return items
