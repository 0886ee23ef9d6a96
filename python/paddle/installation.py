"""Locates the `paddle_trainer` binary."""

import os

from paddle.errors import UserError


def trainer_program() -> str:
    """$PADDLE_TRAINER, which the launcher script sets, or else the binary inside a wheel."""
    if program := os.environ.get("PADDLE_TRAINER"):
        return program
    from paddle.system_libraries import complaint_about  # Only wheels pay for the import.

    program = os.path.join(os.path.dirname(__file__), "bin", "paddle_trainer")
    if complaint := complaint_about(program):
        raise UserError(complaint)
    return program
