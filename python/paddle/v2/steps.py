"""Decides when the work on a batch is done.

The reader and the event handler always run on the caller's thread, in v2's order. It is the machine
that may lag behind them. A batch runs when its result is first needed, or else on another thread
while the next batch is read. Its update waits until the parameters are needed. So a slow reader
overlaps with training, and a handler sees what it would if each step were taken at once.
"""

import threading
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

import numpy as np

from py_paddle.arrays import Array
from py_paddle.locking import Locked


class Result(NamedTuple):
    cost: float
    metrics: dict[str, float]


class Step:
    """The forward and backward pass over one batch."""

    def __init__(self, native: Locked, samples: int) -> None:
        self._native: Locked | None = native  # Until it has run.
        self._lock = native.lock
        self._samples = samples
        self._outcome: Result | Exception = RuntimeError("the batch was interrupted")
        self.may_update = False

    def has_run(self) -> bool:
        return self._native is None

    def run(self, started: threading.Event | None = None) -> None:
        """Sets `started` once it has the lock, for which any other use of the machine waits."""
        with self._lock:
            if started:
                started.set()
            if (native := self._native) is None:
                return
            try:
                cost = native.forwardBackward() / self._samples
                self._outcome = Result(cost, dict(native.batchMetrics()))
            except Exception as error:
                self._outcome = error
            finally:
                self._native = None

    def has_failed(self) -> bool:
        self.run()
        return isinstance(self._outcome, Exception)

    def result(self) -> Result:
        self.run()
        if isinstance(self._outcome, Exception):
            raise self._outcome
        return self._outcome


class Stepper:
    """Steps an SgdBinding, with at most one batch outstanding."""

    def __init__(self, native: Locked) -> None:
        self._native = native
        self._step: Step | None = None
        self._thread: ThreadPoolExecutor | None = None

    def feed(self, inputs: list[Any], samples: int) -> Step:
        self.wait()
        self._native.feed(inputs)
        self._step = Step(self._native, samples)
        return self._step

    def run_in_background(self) -> None:
        if self._step and not self._step.has_run():
            self._thread = self._thread or ThreadPoolExecutor(1, "paddle.v2")
            self._thread.submit(self._step.run, started := threading.Event())
            started.wait()

    def wait(self) -> None:
        """For the last batch's forward and backward pass."""
        if self._step:
            self._step.result()

    def synchronize(self, keeps_layers: bool = True) -> None:
        """Does all the work that the events so far have announced."""
        self.wait()
        if self._step and self._step.may_update:
            self._native.update(keeps_layers)

    def gradient(self, index: int) -> Array:
        self.synchronize()
        return np.frombuffer(self._native.gradient(index), np.float32)

    def stop(self) -> None:
        """Also after an exception. A step's own error is not raised again."""
        try:
            if self._step and not self._step.has_failed():
                self.synchronize()
        finally:
            self._step = None
            if self._thread:
                self._thread.shutdown()
                self._thread = None
            self._native.stop()
