"""Stops a run at an operation that Python 2 and Python 3 disagree about."""

import sys
import traceback
from types import FrameType

from paddle.python2 import PREFIX, project

MARK = PREFIX + "is_undecided"  # Among the built-in names of an undecided file.
# Modules that act on their caller's behalf, and so are skipped in looking for it.
PASS_THROUGH_MODULES = ("paddle.python2.", "collections", "heapq", "random")


def is_undecided(frame: FrameType) -> bool:
    return MARK in frame.f_builtins


def caller() -> FrameType | None:
    """The undecided frame that the running operation is for, or None if it is for a library."""
    for frame, _ in traceback.walk_stack(sys._getframe()):
        if is_undecided(frame):
            return frame
        if not frame.f_globals.get("__name__", "").startswith(PASS_THROUGH_MODULES):
            break
    return None


def user_location() -> str:
    frames = traceback.walk_stack(sys._getframe())
    places = (f"{f.f_code.co_filename}:{line}" for f, line in frames if is_undecided(f))
    return next(places, "")


def dialect_for(difference: str) -> int:
    """The project's dialect, if a file found later has revealed it. Otherwise raises Undecided."""
    current = project.current()
    if found := current.dialect():
        return found
    raise current.undecided(f"{user_location()}: {difference}")


def dialect_for_number(difference: str) -> int:
    """Like `dialect_for`, but a config is tried in both, since it often builds the same network."""
    current = project.current()
    if not current.trial_dialect or current.dialect() or is_importing_for_provider(current):
        return dialect_for(difference)
    current.differences.setdefault(user_location(), difference)
    return current.trial_dialect


def is_importing_for_provider(current: project.Project) -> bool:
    """Whether a module that a provider uses is being imported. Its variables outlast the config."""
    running = [
        frame.f_code.co_filename
        for frame, _ in traceback.walk_stack(sys._getframe())
        if frame.f_code.co_name == "<module>"
    ]
    return current.scanner.is_used_by_provider(running)


def reraise_undecided() -> None:
    """Inserted at the top of each `except` clause, so that user code cannot swallow Undecided."""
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
