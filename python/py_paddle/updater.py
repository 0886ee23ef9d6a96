"""The config's optimizer, for a hand-written loop."""

from paddle.config.state import Message
from py_paddle import _native
from py_paddle.configs import OptimizationConfig, serialized_part
from py_paddle.constants import PASS_TRAIN
from py_paddle.errors import refuse_remote
from py_paddle.locking import Locked
from py_paddle.machine import GradientMachine
from py_paddle.parameter import Parameter


class ParameterUpdater:
    """Call `init`; for each pass `startPass` and `finishPass`; and between those, for each batch,
    `startBatch`, the machine's `forwardBackward`, and `finishBatch`."""

    def __init__(self, config: Message) -> None:
        self._config = serialized_part(opt_config=OptimizationConfig(config).toProto())
        self._natives: tuple[Locked, Locked] | None = None
        self._pass = 0
        self._batch_size: int | None = None

    @staticmethod
    def createLocalUpdater(config: Message) -> "ParameterUpdater":
        return ParameterUpdater(config)

    createRemoteUpdater = createNewRemoteUpdater = staticmethod(refuse_remote)
    getParametersRemote = staticmethod(refuse_remote)

    def init(self, machine: GradientMachine) -> None:
        """A pruning hook picks its weights here, so load or randomize the values first."""
        own = machine._native
        with own.lock:
            self._natives = (
                own,
                Locked(_native.UpdaterBinding(own.native, self._config), sharing_with=own),
            )

    def _machine_and_updater(self) -> tuple[Locked, Locked]:
        if not self._natives:
            raise RuntimeError("call init(machine) first")
        return self._natives

    @property
    def _updater(self) -> Locked:
        return self._machine_and_updater()[1]

    def startPass(self) -> None:
        self._machine_and_updater()[0].startPass(self._pass)

    def finishPass(self) -> None:
        self._updater.finishPass()
        self._pass += 1

    def startBatch(self, size: int) -> int:
        self._batch_size = int(size)
        return PASS_TRAIN

    def update(self, parameter: Parameter) -> None:
        """Does nothing: `finishBatch` updates all parameters at once."""

    def finishBatch(self, cost: float = 0.0) -> None:
        """Updates the parameters, and clears the gradients."""
        machine, updater = self._machine_and_updater()
        if self._batch_size is None:
            raise RuntimeError("call startBatch(size) before finishBatch()")
        updater.update(machine.native, self._batch_size, self._pass)
        self._batch_size = None

    def catchUpWith(self) -> None:
        """Applies the weight decay that lazily updated sparse rows have skipped."""
        self._updater.catchUp()

    def apply(self) -> None:
        """Swaps the averaged values in, until `restore`."""
        self._updater.apply()

    def restore(self) -> None:
        self._updater.restore()
