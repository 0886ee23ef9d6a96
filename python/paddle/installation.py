"""Locates the `paddle_trainer` binary, and the user's Python packages."""

import os
import site

from paddle.errors import UserError


def trainer_program() -> str:
    """$PADDLE_TRAINER, which the launcher script sets, or else the binary of this package."""
    if program := os.environ.get("PADDLE_TRAINER"):
        return program
    # A program that imports the package from a build folder, or from under a prefix.
    root = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
    for ending in ("/python", "/lib/paddle"):
        program = root.removesuffix(ending) + "/bin/paddle_trainer"
        if root.endswith(ending) and os.path.isfile(program):
            return program
    from paddle.system_libraries import complaint_about  # Only wheels pay for the import.

    program = os.path.join(os.path.dirname(__file__), "bin", "paddle_trainer")
    if complaint := complaint_about(program):
        raise UserError(complaint)
    return program


def use_active_environment() -> None:
    """Lets this Python import from the virtual environment that the shell has activated."""
    if environment := os.environ.get("VIRTUAL_ENV"):
        import sysconfig

        site.addsitedir(sysconfig.get_path("purelib", "venv", {"base": environment}))
