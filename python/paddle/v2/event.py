"""What `SGD.train` tells its event handler, in this order, and what `SGD.test` returns."""

from dataclasses import dataclass

from paddle.v2.steps import Step
from py_paddle.machine import GradientMachine

__all__ = [
    "BeginIteration",
    "BeginPass",
    "EndForwardBackward",
    "EndIteration",
    "EndPass",
    "TestResult",
]


@dataclass(eq=False)
class BeginPass:
    pass_id: int


@dataclass(eq=False)
class BeginIteration:
    """The batch has been read."""

    pass_id: int
    batch_id: int


@dataclass(eq=False)
class EndForwardBackward:
    """The gradients are complete, and no value has changed."""

    pass_id: int
    batch_id: int
    gm: GradientMachine


class EndIteration:
    """The parameters have been updated."""

    def __init__(self, pass_id: int, batch_id: int, gm: GradientMachine, step: Step) -> None:
        self.pass_id = pass_id
        self.batch_id = batch_id
        self.gm = gm
        self._step = step

    @property
    def cost(self) -> float:
        """The sum of the outputs, over the number of samples."""
        return self._step.result().cost

    @property
    def metrics(self) -> dict[str, float]:
        return self._step.result().metrics


@dataclass(eq=False)
class EndPass:
    pass_id: int
    metrics: dict[str, float]
    gm: GradientMachine


@dataclass(eq=False)
class TestResult:
    cost: float
    metrics: dict[str, float]

    __test__ = False  # For pytest.


Event = BeginPass | BeginIteration | EndForwardBackward | EndIteration | EndPass
