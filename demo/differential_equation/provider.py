"""The times at which the equation is to hold."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np
from oscillator import DURATION

from paddle.trainer.PyDataProvider2 import CacheType, dense_vector, provider


@provider(input_types={"t": dense_vector(1)}, cache=CacheType.CACHE_PASS_IN_MEM)
def times(settings: Any, entry: str) -> Iterator[dict[str, Any]]:
    """The entry is the number of evenly spaced times."""
    for t in np.linspace(0, DURATION, int(entry)).tolist():
        yield {"t": [t], "time": t}
