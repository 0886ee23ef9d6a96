"""Stops a script that uses Python 2's dict order with parameters trained in insertion order.

The trainer opens a checkpoint before it runs a file. A script may build its vocabulary first and
load the checkpoint later, when it is too late to choose.
"""

from paddle.errors import UserError
from paddle.python2 import project

is_unused = True
_checkpoint: str | None = None


def note_use() -> None:
    """Records a use of the order or of `hash()`. A config's does not count: it makes no inputs."""
    global is_unused
    if not project.current().is_running_config:
        refuse_for(_checkpoint)
        is_unused = False


def expect_insertion_order(checkpoint: str) -> None:
    global _checkpoint
    if not is_unused:
        refuse_for(checkpoint)
    _checkpoint = checkpoint


def refuse_for(checkpoint: str | None) -> None:
    if checkpoint:
        raise UserError(
            f"{checkpoint} goes back to release 0.12, where dicts and sets had Python 3's order, "
            "and this script uses Python 2's. Run it with `paddle python --insertion_order`"
        )
