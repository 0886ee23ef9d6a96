"""Errors that are the user's to mend. Every command imports this, so it imports little."""

import functools
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager


class UserError(Exception):
    """Bad input. The text says all that the user needs."""


class ConfigError(UserError):
    """A config asks for something that cannot be."""


def did_you_mean(word: str, candidates: Iterable[str]) -> str:
    import difflib

    nearest = difflib.get_close_matches(str(word), list(candidates), n=1)
    return f"; did you mean '{nearest[0]}'?" if nearest else ""


@contextmanager
def about(subject: str) -> Iterator[None]:
    """Prefixes `subject` to a ConfigError that is raised inside."""
    try:
        yield
    except ConfigError as error:
        error.args = (f"{subject}: {error}",)
        raise


def report_errors(command: Callable[[list[str]], int]) -> Callable[[list[str]], int]:
    """Makes a command print a UserError and return status 1."""

    @functools.wraps(command)
    def reporting(arguments: list[str]) -> int:
        try:
            return command(arguments)
        except UserError as error:
            print(f"ERROR: {error}", file=sys.stderr)
            return 1

    return reporting
