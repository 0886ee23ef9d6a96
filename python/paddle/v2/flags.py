"""`init`, which sets the flags of `paddle train` for this process."""

import os

from paddle.config.state import current
from paddle.log import logger
from py_paddle.flags import initPaddle

PREFIX = "PADDLE_INIT_"
CONFIG_ARGUMENTS = ("use_gpu", "use_mkldnn")
TRUE = ("1", "t", "true", "y", "yes")

LOAD = "load values with Parameters.from_tar or Parameters.from_checkpoint"
HANDLE = "do that in the event handler"
# v2 took these, and never read them.
IGNORED = {"init_model_path": LOAD, "start_pass": LOAD}
REFUSED = {
    "parallel_nn": "give trainer_count to use several devices",
    "resume": LOAD,
    **dict.fromkeys(
        [
            "keep_best",
            "keep_last",
            "min_delta",
            "monitor",
            "patience",
            "progress_bar",
            "tensorboard",
        ],
        HANDLE,
    ),
}


def init(**flags: object) -> None:
    """Each keyword is a flag, such as `use_gpu=False`. So is each variable PADDLE_INIT_NAME."""
    given = {
        name.removeprefix(PREFIX).lower(): value
        for name, value in os.environ.items()
        if name.startswith(PREFIX)
    }
    given |= {name: str(value) for name, value in flags.items()}
    for name in given.keys() & REFUSED.keys():
        raise ValueError(f"paddle.v2 does not take {name}; {REFUSED[name]}")
    for name in sorted(given.keys() & IGNORED.keys()):
        if given.pop(name) not in ("", "0", "None"):
            logger.warning("%s has no effect in paddle.v2; %s", name, IGNORED[name])
    initPaddle(*(f"--{name}={value}" for name, value in given.items()))
    for name in given.keys() & CONFIG_ARGUMENTS:
        current().arguments[name] = str(given[name].lower() in TRUE)
