"""`paddle new --from`: has the trainer read a table, and makes a config for it."""

import argparse
import os
import re
import signal
import subprocess
from pathlib import Path

from paddle.cli import trainer_command, trainer_environment
from paddle.commands.column_types import Column, Type, choose_types, literal
from paddle.commands.table_config import config_text
from paddle.config.state import Message, reset_state
from paddle.errors import UserError
from paddle.proto.ColumnStatistics_pb2 import TableStatistics
from paddle.trainer_config_helpers.tables import define_table_sources

DIALECT_FLAGS = ("format", "separator", "decimal", "encoding")
LIBSVM_NAME = re.compile(r"\.(libsvm|svm|svmlight)(\.\w+)?$", re.IGNORECASE)


def dialect_of(arguments: argparse.Namespace) -> dict[str, object]:
    given = {name: getattr(arguments, name) for name in DIALECT_FLAGS}
    if given["format"] is None and LIBSVM_NAME.search(arguments.table):
        given["format"] = "libsvm"
    return {name: value for name, value in given.items() if value is not None}


def read_statistics(path: str, label: str, dialect: dict[str, object]) -> Message:
    state = reset_state({})
    define_table_sources(path, None, {}, **dialect)  # type: ignore[arg-type]
    command = trainer_command(["--job=column_statistics", f"--key={label}"])
    source = state.config.data_config.SerializeToString()
    try:
        done = subprocess.run(command, input=source, capture_output=True, env=trainer_environment())
    except OSError as error:
        raise UserError(f"cannot run {command[0]}: {error.strerror}") from None
    if done.returncode < 0:
        raise UserError(f"the trainer was ended by {signal.Signals(-done.returncode).name}")
    if done.returncode:
        message = done.stderr.decode(errors="replace").split("ERROR: ", 1)[-1].strip()
        # Its advice is about a config's arguments, which are flags here.
        raise UserError(re.sub(rf" ({'|'.join(DIALECT_FLAGS)})=", r" --\1=", message))
    return TableStatistics.FromString(done.stdout)


def summary(table: Message, columns: list[Column]) -> str:
    label = columns[table.label]
    task, other = "classification", "regression"
    if label.type is Type.TARGET:
        task, other = other, task
    lines = [
        f"Read {table.rows:,} rows with a label, of {len(columns):,} columns.",
        f"The task is {task}: {literal(label.reference)} has {label.reason}.",
    ]
    statistics = label.statistics
    if statistics.whole_numbers == statistics.counted and 2 < statistics.distinct <= 100:
        lines[-1] += f" If that is wrong, give --task={other}."
    lines += [f"Note: {literal(c.reference)}: {c.note}." for c in columns if c.note]
    return "\n".join(lines)


def seen_from(folder: Path, path: str) -> str:
    if os.path.isabs(path):
        return path
    # `..` does not go back along a link, so it starts from the real folder.
    real = os.path.realpath(path) if ".." in Path(path).parts else os.path.abspath(path)
    return os.path.relpath(real, os.path.realpath(folder))


def config_from_table(arguments: argparse.Namespace) -> tuple[str, str]:
    """The config, which is to run in `arguments.folder`, and a summary for the user."""
    path, dialect = arguments.table, dialect_of(arguments)
    table = read_statistics(path, arguments.label, dialect)
    if not table.rows:
        raise UserError(f"{path} has no row with a label")
    columns = choose_types(table, arguments.task, dialect)
    if sum(column.type is not Type.LEFT_OUT for column in columns) < 2:
        raise UserError(f"{path} has nothing to learn from: its other columns are ids or constant")
    if not table.has_header or isinstance(columns[table.label].reference, int):
        dialect["header"] = table.has_header
    return config_text(table, columns, seen_from(arguments.folder, path), dialect), summary(
        table, columns
    )
