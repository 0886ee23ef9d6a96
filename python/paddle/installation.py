"""Where the compiled trainer is."""

import os
from pathlib import Path

from paddle.errors import UserError


def trainer_program() -> str:
    """A wheel has it inside this package. Any other `paddle` command says where it is."""
    if program := os.environ.get("PADDLE_TRAINER"):
        return program
    from paddle.system_libraries import complaint_about  # Only wheels pay for the import.

    program = str(Path(__file__).with_name("bin") / "paddle_trainer")
    if complaint := complaint_about(program):
        raise UserError(complaint)
    return program
