"""Exceptions in the user's code: the cause first, then a traceback of only the user's frames."""

import inspect
import re
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType

from paddle.errors import UserError, did_you_mean

MAX_FRAMES = 8
PYTHON2_NAMES = ("basestring", "long", "raw_input", "unichr", "unicode", "xrange")
UNEXPECTED_KEYWORD = re.compile(r"([\w.]+)\(\) got an unexpected keyword argument '(\w+)'")


def is_ours(frame: FrameType) -> bool:
    package = frame.f_globals.get("__package__") or ""
    return package.partition(".")[0] in ("paddle", "importlib", "contextlib") or (
        frame.f_code.co_filename.startswith("<frozen")
    )


def user_line() -> str:
    """The innermost line of the user's code that is running, as `file:line`."""
    for frame, line in traceback.walk_stack(sys._getframe()):
        if not is_ours(frame):
            return f"{frame.f_code.co_filename}:{line}"
    return ""


def arguments_of(qualified_name: str, frame: FrameType) -> Iterator[str]:
    """The parameter names of the functions with this name, in the user's frame or our modules."""
    name, _, method = qualified_name.partition(".")
    modules = [vars(module) for key, module in sys.modules.items() if key.startswith("paddle.")]
    for namespace in [frame.f_locals, frame.f_globals, *modules]:
        function = getattr(namespace.get(name), method, None) if method else namespace.get(name)
        if inspect.isfunction(function):
            yield from inspect.signature(function).parameters


def suggestion(error: BaseException, frame: FrameType) -> str:
    """The nearest valid name, if the error is about a misspelt one."""
    if isinstance(error, NameError) and error.name in PYTHON2_NAMES:
        return "; that is Python 2's, and this file is read as Python 3 (see --python)"
    if isinstance(error, NameError) and error.name:
        return did_you_mean(error.name, [*frame.f_globals, *frame.f_locals])
    if isinstance(error, AttributeError) and error.name:
        return did_you_mean(error.name, dir(error.obj))
    if isinstance(error, TypeError) and (found := UNEXPECTED_KEYWORD.fullmatch(str(error))):
        return did_you_mean(found[2], arguments_of(found[1], frame))
    return ""


def describe(error: BaseException) -> str:
    """Formats an exception as its cause, a spelling hint and the user's frames."""
    frames = [(f, line) for f, line in traceback.walk_tb(error.__traceback__) if not is_ours(f)]
    if isinstance(error, UserError):
        cause = str(error)
    else:
        *place, cause = traceback.format_exception_only(error)
        cause = "".join([cause, *place]).rstrip()
    if frames:
        cause += suggestion(error, frames[-1][0])
    lines = traceback.StackSummary.extract(frames[-MAX_FRAMES:]).format()
    return "".join([cause, "\n", *lines]).rstrip()


@contextmanager
def user_code(doing: str) -> Iterator[None]:
    """Turns whatever the user's code raises, `sys.exit` included, into a UserError."""
    try:
        yield
    except (Exception, SystemExit) as error:
        text = describe(error)
        raise UserError(text if text.startswith(f"{doing}:") else f"{doing}: {text}") from None
