"""A network with its parameters, and its evaluators."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence

from paddle.config.state import Message
from paddle.python2 import project
from paddle.python2.containers import order_watch
from py_paddle import _native
from py_paddle.arguments import Arguments
from py_paddle.arrays import Array
from py_paddle.configs import ModelConfig, TrainerConfig, serialized_part
from py_paddle.constants import (
    CREATE_MODE_NORMAL,
    CREATE_MODE_TESTING,
    PARAMETER_GRADIENT,
    PARAMETER_MOMENTUM,
    PARAMETER_VALUE,
    PASS_GC,
    PASS_TEST,
    PASS_TRAIN,
)
from py_paddle.errors import checked
from py_paddle.generator import SequenceGenerator
from py_paddle.layer_outputs import LayerOutputs
from py_paddle.locking import Locked
from py_paddle.parameter import Parameter
from py_paddle.slot import Slot

DEFAULT_TYPES = (PARAMETER_VALUE, PARAMETER_GRADIENT, PARAMETER_MOMENTUM)

Output = dict[str, Array | None]


class UpdateCallback:
    def apply(self, parameter: Parameter) -> None:
        """Is called for each trained parameter, once its gradient is complete."""


Callback = UpdateCallback | Callable[[Parameter], object] | None


class Evaluator:
    """All of a config's evaluators, over the batches that `GradientMachine.eval` has added."""

    def __init__(self, machine: Locked) -> None:
        self._machine = machine
        self._state = _native.EvaluatorState()

    def start(self) -> None:
        with self._machine.lock:
            self._state.clear()

    def finish(self) -> None:
        self._machine.logSummaries(self._state)

    def __str__(self) -> str:
        return str(self._machine.report(self._state))

    def _metrics(self) -> dict[str, float]:
        return dict(self._machine.metrics(self._state))

    def getNames(self) -> list[str]:
        """v1's names: an evaluator's own or, if it has several figures, NAME.FIGURE for each."""
        return list(self._metrics())

    def getValue(self, name: str) -> float:
        """Also takes a name of metrics.jsonl, and "recall" for v1's "recal"."""
        metrics: dict[str, float] = dict(self._machine.loggedMetrics(self._state)) | self._metrics()
        for spelling in (name, name[:-1] if name.endswith(".recall") else name):
            if spelling in metrics:
                return metrics[spelling]
        raise KeyError(f"there is no metric '{name}'; there are {self.getNames()}")


class GradientMachine:
    def __init__(
        self,
        model_config: Message,
        mode: int = CREATE_MODE_NORMAL,
        types: Iterable[int] = DEFAULT_TYPES,
    ) -> None:
        """All parameters start at 0. `types` are the buffers that `getBuf` is sure to give."""
        self._model = ModelConfig(model_config).toProto()
        self._native = Locked(_native.MachineBinding(serialized_part(model_config=self._model)))
        self._last_runner = self._native  # The machine or trainer that ran the last batch.
        buffers = () if mode == CREATE_MODE_TESTING else tuple(types)
        self._parameters = [
            Parameter(self._native, index, config, buffers)
            for index, config in enumerate(self._model.parameters)
        ]
        self._trained = [each for each in self._parameters if not each._config.is_static]

    @staticmethod
    def createFromConfigProto(
        model_config: Message, mode: int = CREATE_MODE_NORMAL, types: Iterable[int] = DEFAULT_TYPES
    ) -> "GradientMachine":
        return GradientMachine(model_config, mode, types)

    createByModelConfig = createFromConfigProto

    @staticmethod
    def createByConfigProtoStr(
        serialized: bytes, mode: int = CREATE_MODE_NORMAL, types: Iterable[int] = DEFAULT_TYPES
    ) -> "GradientMachine | None":
        model = ModelConfig.createFromProtoString(serialized)
        return GradientMachine(model, mode, types) if model else None

    @staticmethod
    def loadFromConfigFile(path: str, model_dir: str | None = None) -> "GradientMachine":
        machine = GradientMachine(TrainerConfig.createFromTrainerConfigFile(path).getModelConfig())
        machine.loadParameters(model_dir or os.path.dirname(path) or ".")
        return machine

    # ---- Parameters

    def loadParameters(self, folder: str | os.PathLike[str]) -> None:
        project.expect_parameters_in(folder)
        if _native.hasInsertionOrder(folder):
            order_watch.expect_insertion_order(os.fspath(folder))
        self._native.loadFolder(folder)

    def randParameters(self) -> None:
        self._native.randomize()

    def getParameterSize(self) -> int:
        return len(self._parameters)

    def getParameter(self, index: int) -> Parameter:
        return self._parameters[checked(index, len(self._parameters), "parameter")]

    def getParameters(self) -> Iterator[Parameter]:
        return iter(self._parameters)

    def getNonStaticParameterSize(self) -> int:
        return len(self._trained)

    def getNonStaticParameter(self, index: int) -> Parameter:
        return self._trained[checked(index, len(self._trained), "trained parameter")]

    def getNonStaticParameters(self) -> Iterator[Parameter]:
        return iter(self._trained)

    # ---- Running

    def forward(self, inputs: Arguments, outputs: Arguments, pass_type: int) -> None:
        if pass_type not in (PASS_TRAIN, PASS_TEST, PASS_GC):
            raise ValueError(f"the pass type is {pass_type!r}; use PASS_TRAIN or PASS_TEST")
        with self._native.lock:
            self._last_runner = self._native
            self._native.forward(inputs._as_inputs(), bool(pass_type != PASS_TEST))
            outputs._slots = slots_of(self._native, self._model.output_layer_names)

    def forwardTest(self, inputs: Arguments) -> list[Output]:
        """For each output layer, its "value", "id" and "prob"; None where it has none."""
        outputs = Arguments()
        self.forward(inputs, outputs, PASS_TEST)
        return [slot.as_dict() for slot in outputs._slots]

    def backward(self, callback: Callback = None) -> None:
        """Accumulates into the gradients."""
        self._native.backward()
        if callback is not None:
            for parameter in self._trained:
                (callback if callable(callback) else callback.apply)(parameter)

    def forwardBackward(
        self, inputs: Arguments, outputs: Arguments, pass_type: int, callback: Callback = None
    ) -> None:
        with self._native.lock:
            self.forward(inputs, outputs, pass_type)
            self.backward(callback)

    def getLayerOutput(self, name: str) -> Arguments:
        return Arguments(slots_of(self._last_runner, [name]))

    def getLayerOutputs(self, names: str | Iterable[str]) -> dict[str, LayerOutputs]:
        """The outputs of any layers in the last forward pass."""
        names = [names] if isinstance(names, str) else list(names)
        slots = slots_of(self._last_runner, names)
        return {name: LayerOutputs(slot.as_dict()) for name, slot in zip(names, slots, strict=True)}

    def makeEvaluator(self) -> Evaluator:
        self._native.enableEvaluators()
        return Evaluator(self._native)

    def eval(self, evaluator: Evaluator) -> None:
        """Adds the last batch to the evaluator."""
        if evaluator._machine is not self._native:
            raise ValueError("the evaluator was made by another machine")
        self._native.evaluate(evaluator._state)

    def asSequenceGenerator(
        self,
        dict: Sequence[str] = (),
        begin_id: int = 0,
        end_id: int = 0,
        max_length: int = 100,
        beam_size: int = -1,
    ) -> SequenceGenerator:
        steps = Locked(self._native.forStepwiseDecoding(), sharing_with=self._native)
        return SequenceGenerator(steps, self._model, dict, begin_id, end_id, max_length, beam_size)

    def start(self) -> None:
        """Does nothing, like `finish`, `onPassEnd` and `prefetch`."""

    finish = onPassEnd = start

    def prefetch(self, inputs: Arguments) -> None:
        pass


def slots_of(runner: Locked, layers: Iterable[str]) -> list[Slot]:
    with runner.lock:
        return [Slot.from_output(*runner.output(name, 0)) for name in layers]
