"""`settings`, learning methods, regularization and averaging."""

import inspect
from collections.abc import Sequence
from typing import Any

from paddle.config.fields import as_float, as_list, positive_int
from paddle.config.no_effect import no_effect, quote_names
from paddle.config.parameters import (
    default_decay_rate,
    default_gradient_clipping_threshold,
    default_momentum,
)
from paddle.config.settings import Settings
from paddle.config.state import current
from paddle.errors import ConfigError
from paddle.tracebacks import user_line

__all__ = [
    "AdaDeltaOptimizer",
    "AdaGradOptimizer",
    "AdamOptimizer",
    "AdamWOptimizer",
    "AdamaxOptimizer",
    "BaseRegularization",
    "BaseSGDOptimizer",
    "DecayedAdaGradOptimizer",
    "L2Regularization",
    "ModelAverage",
    "MomentumOptimizer",
    "Optimizer",
    "RMSPropOptimizer",
    "settings",
]


class Optimizer:
    """The base of the objects that `settings` takes. Subclass it to add your own."""

    is_support_sparse = True

    def to_setting_kwargs(self) -> dict[str, Any]:
        """Its keywords for `Settings`."""
        return {}

    def extra_settings(self) -> None:
        """Sets whatever else it needs, such as `default_momentum`."""


class BaseSGDOptimizer(Optimizer):
    """The base of the learning methods.

    In their formulas w is a parameter, g its gradient summed over the batch, and lr the learning
    rate.
    """


class MomentumOptimizer(BaseSGDOptimizer):
    """SGD with momentum: v = momentum * v - lr * g; w += v

    Args:
        momentum: none by default, which is plain SGD.
        sparse: the rows of a `sparse_update` table keep moving while no batch touches them.
    """

    def __init__(self, momentum: float | None = None, sparse: bool = False) -> None:
        self.momentum = momentum
        self.sparse = sparse

    def to_setting_kwargs(self) -> dict[str, Any]:
        return {"learning_method": "sparse_momentum" if self.sparse else "momentum"}

    def extra_settings(self) -> None:
        default_momentum(self.momentum)


class AdaGradOptimizer(BaseSGDOptimizer):
    """AdaGrad (Duchi et al., 2011): A += g^2; w -= lr * g / sqrt(A + 1e-6)

    It ignores the learning rate schedule.
    """

    def to_setting_kwargs(self) -> dict[str, Any]:
        return {"learning_method": "adagrad"}


class DecayingOptimizer(BaseSGDOptimizer):
    """The base of the methods that keep exponential moving averages with the decay `rho`."""

    method = ""

    def __init__(self, rho: float = 0.95, epsilon: float = 1e-6) -> None:
        self.rho = rho
        self.epsilon = epsilon

    def to_setting_kwargs(self) -> dict[str, Any]:
        return {"learning_method": self.method, "ada_rou": self.rho, "ada_epsilon": self.epsilon}


class DecayedAdaGradOptimizer(DecayingOptimizer):
    """Uncentered RMSProp: A = rho * A + (1 - rho) * g^2; w -= lr * g / sqrt(A + epsilon)

    Args:
        rho: the decay of a moving average.
        epsilon: keeps the divisor above 0.
    """

    method = "decayed_adagrad"


class RMSPropOptimizer(DecayingOptimizer):
    """Centered RMSProp.

    With A and B the moving averages of g^2 and g: w -= lr * g / sqrt(A - B^2 + epsilon)

    Args:
        rho: the decay of a moving average.
        epsilon: keeps the divisor above 0.
    """

    method = "rmsprop"


class AdaDeltaOptimizer(DecayingOptimizer):
    """AdaDelta (Zeiler, 2012).

    With A and B the moving averages of g^2 and d^2:

        d = g * sqrt((B + epsilon) / (A + epsilon))
        w -= lr * d

    Args:
        rho: the decay of a moving average.
        epsilon: keeps the divisor above 0.
    """

    method = "adadelta"


class AdamOptimizer(BaseSGDOptimizer):
    """Adam (Kingma and Ba, 2015). It has no L2 regularization.

    With m and A the moving averages of g and g^2, after t batches:

        w -= lr * sqrt(1 - beta2^t) / (1 - beta1^t) * m / (sqrt(A) + epsilon)

    Args:
        beta1, beta2: the decays of m and A.
        epsilon: keeps the divisor above 0.
    """

    is_support_sparse = False  # As in v1. Nothing reads it, and sparse_update does work.

    def __init__(self, beta1: float = 0.9, beta2: float = 0.999, epsilon: float = 1e-8) -> None:
        self.beta1 = beta1
        self.beta2 = beta2
        self.epsilon = epsilon

    def to_setting_kwargs(self) -> dict[str, Any]:
        betas = {"adam_beta1": self.beta1, "adam_beta2": self.beta2}
        return {"learning_method": "adam", **betas, "adam_epsilon": self.epsilon}


class AdamWOptimizer(BaseSGDOptimizer):
    """Adam with decoupled weight decay (Loshchilov and Hutter, 2019), as PyTorch computes it.

    With m and A the moving averages of g and g^2, after t batches:

        w *= 1 - lr * weight_decay
        w -= lr * (m / (1 - beta1^t)) / (sqrt(A / (1 - beta2^t)) + epsilon)

    Args:
        weight_decay: applies to matrices and filters, and not to biases or gains.
        beta1, beta2: the decays of m and A.
        epsilon: keeps the divisor above 0.
    """

    def __init__(
        self,
        weight_decay: float = 0.01,
        beta1: float = 0.9,
        beta2: float = 0.999,
        epsilon: float = 1e-8,
    ) -> None:
        self.weight_decay = weight_decay
        self.beta1 = beta1
        self.beta2 = beta2
        self.epsilon = epsilon

    def to_setting_kwargs(self) -> dict[str, Any]:
        return {
            "learning_method": "adamw",
            "weight_decay": as_float(self.weight_decay, "weight_decay"),
            "adam_beta1": self.beta1,
            "adam_beta2": self.beta2,
            "adam_epsilon": self.epsilon,
        }


class AdamaxOptimizer(BaseSGDOptimizer):
    """AdaMax (Kingma and Ba, 2015).

    With m as for Adam and U = max(beta2 * U, |g|): w -= lr / (1 - beta1^t) * m / U

    Args:
        beta1, beta2: the decays of m and U.
    """

    is_support_sparse = False

    def __init__(self, beta1: float, beta2: float) -> None:
        self.beta1 = beta1
        self.beta2 = beta2

    def to_setting_kwargs(self) -> dict[str, Any]:
        return {"learning_method": "adamax", "adam_beta1": self.beta1, "adam_beta2": self.beta2}


class BaseRegularization(Optimizer):
    """The base of the regularizers. By itself it does nothing."""


class L2Regularization(BaseRegularization):
    """Weight decay: adds rate * w to the gradient of every later parameter, biases included.

    Args:
        rate: its strength, relative to the gradient summed over a batch.
    """

    def __init__(self, rate: float) -> None:
        self.decay_rate = rate

    def extra_settings(self) -> None:
        default_decay_rate(self.decay_rate)


class ModelAverage(Optimizer):
    """Parameter (Polyak) averaging: tests and saves the mean of each parameter over recent batches.

    Args:
        average_window: the length of the window, as a fraction of all batches so far.
        max_average_window: the most batches in a window; by default, those of one pass.
        do_average_in_cpu: where a GPU run keeps the sums. It never changes the numbers.
    """

    def __init__(
        self,
        average_window: float,
        max_average_window: int | None = None,
        do_average_in_cpu: bool = False,
    ) -> None:
        self.average_window = average_window
        self.max_average_window = max_average_window
        self.do_average_in_cpu = do_average_in_cpu

    def to_setting_kwargs(self) -> dict[str, Any]:
        return {
            "average_window": self.average_window,
            "max_average_window": self.max_average_window,
            "do_average_in_cpu": self.do_average_in_cpu,
        }


def require_instance(value: Any, kind: type[Optimizer], argument: str, example: str) -> Optimizer:
    if not isinstance(value, kind):
        raise ConfigError(f"{argument} must be an object such as {example}, not {value!r}")
    return value


def check_earlier_parameters(old_defaults: dict[str, Any]) -> None:
    """Reports momentum and L2 that miss the parameters created before `settings`.

    Clipping reaches those too, since they fall back on the global threshold.
    """
    state = current()
    trained = [p for p in state.model.parameters if not p.is_static]
    for field, word in (("momentum", "momentum"), ("decay_rate", "L2 regularization")):
        value = state.parameter_defaults.get(field)
        missed = [p.name for p in trained if not p.HasField(field)]
        if missed and value and value != old_defaults.get(field):
            reason = f"on {quote_names(missed)}, since settings() comes after their layers"
            no_effect(word, reason, "move it above them")
            state.unused_defaults.remove(field)
    if "gradient_clipping_threshold" in state.unused_defaults and not all(
        p.HasField("gradient_clipping_threshold") for p in trained
    ):
        state.unused_defaults.remove("gradient_clipping_threshold")


def check_resets(fields: dict[str, Any]) -> None:
    """Reports what an earlier call set, and `settings` is about to overwrite with its defaults."""
    state = current()
    defaults = {name: p.default for name, p in inspect.signature(settings).parameters.items()}
    defaults |= MomentumOptimizer().to_setting_kwargs()
    for name, value in fields.items():
        if name in state.setting_lines and value is not None and value == defaults.get(name):
            earlier = getattr(state.config.opt_config, name)
            if earlier != value:
                no_effect(
                    f"{name}={earlier!r}",
                    f"since settings() at {user_line()} puts the default back",
                    "give it there, or change single fields with Settings(...)",
                    state.setting_lines[name],
                )


def settings(
    batch_size: int,
    learning_rate: float = 1e-3,
    learning_rate_decay_a: float = 0.0,
    learning_rate_decay_b: float = 0.0,
    learning_rate_schedule: str = "poly",
    learning_rate_args: str = "",
    learning_method: Optimizer | None = None,
    regularization: BaseRegularization | Sequence[BaseRegularization] | None = None,
    is_async: bool = False,
    model_average: ModelAverage | None = None,
    gradient_clipping_threshold: float | None = None,
    *,
    warmup_samples: int | None = None,
    max_gradient_norm: float | None = None,
    micro_batch_size: int | None = None,
    average_window: float | None = None,
    max_average_window: int | None = None,
    do_average_in_cpu: bool = False,
) -> None:
    """Sets the batch size and the optimizer.

    Call it before the layers: only later parameters get its momentum and L2 regularization.

    Args:
        batch_size: samples in a batch, over all replicas.
        learning_rate: applies to the gradient summed over a batch, not to its mean.
        learning_rate_decay_a, learning_rate_decay_b, learning_rate_schedule, learning_rate_args:
            the schedule. With the default, "poly", the rate after s samples is
            learning_rate * (1 + a * s)^-b. doc/reference/optimizers.md has the others.
        learning_method: an optimizer such as `AdamOptimizer()`; by default plain SGD.
        regularization: an `L2Regularization`.
        is_async: must be False, since updates are always synchronous.
        model_average: a `ModelAverage`.
        gradient_clipping_threshold: clamps each element of a batch's gradient to this size.
        warmup_samples: the rate rises linearly from 0 over this many samples, under any schedule.
        max_gradient_norm: scales all gradients down together, so that the norm of their mean over
            the batch is at most this.
        micro_batch_size: gradient accumulation. A batch runs in parts of at most this many samples,
            which need less memory, and gets one update.
        average_window, max_average_window, do_average_in_cpu: `model_average` as v1's 0.9 had it.

    Example:
        settings(batch_size=128, learning_rate=2e-3, learning_method=AdamOptimizer())
    """
    method = require_instance(
        learning_method or MomentumOptimizer(), Optimizer, "learning_method", "AdamOptimizer()"
    )
    parts = [method]
    for item in as_list(regularization or []):
        parts.append(
            require_instance(item, BaseRegularization, "regularization", "L2Regularization(1e-4)")
        )
    if model_average is not None:
        parts.append(
            require_instance(model_average, Optimizer, "model_average", "ModelAverage(0.5)")
        )
    if average_window or max_average_window is not None or do_average_in_cpu:
        parts.append(ModelAverage(average_window or 0, max_average_window, do_average_in_cpu))

    fields: dict[str, Any] = {
        "algorithm": ("async_sgd" if is_async else "sgd")
        if isinstance(method, BaseSGDOptimizer)
        else "owlqn",
        "batch_size": batch_size,
        "learning_rate": learning_rate,
        "learning_rate_decay_a": learning_rate_decay_a,
        "learning_rate_decay_b": learning_rate_decay_b,
        "learning_rate_schedule": learning_rate_schedule,
        "learning_rate_args": learning_rate_args,
        "gradient_clipping_threshold": gradient_clipping_threshold,
    }
    if micro_batch_size is not None:
        fields["micro_batch_size"] = positive_int(micro_batch_size, "micro_batch_size")
    optional = {"warmup_samples": warmup_samples, "max_gradient_norm": max_gradient_norm}
    fields |= {name: value for name, value in optional.items() if value is not None}
    if is_async:
        no_effect("is_async", "in this trainer, whose updates are always synchronous")
    old_defaults = dict(current().parameter_defaults)
    for part in parts:
        own = part.to_setting_kwargs()
        if twice := sorted(own.keys() & fields.keys()):
            raise ConfigError(f"settings() is given {', '.join(twice)} twice")
        fields |= own
        part.extra_settings()
    if gradient_clipping_threshold is not None:
        default_gradient_clipping_threshold(gradient_clipping_threshold)
    check_resets(fields)
    check_earlier_parameters(old_defaults)
    Settings(**fields)
