"""The run.

These settings stand in for flags of `paddle train`, so that a config holds its whole experiment.
"""

import math
import os

from paddle.config.fields import as_float, as_int, positive_int, set_fields
from paddle.config.settings import Settings
from paddle.config.state import current
from paddle.errors import ConfigError

__all__ = ["run_settings"]


def run_settings(
    *,
    num_passes: int | None = None,
    patience: int | None = None,
    monitor: str | None = None,
    min_delta: float | None = None,
    keep_best: bool | None = None,
    save_dir: str | os.PathLike[str] | None = None,
    saving_period: int | None = None,
    keep_last: int | None = None,
) -> None:
    """Sets how long to train and what to save. A flag of the same name wins over each argument.

    Calls add up, and the last value wins.

    Args:
        num_passes: the most passes to train. A negative number means no limit.
        patience: stops after so many passes without a new best.
        monitor: the metric of the test by which a pass is the best; by default "cost".
        min_delta: what a pass must gain to be the new best.
        keep_best: saves the best pass as `best`. It is on if one of the three above is given.
        save_dir: the folder for checkpoints and metrics.
        saving_period: saves only the passes whose number is a multiple of this, and the last.
        keep_last: deletes all but so many of the newest checkpoints.

    Example:
        run_settings(num_passes=50, patience=5, keep_last=1, save_dir="models")
    """
    if num_passes is not None and as_int(num_passes, "num_passes") == 0:
        raise ConfigError("num_passes=0 would train and save nothing")
    for name, count in {"patience": patience, "keep_last": keep_last}.items():
        if count is not None and as_int(count, name) < 0:
            raise ConfigError(f"{name} must be 0 or more, not {count}")
    if min_delta is not None and not 0 <= as_float(min_delta, "min_delta") < math.inf:
        raise ConfigError(f"min_delta must be finite, and 0 or more, not {min_delta}")
    if saving_period is not None:
        positive_int(saving_period, "saving_period")
    if save_dir is not None:
        if not isinstance(save_dir, str | os.PathLike) or not os.fspath(save_dir):
            raise ConfigError(f"save_dir must be the name of a folder, not {save_dir!r}")
        Settings(save_dir=os.fspath(save_dir))
    run = current().config.run_settings
    set_fields(run, num_passes=num_passes, saving_period=saving_period, keep_last=keep_last)
    set_fields(run, patience=patience, monitor=monitor, min_delta=min_delta, keep_best=keep_best)
