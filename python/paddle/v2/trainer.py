"""`SGD`, the trainer."""

import itertools
import time
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

from paddle.config.state import Message
from paddle.log import logger
from paddle.trainer_config_helpers.layer_output import Layers
from paddle.v2 import event
from paddle.v2.data_feeder import DataFeeder, Feeding, about_batch
from paddle.v2.optimizer import Optimizer
from paddle.v2.parameters import Owner, Parameters
from paddle.v2.steps import Stepper
from paddle.v2.streams import File
from paddle.v2.topology import Topology
from py_paddle import _native
from py_paddle.configs import serialized_part
from py_paddle.locking import Locked
from py_paddle.machine import GradientMachine

__all__ = ["SGD"]

Reader = Callable[[], Iterable[Any]]
Handler = Callable[[event.Event], object]

# A reader that takes less for a batch would not repay the handover to another thread.
SLOW_READ_SECONDS = 1e-3


class Batch(NamedTuple):
    inputs: list[Any]
    samples: int
    where: str


def read_batches(reader: Reader, feeder: DataFeeder, what: str) -> Iterator[Batch]:
    for number, given in enumerate(reader()):
        where = f"{what}, batch {number}"
        if not isinstance(given, Iterable) or not (samples := list(given)):
            raise ValueError(f"{where}: expected a list of samples, but got {given!r}")
        with about_batch(where):
            inputs = feeder._as_inputs(samples)
        yield Batch(inputs, len(samples), where)


def require_reader(reader: object) -> None:
    if not callable(reader):
        raise TypeError(
            "reader must be a function that returns the batches, such as paddle.batch(...) gives, "
            f"and not a {type(reader).__name__}"
        )


class SGD:
    """Trains the parameters under `cost`, a layer or a list, with the optimizer `update_equation`.

    From now on `parameters` reads and writes the values that are being trained.
    """

    def __init__(
        self,
        cost: Layers,
        parameters: Parameters,
        update_equation: Optimizer,
        extra_layers: Layers | None = None,
        is_local: bool = True,
        pserver_spec: str | None = None,
        use_etcd: bool = True,
    ) -> None:
        if not isinstance(parameters, Parameters):
            raise TypeError(f"parameters must be a Parameters, not {type(parameters).__name__}")
        if not isinstance(update_equation, Optimizer):
            raise TypeError(
                "update_equation must be one of paddle.v2's optimizers, such as optimizer.Adam(), "
                f"not {type(update_equation).__name__}"
            )
        if not is_local:
            raise ValueError(
                "is_local=False needs parameter servers, and there are none; see "
                "doc/how-to/train-on-several-machines.md"
            )
        topology = Topology(cost, extra_layers)
        self._data_types = topology.data_type()
        parameters._require_fit(topology.proto())
        config = update_equation.trainer_config(topology.proto_with_lines(), topology.state)
        self.__gradient_machine__ = machine = GradientMachine(config.model_config)
        self._model = config.model_config
        for layer in self._model.layers:
            layer.ClearField("source_line")

        own = machine._native
        binding = _native.SgdBinding(own.native, serialized_part(opt_config=config.opt_config))
        self._native = Locked(binding, sharing_with=own)
        self._stepper = Stepper(self._native)
        by_name = {parameter.getName(): parameter for parameter in machine.getParameters()}
        self._owner = Owner(by_name, self._stepper.gradient)
        self._parameters = parameters
        parameters._add_missing(topology.proto(), topology.state.initializers)
        self._take_parameters()

    def _take_parameters(self) -> None:
        """Another trainer may have had them since, also from within a handler or a reader."""
        self._parameters._hand_to(self._owner)

    def get_topology_proto(self) -> Message:
        return self._model

    def train(
        self,
        reader: Reader,
        num_passes: int = 1,
        event_handler: Handler | None = None,
        feeding: Feeding = None,
    ) -> None:
        """`reader()` gives the batches of a pass, each a list of samples.

        Each call starts the learning rate's schedule and the average afresh.
        """
        require_reader(reader)
        if event_handler is not None and not callable(event_handler):
            raise TypeError(f"event_handler must be a function, not {event_handler!r}")
        feeder = DataFeeder(self._data_types, feeding)
        machine = self.__gradient_machine__._native
        if machine.before_call:
            raise RuntimeError("train cannot be called while this trainer is training")
        self._take_parameters()
        self._native.start()
        machine.before_call = self._stepper.synchronize
        try:
            for pass_id in range(num_passes):
                batches = read_batches(reader, feeder, f"pass {pass_id}")
                self._train_pass(pass_id, batches, event_handler)
        finally:
            machine.before_call = None
            self._stepper.stop()

    def _train_pass(self, pass_id: int, batches: Iterator[Batch], handler: Handler | None) -> None:
        def notify(happened: event.Event) -> None:
            if handler:
                handler(happened)
            self._take_parameters()

        machine, stepper = self.__gradient_machine__, self._stepper
        notify(event.BeginPass(pass_id))
        for batch_id in itertools.count():
            stepper.run_in_background()
            began = time.perf_counter()
            if (batch := next(batches, None)) is None:
                break
            reads_slowly = time.perf_counter() - began > SLOW_READ_SECONDS
            stepper.wait()
            notify(event.BeginIteration(pass_id, batch_id))
            with about_batch(batch.where):
                step = stepper.feed(batch.inputs, batch.samples)
            if not reads_slowly:
                stepper.wait()
            notify(event.EndForwardBackward(pass_id, batch_id, machine))
            step.may_update = True
            notify(event.EndIteration(pass_id, batch_id, machine, step))

        if batch_id == 0 and pass_id == 0:
            raise ValueError("the reader gave no batches")
        if batch_id == 0:
            logger.warning(
                "The reader gave no batches in pass %d; each call must start anew", pass_id
            )
        self._take_parameters()
        stepper.synchronize(keeps_layers=handler is not None)
        self._native.finishPass()
        notify(event.EndPass(pass_id, dict(self._native.passMetrics()), machine))

    def test(self, reader: Reader, feeding: Feeding = None) -> event.TestResult:
        """Runs all batches in test mode, with the current values and not the averaged ones."""
        require_reader(reader)
        feeder = DataFeeder(self._data_types, feeding)
        self._stepper.synchronize()
        self._native.startTest()
        cost, samples = 0.0, 0
        for batch in read_batches(reader, feeder, "test"):
            self._take_parameters()
            with about_batch(batch.where):
                cost += self._native.test(batch.inputs)
            samples += batch.samples
        if samples == 0:
            raise ValueError("the test reader gave no batches")
        return event.TestResult(cost / samples, dict(self._native.finishTest()))

    def save_parameter_to_tar(self, f: File) -> None:
        """Writes the averaged values, if averaging is on. Training goes on from the others."""
        self._take_parameters()
        self._stepper.synchronize()
        with self._native.lock:
            self._native.apply()
            try:
                self._parameters.to_tar(f)
            finally:
                self._native.restore()
