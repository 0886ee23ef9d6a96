"""Settings that have no effect.

v1 ignores these silently, and its configs were tuned that way. So a v1 config keeps v1's numbers
and gets a warning, and a new config gets an error. The kind of config may be clear only at its last
line, so problems are collected first and reported at the end.
"""

from collections.abc import Iterable

from paddle.config.state import ConfigState, current
from paddle.errors import ConfigError
from paddle.log import logger
from paddle.tracebacks import user_line

MAX_NAMES = 3
MAX_REPORTED = 10


def no_effect(
    setting: str, reason: str, advice: str = "remove it", line: str | None = None
) -> None:
    """Records that a setting has no effect, by default at the user's current line.

    Example:
        no_effect("drop_rate", "on layer 'gru'", "put a dropout_layer after it")
    """
    note_problem(f"{setting} has no effect {reason}; {advice}", line)


def note_problem(problem: str, line: str | None = None) -> None:
    """Like `no_effect`, with the whole message given."""
    line = user_line() if line is None else line
    current().without_effect.append(f"{line}: {problem}" if line else problem)


def quote_names(names: Iterable[str]) -> str:
    quoted = [f"'{name}'" for name in names]
    return ", ".join(quoted[:MAX_NAMES] + ["..."] * (len(quoted) > MAX_NAMES))


def report(state: ConfigState) -> None:
    """Raises the recorded problems for a new config, and logs them for a v1 config."""
    problems = list(dict.fromkeys(state.without_effect))
    state.without_effect.clear()
    if (more := len(problems) - MAX_REPORTED) > 1:
        problems[MAX_REPORTED:] = [f"{more} more settings have no effect"]
    if problems and state.is_strict:
        raise ConfigError("\n".join(problems))
    for problem in problems:
        logger.warning("%s", problem)
