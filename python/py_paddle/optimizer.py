"""The config's optimizer for one parameter, on buffers that the caller owns."""

from collections.abc import Sequence

import numpy as np

from paddle.config.state import Message
from py_paddle.configs import ModelConfig, OptimizationConfig, ParameterConfig
from py_paddle.constants import NO_SPARSE_ID, PARAMETER_GRADIENT, PARAMETER_VALUE
from py_paddle.errors import UnsupportError, checked
from py_paddle.machine import GradientMachine
from py_paddle.updater import ParameterUpdater
from py_paddle.vectors import Vector

Buffers = Sequence[Vector | None]  # By type, as `Parameter.getBufs` gives them.
Parts = dict[int | None, Buffers]  # By row, or under None for the whole parameter.


class Workspace:
    """A machine with one parameter, and its updater. Buffers are copied in and out."""

    def __init__(self, optimization: Message, config: Message, values: Vector | None) -> None:
        model = ModelConfig.MESSAGE(type="nn", input_layer_names=["x"], output_layer_names=["x"])
        model.layers.add(name="x", type="data", size=1)
        model.parameters.append(config)
        self.machine = GradientMachine(model)
        parameter = self.machine.getParameter(0)
        if values is not None and (own := parameter.getBuf(PARAMETER_VALUE)) is not None:
            own.copyFrom(values)
        self.updater = ParameterUpdater(optimization)
        self.updater.init(self.machine)  # A pruning hook changes the values here.
        self.buffers = {i: each for i, each in enumerate(parameter.getBufs()) if each is not None}
        if values is not None:
            values.copyFrom(self.buffers[PARAMETER_VALUE])
        self.rows = config.dims[0] if config.dims else 1

    def exchange(self, parts: Parts, inwards: bool) -> None:
        for type, own in self.buffers.items():
            if type == PARAMETER_GRADIENT and not inwards:
                continue
            values = own._read().reshape(self.rows, -1)
            for row, given in parts.items():
                part = values.reshape(-1) if row is None else values[row]
                if type >= len(given) or (buffer := given[type]) is None:
                    continue
                if inwards:
                    part[:] = buffer._read()
                else:
                    buffer._write(part)
            if inwards and own.isGpu():
                own._write(values.reshape(-1))


class ParameterOptimizer:
    """Call `init`; for each pass `startPass` and `finishPass`; and between those, for each batch,
    `startBatch`, `update` and `finishBatch`."""

    def __init__(self, config: Message) -> None:
        self._optimization = OptimizationConfig(config).toProto()
        if self._optimization.max_gradient_norm:
            raise UnsupportError("max_gradient_norm spans all parameters; use a ParameterUpdater")
        self._config: Message | None = None
        self._workspace: Workspace | None = None
        self._is_by_row = False
        self._pass = 0
        self._samples: int | None = None  # So far; None outside a batch.
        self._stepped_samples = 0
        self._parts: Parts = {}  # Those of this batch or, after it, of the last.

    @staticmethod
    def create(config: Message) -> "ParameterOptimizer":
        return ParameterOptimizer(config)

    def getParameterTypes(self) -> list[int]:
        """The buffers that it uses, for `GradientMachine.createFromConfigProto`."""
        smallest = ParameterConfig.MESSAGE(name="w", size=1, dims=[1, 1])
        return list(Workspace(self._optimization, smallest, None).buffers)

    def init(self, numRows: int, config: Message) -> None:
        """The number of rows is taken from the parameter's config."""
        self._config, self._workspace = ParameterConfig(config).toProto(), None
        self._stepped_samples, self._parts = 0, {}

    def startPass(self) -> None:
        """Does nothing: `finishPass` counts the passes."""

    def finishPass(self) -> None:
        """Applies the weight decay that `num_batches_regularization` has left pending."""
        if self._workspace and not self._is_by_row:
            self._workspace.exchange(self._parts, inwards=True)
            self._workspace.updater.finishPass()
            self._workspace.exchange(self._parts, inwards=False)
            self._workspace.buffers[PARAMETER_GRADIENT]._read().fill(0)
        self._pass += 1

    def startBatch(self, numSamplesProcessed: int) -> None:
        """The schedule goes by the samples so far, those of this batch included."""
        self._samples, self._parts = int(numSamplesProcessed), {}

    def update(self, vecs: Buffers, conf: Message = None, sparseId: int = NO_SPARSE_ID) -> None:
        """Makes the step. With `sparseId` the buffers are a row's, and `finishBatch` makes it."""
        if self._config is None or self._samples is None:
            raise RuntimeError("call init(rows, config) and startBatch(samples) before update()")
        config, buffers = self._config, list(vecs)
        rows = config.dims[0] if config.dims else 1
        row = None if sparseId in (NO_SPARSE_ID, -1) else checked(sparseId, rows, "row")
        size = config.size if row is None else config.size // rows
        if len(buffers) < 2 or any(each is None for each in buffers[:2]):
            raise ValueError(f"the update of '{config.name}' needs its value and its gradient")
        if wrong := [len(each) for each in buffers if each is not None and len(each) != size]:
            raise ValueError(f"the buffers of '{config.name}' need {size} numbers, not {wrong[0]}")
        if row is not None and config.update_hooks:
            raise UnsupportError(f"'{config.name}' is pruned, so it cannot be updated by row")
        if not self._workspace:
            self._is_by_row = config.sparse_update = row is not None
            whole = buffers[PARAMETER_VALUE] if row is None else None
            self._workspace = Workspace(self._optimization, config, whole)
        if self._is_by_row != (row is not None) or row in self._parts:
            raise ValueError(f"update '{config.name}' once a batch: always whole, or always by row")
        self._parts[row] = buffers
        if row is None:
            self._step(self._workspace, self._samples)

    def _step(self, workspace: Workspace, samples: int) -> None:
        workspace.exchange(self._parts, inwards=True)
        machine, updater = workspace.updater._machine_and_updater()
        updater.update(machine.native, samples - self._stepped_samples, self._pass)
        self._stepped_samples = samples
        workspace.exchange(self._parts, inwards=False)

    def needSpecialTraversal(self, config: Message) -> None:
        """Always None, since `update` leaves nothing for a second visit."""

    def finishBatch(self) -> None:
        """Clears the gradients that `update` was given."""
        if self._samples is None:
            raise RuntimeError("call startBatch(samples) before finishBatch()")
        if self._workspace and self._is_by_row:
            self._step(self._workspace, self._samples)
        for buffers in self._parts.values():
            if (gradient := buffers[PARAMETER_GRADIENT]) is not None:
                gradient._write(np.zeros(len(gradient), np.float32))
        self._samples = None
