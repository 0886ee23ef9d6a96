"""Runs a config or imports a provider, and starts over if a file's dialect turns out wrong."""

import contextlib
import importlib
import io
import logging
import random
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar

from paddle.python2 import project
from paddle.python2.imports import find_user_module

Result = TypeVar("Result")
Message = Any

MAX_LINES = 5


def make_rollback() -> Callable[[], None]:
    """Returns a function that unloads the files run from now on, and undoes their random draws."""
    current = project.current()
    known, state = set(current.files), random.getstate()
    numpy: Any = sys.modules.get("numpy.random")
    numpy_state = numpy and numpy.get_state()

    def rollback() -> None:
        for key in current.files.keys() - known:
            name = current.files.pop(key).module or ""
            package, _, last = name.rpartition(".")
            if sys.modules.pop(name, None) and package in sys.modules:
                vars(sys.modules[package]).pop(last, None)
        current.differences.clear()
        random.setstate(state)
        if numpy:
            numpy.set_state(numpy_state)

    return rollback


def run_until_stable(action: Callable[[], Result]) -> Result:
    """Repeats `action` while files that it discovers change the dialect of those that have run."""
    current = project.current()
    known, rollback = set(current.files), make_rollback()
    while True:
        try:
            result = action()
            if not current.needs_rerun(current.files.keys() - known):
                return result
        except Exception:
            if not current.needs_rerun(current.files.keys() - known):
                raise
        rollback()


def import_provider(name: str) -> ModuleType:
    return run_until_stable(lambda: importlib.import_module(name))


@contextlib.contextmanager
def silence() -> Iterator[None]:
    level = logging.root.manager.disable
    logging.disable()
    try:
        with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
            yield
    finally:
        logging.disable(level)


def scan_providers(config: Message) -> None:
    """Scans the config's providers, whose names may have been computed at run time."""
    for source in (config.data_config, config.test_data_config):
        for path in find_user_module(source.load_data_module) if source.load_data_module else []:
            project.current().scanner.add(path, Path(path).read_bytes())


def run_config(run: Callable[[], Result], config_of: Callable[[Result], Message]) -> Result:
    """Runs a config. An undecided one whose arithmetic differs is run both ways, and must agree."""
    current = project.begin_config()
    rollback = make_rollback()

    def attempt(dialect: int) -> Result | Exception:
        def run_and_scan() -> Result:
            scan_providers(config_of(result := run()))
            return result

        current.trial_dialect = dialect
        try:
            return run_until_stable(run_and_scan)
        except Exception as error:
            if isinstance(error, project.Undecided) or not current.differences:
                raise
            return error

    def summary(outcome: Result | Exception) -> object:
        return repr(outcome) if isinstance(outcome, Exception) else config_of(outcome)

    try:
        outcome = attempt(2)
        if differences := dict(current.differences):
            rollback()
            with silence():
                outcome, first = attempt(3), outcome
            if summary(first) != summary(outcome):
                places = ", ".join(list(differences)[:MAX_LINES])
                what = next(iter(differences.values()))
                raise current.undecided(f"{places}: {what}, which changes the config")
    finally:
        current.trial_dialect = None
        project.end_config(current)
    if isinstance(outcome, Exception):
        raise outcome
    return outcome
