"""The optimizers: each is one of v1's learning methods, with the arguments of `settings`."""

import inspect
from typing import Any

from paddle.config.check_costs import COST_TYPES, NO_COST, check_costs
from paddle.config.check_optimizer import check_optimizer
from paddle.config.no_effect import note_problem, report
from paddle.config.settings import fill_in_defaults
from paddle.config.state import ConfigState, Message, current, separate_state
from paddle.errors import did_you_mean
from paddle.trainer_config_helpers import optimizers
from paddle.trainer_config_helpers.optimizers import L2Regularization, ModelAverage, settings
from py_paddle.machine import DEFAULT_TYPES
from py_paddle.updater import ParameterUpdater

__all__ = [
    "AdaDelta",
    "AdaGrad",
    "Adam",
    "AdamW",
    "Adamax",
    "DecayedAdaGrad",
    "L2Regularization",
    "ModelAverage",
    "Momentum",
    "Optimizer",
    "RMSProp",
]

SETTINGS = inspect.signature(settings).parameters
ANY_BATCH_SIZE = 2**31 - 1  # The reader decides.


class Optimizer:
    """Takes the keywords of `settings`, and drops `batch_size`."""

    def __init__(self, **given: Any) -> None:
        for name in given.keys() - SETTINGS.keys():
            known = [*SETTINGS, *inspect.signature(type(self)).parameters]
            raise TypeError(
                f"{type(self).__name__} has no argument '{name}'{did_you_mean(name, known)}"
            )
        self._settings: dict[str, Any] = given | {"batch_size": ANY_BATCH_SIZE}
        with separate_state():
            settings(**self._settings)  # Fails now for a bad value.

    def trainer_config(self, model: Message, origin: ConfigState) -> Message:
        """A `TrainerConfig` for a model that was cut from `origin`.

        Each parameter gets the momentum, L2 rate and clipping that it does not set itself.
        """
        with separate_state() as state:
            settings(**self._settings)
            fill_in_defaults(state)
            # Or it would also reach a parameter that sets its own to 0.
            state.config.opt_config.ClearField("gradient_clipping_threshold")
            state.model.CopyFrom(model)
            for parameter in state.model.parameters:
                if parameter.sparse_remote_update:
                    parameter.sparse_update, parameter.sparse_remote_update = True, False
                for field, value in state.parameter_defaults.items():
                    if value is not None and not parameter.HasField(field):
                        setattr(parameter, field, value)
            warn_of_ignored_settings(state, origin)
        return state.config

    # ---- For a loop that is written with py_paddle

    def enable_types(self) -> list[int]:
        return list(DEFAULT_TYPES)

    def create_local_updater(self) -> ParameterUpdater:
        """As with `settings`, only later layers get the momentum and the L2 rate."""
        settings(**self._settings)
        fill_in_defaults(current())
        return ParameterUpdater(current().config.opt_config)


def warn_of_ignored_settings(state: ConfigState, origin: ConfigState) -> None:
    state.layers = {layer.name: layer for layer in state.model.layers}
    state.source_lines, state.parameter_lines = origin.source_lines, origin.parameter_lines
    state.unused_defaults.clear()
    check_optimizer(state)
    check_costs(state, trains=False)
    if not any(layer.type in COST_TYPES for layer in state.model.layers):
        note_problem(NO_COST)
    report(state)


class Momentum(Optimizer):
    def __init__(self, momentum: float | None = None, sparse: bool = False, **given: Any) -> None:
        super().__init__(learning_method=optimizers.MomentumOptimizer(momentum, sparse), **given)


class Adam(Optimizer):
    def __init__(
        self, beta1: float = 0.9, beta2: float = 0.999, epsilon: float = 1e-8, **given: Any
    ) -> None:
        super().__init__(learning_method=optimizers.AdamOptimizer(beta1, beta2, epsilon), **given)


class AdamW(Optimizer):
    def __init__(
        self,
        weight_decay: float = 0.01,
        beta1: float = 0.9,
        beta2: float = 0.999,
        epsilon: float = 1e-8,
        **given: Any,
    ) -> None:
        method = optimizers.AdamWOptimizer(weight_decay, beta1, beta2, epsilon)
        super().__init__(learning_method=method, **given)


class Adamax(Optimizer):
    def __init__(self, beta1: float = 0.9, beta2: float = 0.999, **given: Any) -> None:
        super().__init__(learning_method=optimizers.AdamaxOptimizer(beta1, beta2), **given)


class AdaGrad(Optimizer):
    def __init__(self, **given: Any) -> None:
        super().__init__(learning_method=optimizers.AdaGradOptimizer(), **given)


class DecayedAdaGrad(Optimizer):
    def __init__(self, rho: float = 0.95, epsilon: float = 1e-6, **given: Any) -> None:
        super().__init__(learning_method=optimizers.DecayedAdaGradOptimizer(rho, epsilon), **given)


class AdaDelta(Optimizer):
    def __init__(self, rho: float = 0.95, epsilon: float = 1e-6, **given: Any) -> None:
        super().__init__(learning_method=optimizers.AdaDeltaOptimizer(rho, epsilon), **given)


class RMSProp(Optimizer):
    def __init__(self, rho: float = 0.95, epsilon: float = 1e-6, **given: Any) -> None:
        super().__init__(learning_method=optimizers.RMSPropOptimizer(rho, epsilon), **given)
