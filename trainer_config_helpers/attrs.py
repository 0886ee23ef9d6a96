"""Attributes of parameters and of layers."""

import os
from collections.abc import Callable, Sequence
from typing import Any

from paddle.config.fields import as_float, as_list
from paddle.config.inputs import Bias
from paddle.config.no_effect import no_effect
from paddle.config.parameters import InitialFile, ParameterHook
from paddle.config.state import Message
from paddle.errors import ConfigError

__all__ = [
    "ExtraAttr",
    "ExtraLayerAttribute",
    "HookAttr",
    "HookAttribute",
    "ParamAttr",
    "ParameterAttribute",
]

NORMAL, UNIFORM = 0, 1


class HookAttribute:
    """Magnitude pruning: a weight's smallest values become 0, and stay 0.

    Args:
        type: "pruning", the only one.
        sparsity_ratio: the share of the values to prune; 0.6 by default.

    Example:
        ParamAttr(update_hooks=HookAttr("pruning", 0.9))
    """

    def __init__(self, type: str, sparsity_ratio: float | None = None) -> None:
        self.type = type
        self.sparsity_ratio = sparsity_ratio
        self()

    def __call__(self) -> Message:
        return ParameterHook(self.type, self.sparsity_ratio)


class ParameterAttribute:
    """How a parameter is named, initialized and updated.

    With no `initial_*` it is drawn from Normal(0, 1 / sqrt(its first dimension)).

    Args:
        name: parameters of one name are the same parameter. Its first use fixes the rest.
        is_static: it is loaded and saved, but never updated.
        initial_std, initial_mean: draw from a normal distribution.
        initial_max, initial_min: draw from a uniform one.
        l1_rate, l2_rate, momentum, gradient_clipping_threshold: in place of those of `settings`.
        learning_rate: a factor on the learning rate.
        sparse_update: update only the rows that a batch touches. For embeddings, and for weights
            over sparse inputs.
        update_hooks: a `HookAttr`, or a list of them.
        initializer: a function from the parameter's name to an array of its starting values. It is
            not called if the parameter is loaded.
        initial_file: a file of starting values: a NumPy `.npy` array, or the text file of word2vec,
            GloVe or fastText, whose words are matched with the vocabulary of a table's column. It
            is not read if the parameter is loaded.

    Example:
        embedding_layer(input=word, size=64, param_attr=ParamAttr(name="words", sparse_update=True))
    """

    def __init__(
        self,
        name: str | None = None,
        is_static: bool = False,
        initial_std: float | None = None,
        initial_mean: float | None = None,
        initial_max: float | None = None,
        initial_min: float | None = None,
        l1_rate: float | None = None,
        l2_rate: float | None = None,
        learning_rate: float | None = None,
        momentum: float | None = None,
        gradient_clipping_threshold: float | None = None,
        sparse_update: bool = False,
        update_hooks: HookAttribute | Sequence[HookAttribute] | None = None,
        initializer: Callable[[str], Any] | None = None,
        initial_file: str | os.PathLike[str] | None = None,
    ) -> None:
        self.attr = initialization(initial_mean, initial_std, initial_min, initial_max)
        rates = [
            ("decay_rate_l1", "l1_rate", l1_rate),
            ("decay_rate", "l2_rate", l2_rate),
            ("learning_rate", "learning_rate", learning_rate),
            ("momentum", "momentum", momentum),
        ]
        given = {field: as_float(rate, word) for field, word, rate in rates if rate is not None}
        self.attr |= {"is_static": True} if is_static else given
        for _, word, rate in rates:
            if rate and is_static:
                no_effect(word, "beside is_static", "remove one of the two")
        if name is not None:
            self.attr["parameter_name"] = name
        if gradient_clipping_threshold is not None:
            self.attr["gradient_clipping_threshold"] = gradient_clipping_threshold
        if sparse_update:
            self.attr |= {"sparse_update": True, "sparse_remote_update": True}
        if update_hooks:
            self.attr["update_hooks"] = as_list(update_hooks)
        if initializer is not None and initial_file is not None:
            raise ConfigError("give initializer or initial_file, not both")
        start = initializer if initial_file is None else file_at(initial_file)
        if start is not None:
            if "initial_smart" not in self.attr:
                reason = "beside an initializer" if initial_file is None else "beside initial_file"
                no_effect("a distribution to draw from", reason, "remove initial_*")
            self.attr["initializer"] = start

    @staticmethod
    def to_bias(bias_attr: object) -> Bias | bool:
        return Bias(**bias_attr.attr) if isinstance(bias_attr, ParameterAttribute) else False


def file_at(path: object) -> InitialFile:
    if not isinstance(path, str | os.PathLike):
        raise ConfigError(f"initial_file must be a file's name, not {type(path).__name__}")
    return InitialFile(os.path.expanduser(os.fsdecode(path)))


def initialization(
    mean: float | None, std: float | None, low: float | None, high: float | None
) -> dict[str, Any]:
    if mean is not None or std is not None:
        if low is not None or high is not None:
            reason = "beside initial_mean or initial_std"
            no_effect("initial_min or initial_max", reason, "give one pair or the other")
        given = {"initial_mean": mean, "initial_std": std, "initial_strategy": NORMAL}
        return {field: value for field, value in given.items() if value is not None}
    if low is None and high is None:
        return {"initial_smart": True}
    if (
        low is None
        or high is None
        or not as_float(low, "initial_min") < as_float(high, "initial_max")
    ):
        raise ConfigError(f"initial_min must be below initial_max, but they are {low} and {high}")
    return {
        "initial_mean": (low + high) / 2,
        "initial_std": (high - low) / 2,
        "initial_strategy": UNIFORM,
    }


class ExtraLayerAttribute:
    """Dropout, gradient clipping and the device of a layer: its `layer_attr`.

    Args:
        error_clipping_threshold: clamps each element of the gradient at the output to this size.
        drop_rate: training zeroes each element with this probability, and testing multiplies by 1 -
            `drop_rate`.
        device: where `--parallel_nn` puts the layer; -1 is the CPU.

    Example:
        fc_layer(input=x, size=128, layer_attr=ExtraAttr(drop_rate=0.5))
    """

    def __init__(
        self,
        error_clipping_threshold: float | None = None,
        drop_rate: float | None = None,
        device: int | None = None,
    ) -> None:
        given = {
            "error_clipping_threshold": error_clipping_threshold,
            "drop_rate": drop_rate,
            "device": device,
        }
        self.attr = {field: value for field, value in given.items() if value is not None}
        if as_float(error_clipping_threshold or 0, "error_clipping_threshold") < 0:
            raise ConfigError(
                f"error_clipping_threshold must not be negative, but is {error_clipping_threshold}"
            )
        if not 0 <= as_float(drop_rate or 0, "drop_rate") <= 1:
            raise ConfigError(f"drop_rate must be from 0 to 1, not {drop_rate}")

    @staticmethod
    def to_kwargs(attr: "ExtraLayerAttribute | None") -> dict[str, Any]:
        if attr is not None and not isinstance(attr, ExtraLayerAttribute):
            raise ConfigError(f"layer_attr must be an ExtraAttr, not {type(attr).__name__}")
        return dict(attr.attr) if attr else {}


HookAttr = HookAttribute
ParamAttr = ParameterAttribute
ExtraAttr = ExtraLayerAttribute
