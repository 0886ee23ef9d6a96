"""Runs a config, or imports a provider, as often as it takes for its dialect to be beyond doubt."""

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

MOST_LINES = 5


def rewinder() -> Callable[[], None]:
    """Returns what forgets the user's files that run from now on, and their random draws."""
    current = project.current()
    known, state = set(current.files), random.getstate()
    numpy: Any = sys.modules.get("numpy.random")
    numpy_state = numpy and numpy.get_state()

    def rewind() -> None:
        for key in current.files.keys() - known:
            name = current.files.pop(key).module or ""
            package, _, last = name.rpartition(".")
            if sys.modules.pop(name, None) and package in sys.modules:
                vars(sys.modules[package]).pop(last, None)
        current.differences.clear()
        random.setstate(state)
        if numpy:
            numpy.set_state(numpy_state)

    return rewind


def settled(action: Callable[[], Result]) -> Result:
    """Starts over if a file that was found only by running the others changes their dialect."""
    current = project.current()
    known, rewind = set(current.files), rewinder()
    while True:
        try:
            result = action()
            if not current.has_misjudged(current.files.keys() - known):
                return result
        except Exception:
            if not current.has_misjudged(current.files.keys() - known):
                raise
        rewind()


def import_provider(name: str) -> ModuleType:
    return settled(lambda: importlib.import_module(name))


@contextlib.contextmanager
def silence() -> Iterator[None]:
    level = logging.root.manager.disable
    logging.disable()
    try:
        with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
            yield
    finally:
        logging.disable(level)


def survey_providers(config: Message) -> None:
    """Their names may have been computed, and so not seen beforehand."""
    for source in (config.data_config, config.test_data_config):
        for path in find_user_module(source.load_data_module) if source.load_data_module else []:
            project.current().survey.add(path, Path(path).read_bytes())


def run_config(run: Callable[[], Result], config_of: Callable[[Result], Message]) -> Result:
    """Where an undecided config drops a remainder, it is run both ways and must build the same."""
    current = project.begin_config()
    rewind = rewinder()

    def attempt(dialect: int) -> Result | Exception:
        def run_and_survey() -> Result:
            survey_providers(config_of(result := run()))
            return result

        current.trial = dialect
        try:
            return settled(run_and_survey)
        except Exception as error:
            if isinstance(error, project.Undecided) or not current.differences:
                raise
            return error

    def summary(outcome: Result | Exception) -> object:
        return repr(outcome) if isinstance(outcome, Exception) else config_of(outcome)

    try:
        outcome = attempt(2)
        if differences := dict(current.differences):
            rewind()
            with silence():
                outcome, first = attempt(3), outcome
            if summary(first) != summary(outcome):
                places = ", ".join(list(differences)[:MOST_LINES])
                what = next(iter(differences.values()))
                raise current.undecided(f"{places}: {what}, which changes the config")
    finally:
        current.trial = None
        project.end_config(current)
    if isinstance(outcome, Exception):
        raise outcome
    return outcome
