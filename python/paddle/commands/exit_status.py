"""Turns whatever ends a command into an exit status and at most one message."""

import functools
import os
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from paddle.errors import report_errors

Command = Callable[[list[str]], int]


class Stopped(BaseException):
    """Raised by SIGTERM or SIGHUP. Its argument is the signal's number."""


def stop(number: int, frame: object) -> None:
    raise Stopped(number)


@contextmanager
def stops_as_exceptions() -> Iterator[None]:
    """Raises Stopped on a fatal signal, so that a half-written file is cleaned up."""
    fatal = [n for n in (signal.SIGTERM, signal.SIGHUP) if signal.getsignal(n) == signal.SIG_DFL]
    for number in fatal:
        signal.signal(number, stop)
    try:
        yield
    finally:
        for number in fatal:
            signal.signal(number, signal.SIG_DFL)


@contextmanager
def flushed_stdout() -> Iterator[None]:
    """Flushes stdout while a failure can still be reported. A closed stdout fails too."""
    if sys.stdout is None:
        sys.stdout = os.fdopen(os.open(os.devnull, os.O_RDONLY), "w")
    try:
        yield
    finally:
        try:
            sys.stdout.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            raise


def command(main: Command) -> Command:
    """Decorates a command's `main`.

    Bad input or a failed write gives status 1. A signal or a closed pipe ends it quietly, with the
    status that a shell would report.
    """

    @functools.wraps(main)
    def run(arguments: list[str]) -> int:
        try:
            with stops_as_exceptions(), flushed_stdout():
                return report_errors(main)(arguments)
        except BrokenPipeError:
            return 128 + signal.SIGPIPE
        except KeyboardInterrupt:
            return 128 + signal.SIGINT
        except Stopped as stopped:
            return 128 + int(stopped.args[0])
        except OSError as error:
            cause = error.strerror or error
            print(f"ERROR: {error.filename or 'standard output'}: {cause}", file=sys.stderr)
            return 1

    return run
