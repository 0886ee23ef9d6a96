"""Stops a run at an operation that Python 2 and Python 3 disagree about."""

import sys
import traceback
from types import FrameType

from paddle.python2 import project
from paddle.python2.names import PREFIX

MARK = PREFIX + "is_undecided"  # Among the built-in names of an undecided file.
# Modules that only do with a value what their caller has asked for.
GO_BETWEENS = ("paddle.python2.", "collections", "heapq", "random")


def is_undecided(frame: FrameType) -> bool:
    return MARK in frame.f_builtins


def caller() -> FrameType | None:
    """The undecided code that the running operation is done for. None if it is for a library."""
    for frame, _ in traceback.walk_stack(sys._getframe()):
        if is_undecided(frame):
            return frame
        if not frame.f_globals.get("__name__", "").startswith(GO_BETWEENS):
            break
    return None


def place() -> str:
    frames = traceback.walk_stack(sys._getframe())
    places = (f"{f.f_code.co_filename}:{line}" for f, line in frames if is_undecided(f))
    return next(places, "")


def dialect_for(difference: str) -> int:
    """The one that a file which was found late has shown. Otherwise this is the end."""
    current = project.current()
    if found := current.dialect():
        return found
    raise current.undecided(f"{place()}: {difference}")


def dialect_for_number(difference: str) -> int:
    """A config is tried in both, since it often makes no difference to what it builds."""
    current = project.current()
    if not current.trial or current.dialect() or is_importing_for_provider(current):
        return dialect_for(difference)
    current.differences.setdefault(place(), difference)
    return current.trial


def is_importing_for_provider(current: project.Project) -> bool:
    """Such a module's variables outlast the config."""
    running = [
        frame.f_code.co_filename
        for frame, _ in traceback.walk_stack(sys._getframe())
        if frame.f_code.co_name == "<module>"
    ]
    return current.survey.serves_a_provider(running)


def pass_on_stop() -> None:
    """Begins each `except` clause, which is not to take the stop for a bad sample."""
    if isinstance(error := sys.exception(), project.Undecided):
        raise error


class Finished(StopIteration):
    """What `raise StopIteration` raises, which is plainly meant to end a generator."""


def end_generator() -> None:
    error = sys.exception()
    difference = "a StopIteration ends this generator in Python 2, and is an error in Python 3"
    if not error or not error.__traceback__ or isinstance(error, Finished):
        return
    current, trace = project.current(), error.__traceback__
    if not current.dialect():
        line = f"{trace.tb_frame.f_code.co_filename}:{trace.tb_lineno}"
        raise current.undecided(f"{line}: {difference}") from None
    if current.dialect() == 3:
        raise error
