"""Runs `paddle_trainer` as a child of this program. Its side is paddle/cli/Caller.h."""

import json
import os
import signal
import subprocess
from collections.abc import Iterable, Mapping
from typing import Any

from paddle.arrow.frames import memory_file
from paddle.cli import trainer_command, trainer_environment
from paddle.errors import UserError


def read_all(descriptor: int) -> bytes:
    with open(descriptor, "rb", closefd=False) as file:
        file.seek(0)
        return file.read()


def python_path() -> dict[str, str]:
    """Lets the trainer's children import this package, even if only `sys.path` led to it."""
    root = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
    if root.endswith("-packages"):
        return {}
    return {"PYTHONPATH": os.pathsep.join(filter(None, (root, os.environ.get("PYTHONPATH"))))}


class Job:
    """A running trainer. If this program dies, the trainer saves and stops."""

    def __init__(
        self,
        flags: Iterable[str],
        *,
        environment: Mapping[str, str] | None = None,
        descriptors: Iterable[int] = (),
        stdout: int | None = None,
        stderr: int | None = None,
    ) -> None:
        """The trainer inherits `descriptors`."""
        command = trainer_command([*flags])
        self.channel = memory_file("facts")
        self.facts: dict[str, Any] = {}  # What the trainer has told, once it has ended.
        own = {**(environment or {}), "PADDLE_CALLER": str(self.channel)}
        try:
            self.process = subprocess.Popen(
                command,
                env=trainer_environment() | python_path() | own,
                pass_fds=[self.channel, *descriptors],
                stdin=subprocess.DEVNULL,
                stdout=stdout,
                stderr=stderr,
            )
        except OSError as error:
            os.close(self.channel)
            raise UserError(f"cannot run {command[0]}: {error.strerror}") from None

    def wait(self) -> int:
        status = self.process.wait()
        if self.channel >= 0:
            channel, self.channel = self.channel, -1
            for line in read_all(channel).splitlines():
                self.facts |= json.loads(line)
            os.close(channel)
        return status

    def failure(self) -> str | None:
        """Waits for the end, and says what went wrong."""
        status = self.wait()
        if status == 0:
            return None
        if status < 0 or status > 128:
            number = -status if status < 0 else status - 128
            return f"the trainer was ended by a signal: {signal.strsignal(number)}"
        return str(self.facts.get("error", f"the trainer ended with status {status}"))
