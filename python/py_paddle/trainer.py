"""The loop of `paddle train`, a step at a time."""

import os
import sys

from paddle.config.check_costs import COST_TYPES, NO_COST
from paddle.config.state import Message
from paddle.errors import ConfigError
from paddle.log import logger
from paddle.python2 import project
from paddle.trainer.config_parser import parse_config
from py_paddle import _native
from py_paddle.arguments import Arguments
from py_paddle.configs import TrainerConfig
from py_paddle.locking import Locked
from py_paddle.machine import GradientMachine, Output, slots_of

FORK_REFUSAL = (
    "this Trainer's data sources belong to the process that made it; "
    "call Trainer.create after the fork"
)


class Trainer:
    def __init__(self, config: Message, machine: GradientMachine | None = None) -> None:
        """Trains `machine` in place, from the values that it has. Others are initialized."""
        wrapped = TrainerConfig(config)
        self._batch_size = wrapped.toProto().opt_config.batch_size
        self._machine = machine or GradientMachine(wrapped.getModelConfig())
        layers = wrapped.toProto().model_config.layers
        self._lacks_cost = not any(layer.type in COST_TYPES for layer in layers)
        self._is_strict = project.config_is_new()
        os.environ.setdefault("PADDLE_PYTHON", sys.executable)  # Runs the config's providers.
        own = self._machine._native
        with own.lock:
            native = _native.TrainerBinding(own.native, wrapped.toProtoString())
        reads = any(map(wrapped.toProto().HasField, ("data_config", "test_data_config")))
        self._native = Locked(native, sharing_with=own, fork_refusal=FORK_REFUSAL if reads else "")

    @staticmethod
    def create(config: Message, machine: GradientMachine | None = None) -> "Trainer":
        return Trainer(config, machine)

    @staticmethod
    def createByCommandLine() -> "Trainer":
        if not _native.configPath():
            raise ValueError("there is no config: give initPaddle --config=FILE")
        return Trainer(parse_config(_native.configPath(), _native.configArguments()))

    def startTrain(self) -> None:
        """Does nothing: training starts with the first batch."""

    def finishTrain(self) -> None:
        """Saves the last pass, if --saving_period has not."""
        self._native.finish()

    def getPassId(self) -> int:
        """The pass that is trained next, or now. After --resume, a loop should start from it."""
        return int(self._native.passId())

    def shouldStop(self) -> bool:
        """Whether --patience passes have gone by without a new best."""
        return bool(self._native.shouldStop())

    def startTrainPass(self) -> None:
        self._native.startPass()

    def finishTrainPass(self) -> None:
        """Logs the pass, tests and saves. Does nothing if the pass had no batch."""
        self._native.finishPass()

    def _runner(self) -> Locked:
        self._machine._last_runner = self._native
        return self._native

    def _check_cost(self) -> None:
        """Called only in training, since a Trainer may be made just to run forward."""
        if not self._lacks_cost:
            return
        if self._is_strict:
            raise ConfigError(NO_COST)
        logger.warning(NO_COST)
        self._lacks_cost = False

    def trainOneDataBatch(self, size: int, inputs: Arguments) -> None:
        """After --resume inside a pass, the batches that were trained already are skipped."""
        self._check_cost()
        self._runner().train(inputs._as_inputs(), int(size))

    def _require_batch_size(self, size: int) -> None:
        if size != self._batch_size:
            raise ValueError(f"the source makes batches of {self._batch_size}, and not of {size}")

    def trainOneBatch(self, size: int) -> bool:
        """Trains on the next batch of the config's data. Returns False at the end of the pass."""
        self._require_batch_size(size)
        self._check_cost()
        return bool(self._runner().trainOnNext())

    def forwardOneBatch(self, size: int) -> bool:
        """The same in test mode, and without training."""
        self._require_batch_size(size)
        return bool(self._runner().forwardNext())

    def startTestPeriod(self) -> None:
        """Swaps the averaged values in, until `finishTestPeriod`."""
        self._native.startTest()

    def testOneDataBatch(self, size: int, inputs: Arguments) -> None:
        self._runner().test(inputs._as_inputs(), int(size))

    def finishTestPeriod(self) -> None:
        self._native.finishTest()

    def getForwardOutput(self) -> list[Output]:
        slots = slots_of(self._native, self._machine._model.output_layer_names)
        return [slot.as_dict() for slot in slots]

    def getLayerOutput(self, name: str) -> Arguments:
        return Arguments(slots_of(self._native, [name]))
