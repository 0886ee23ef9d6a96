"""`paddle python`: runs a script, such as one that prepares data or drives py_paddle."""

import importlib.util
import os
import sys
import traceback
from pathlib import Path
from types import ModuleType

from paddle.errors import UserError, report_errors
from paddle.python2 import loading, project
from paddle.tracebacks import is_ours

USAGE = "usage: paddle python [--python=2|3] [--insertion_order] (SCRIPT | -m MODULE) [ARGUMENTS]"


def find_module(name: str, main: ModuleType) -> str:
    sys.path.insert(0, os.getcwd())
    try:
        spec = importlib.util.find_spec(name)
    except ImportError:
        spec = None
    if not spec or not spec.origin or not spec.origin.endswith(".py"):
        raise UserError(f"there is no module '{name}'")
    if not isinstance(spec.loader, loading.Loader):
        os.execv(sys.executable, [sys.executable, "-m", *sys.argv[2:]])
    main.__package__ = spec.parent
    return spec.origin


@report_errors
def main(arguments: list[str]) -> int:
    if arguments[:1] == ["--insertion_order"]:
        project.keep_insertion_order()
        arguments = arguments[1:]
        sys.argv[1:] = arguments
    if arguments in (["--help"], ["-h"]):
        print(USAGE)
        return 0
    script = ModuleType("__main__")
    if len(arguments) > 1 and arguments[0] == "-m":
        sys.argv = [find_module(arguments[1], script), *arguments[2:]]
    elif arguments and not arguments[0].startswith("-"):
        sys.path.insert(0, os.path.dirname(os.path.abspath(arguments[0])))
        sys.argv = arguments
    else:
        raise UserError(USAGE)
    script.__file__ = path = sys.argv[0]
    try:
        source = Path(path).read_bytes()
    except OSError as error:
        raise UserError(f"cannot read {path}: {error.strerror}") from None

    sys.modules["__main__"] = script
    project.current().is_script = True
    try:
        loading.run(source, path, vars(script))
    except project.Undecided:
        raise
    except Exception as error:
        frames = [(f, n) for f, n in traceback.walk_tb(error.__traceback__) if not is_ours(f)]
        lines = traceback.StackSummary.extract(frames).format()
        lines += traceback.format_exception_only(error)
        print("Traceback (most recent call last):\n", *lines, sep="", end="", file=sys.stderr)
        return 1
    return 0


loading.use_surrogateescape()
with loading.import_hook():
    sys.exit(main(sys.argv[1:]))
