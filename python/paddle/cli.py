"""The `paddle` command. It imports little, since most commands only start the trainer."""

import importlib
import os
import sys
from collections.abc import Callable

from paddle.commands import exit_status
from paddle.errors import UserError, did_you_mean
from paddle.installation import trainer_program

Command = Callable[[list[str]], int]


def trainer_command(flags: list[str]) -> list[str]:
    return [trainer_program(), *flags]


def trainer_environment() -> dict[str, str]:
    # OpenBLAS would start a spinning thread for each core, and the trainer brings its own.
    return {"OPENBLAS_NUM_THREADS": "1", **os.environ, "PADDLE_PYTHON": sys.executable}


def in_trainer(*flags: str) -> Command:
    """A command that replaces this process with `paddle_trainer`."""

    def run(arguments: list[str]) -> int:
        command = trainer_command([*flags, *arguments])
        try:
            os.execvpe(command[0], command, trainer_environment())
        except OSError as error:
            raise UserError(f"cannot run {command[0]}: {error.strerror}") from None

    return run


def without_dialect_flag(arguments: list[str]) -> list[str]:
    """Moves a leading --python into the environment, as `paddle_trainer` does."""
    if not arguments or not arguments[0].startswith("--python="):
        return arguments
    os.environ["PADDLE_PYTHON_DIALECT"] = arguments[0].partition("=")[2]
    return arguments[1:]


def in_module(name: str) -> Command:
    """A command that is imported only when it is used."""

    def run(arguments: list[str]) -> int:
        others = [rest for word in arguments for rest in without_dialect_flag([word])]
        return int(importlib.import_module(name).main(others))

    return run


def python(arguments: list[str]) -> int:
    """Restarts Python with the trainer's hash seed, so that sets have the same order as there."""
    command = [sys.executable, "-P", "-m", "paddle.python2", *without_dialect_flag(arguments)]
    os.execve(sys.executable, command, {**os.environ, "PYTHONHASHSEED": "0"})


def check(arguments: list[str]) -> int:
    if arguments and not arguments[0].startswith("-"):
        arguments = [f"--config={arguments[0]}", *arguments[1:]]
    return in_trainer("--job=check")(arguments)


def score(arguments: list[str]) -> int:
    if not arguments:
        raise UserError("usage: paddle test --model_dir=FOLDER [--input=FILE] [--output=FILE]")
    return in_trainer("--job=test", "--report")(arguments)


def pserver(arguments: list[str]) -> int:
    raise UserError(
        "there are no parameter servers: the trainers exchange gradients over MPI. Start them all "
        "with one command, without --trainer_id:\n"
        "  mpirun -n TRAINERS --host HOST1,HOST2,... --bind-to none paddle train FLAGS"
    )


COMMANDS: dict[str, tuple[Command, str]] = {
    "new": (
        in_module("paddle.commands.new"),
        "write a config for a table, or a small example project",
    ),
    "check": (check, "check a config and its data, without training"),
    "plot": (in_module("paddle.commands.plot"), "draw the curves of one or several runs"),
    "train": (in_trainer(), "train or test a model"),
    "sweep": (in_module("paddle.commands.sweep"), "train with each combination of some values"),
    "compare": (in_module("paddle.commands.compare"), "rank runs, as a table or a plot"),
    "test": (score, "score a model on labelled data"),
    "predict": (in_trainer("--job=predict"), "write a model's predictions as CSV or JSON Lines"),
    "generate": (in_trainer("--job=generate"), "continue texts with a Transformer decoder"),
    "dump_config": (
        in_module("paddle.utils.dump_config"),
        "print the protobuf that a config emits",
    ),
    "merge_model": (
        in_trainer("--job=merge_model"),
        "pack a config and a checkpoint into one file",
    ),
    "export": (
        in_module("paddle.export.command"),
        "write a model as ONNX, safetensors or a Hugging Face folder",
    ),
    "convert": (in_module("paddle.commands.convert"), "turn a v2 tar into a checkpoint, or back"),
    "make_diagram": (
        in_module("paddle.utils.make_model_diagram"),
        "draw a config as a picture or a Graphviz file",
    ),
    "python": (python, "run a Python 2 script"),
    "version": (in_trainer("--version"), "print the version and the build's options"),
    "usage": (lambda arguments: 0, "do nothing; v1's scripts call it to upload statistics"),
    "pserver": (pserver, "show the mpirun command that replaces parameter servers"),
}

GROUPS = {
    "Train": ["new", "check", "train", "plot", "sweep", "compare"],
    "Use a model": ["test", "predict", "generate", "export", "merge_model", "convert"],
    "Look at a config": ["dump_config", "make_diagram"],
}


def help_text() -> str:
    grouped = [name for names in GROUPS.values() for name in names]
    lines = ["Usage: paddle COMMAND [ARGUMENTS]"]
    for title, names in {**GROUPS, "Other": [n for n in COMMANDS if n not in grouped]}.items():
        lines += ["", f"{title}:", *(f"  {name:14}{COMMANDS[name][1]}" for name in names)]
    lines += ["", "`paddle help NAME` explains a command, or a config helper such as fc_layer."]
    return "\n".join(lines)


def explain(name: str) -> int:
    if name in COMMANDS:
        return COMMANDS[name][0](["--help"])
    from paddle.commands.reference import helpers, plain_entry

    if name not in helpers():
        hint = did_you_mean(name, [*COMMANDS, *helpers()])
        raise UserError(f"there is no command or helper '{name}'{hint}")
    print(plain_entry(name))
    return 0


@exit_status.command
def main(arguments: list[str]) -> int:
    name, *rest = arguments or ["--help"]
    if name == "help" and rest:
        return explain(rest[0])
    if name in ("--help", "-h", "help"):
        print(help_text())
        return 0
    name = "version" if name == "--version" else name
    if name not in COMMANDS:
        raise UserError(
            f"there is no command '{name}'{did_you_mean(name, COMMANDS)}\n{help_text()}"
        )
    return COMMANDS[name][0](rest)
