"""Adds the layers of a pretrained network, and ties each parameter to its tensor."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from paddle.config.state import Message, current
from paddle.errors import about
from paddle.pretrained.model import Model
from paddle.pretrained.settings import Settings
from paddle.pretrained.weights import Floats, Weights, transposed

from ..activations import (
    BaseActivation,
    GeluActivation,
    LinearActivation,
    ReluActivation,
    SiluActivation,
    TanhActivation,
)
from ..attrs import ParamAttr
from ..layer_output import LayerOutput
from ..layers import (
    addto_layer,
    dropout_layer,
    fc_layer,
    layer_norm_layer,
    mixed_layer,
    rms_norm_layer,
    table_projection,
    trans_full_matrix_projection,
)
from ..layers.dense.mixed import Term

ACTIVATIONS: dict[str, Callable[[], BaseActivation]] = {
    "gelu": GeluActivation,
    "gelu_python": GeluActivation,
    "gelu_new": lambda: GeluActivation(approximate=True),
    "gelu_fast": lambda: GeluActivation(approximate=True),
    "gelu_pytorch_tanh": lambda: GeluActivation(approximate=True),
    "relu": ReluActivation,
    "silu": SiluActivation,
    "swish": SiluActivation,
    "tanh": TanhActivation,
}

# What tensors are called in files that were converted from TensorFlow.
OLD_SUFFIXES = {"LayerNorm.weight": "LayerNorm.gamma", "LayerNorm.bias": "LayerNorm.beta"}
SPARSE_ATTRIBUTES = ("sparse_update", "sparse_remote_update")


class Part(NamedTuple):
    """One of several layers whose weights lie side by side in one tensor."""

    name: str
    place: int
    parts: int


class Options(NamedTuple):
    """The arguments of `pretrained_layer` that every family obeys."""

    name: str
    trainable: bool
    drop_rate: float | None
    lora_rank: int
    head: bool
    attributes: dict[str, Any]  # Of `param_attr`.


@dataclass
class Builder:
    """A layer is called NAME.MODULE after its module in Transformers, and a parameter _NAME.TENSOR.

    Attributes:
        base: the module that holds the network in a model with a head, such as "bert".
        last: the module whose layer is the result, and so is called just NAME.
        in_head: whether the layers being added belong to the head.
        is_new: whether they belong to a new head, which trains even if the rest is fixed.
    """

    model: Model
    config: Settings
    network: Message
    options: Options
    base: str
    last: str = ""
    in_head: bool = False
    is_new: bool = False
    weights: Weights = field(init=False)

    def __post_init__(self) -> None:
        self.weights = Weights(self.model.source)

    def name(self, module: str) -> str:
        return self.options.name if module == self.last else f"{self.options.name}.{module}"

    def end_body_at(self, module: str) -> None:
        self.last = "" if self.options.head else module

    def begin_head(self) -> None:
        self.in_head, self.is_new = True, bool(self.network.num_classes)

    def activation(self, key: str, default: str) -> BaseActivation:
        if (name := str(self.config.get(key, default))) not in ACTIVATIONS:
            self.config.refuse(key, f"which is none of {', '.join(ACTIVATIONS)}")
        return ACTIVATIONS[name]()

    def heads(self, key: str, width: int) -> int:
        if width % (heads := self.config.count(key)):
            self.config.refuse(key, f"which does not divide the width {width}")
        return heads

    def rate(self, key: str, default: float) -> float:
        given = self.options.drop_rate
        return self.config.rate(key, default) if given is None else given

    # ---- Parameters

    def attr(self, suffix: str, trains: bool, is_table: bool = False, **start: Any) -> ParamAttr:
        shared = dict(self.options.attributes)
        prefix = shared.pop("parameter_name", f"_{current().full_name(self.options.name)}")
        attr = ParamAttr(name=f"{prefix}.{suffix}", is_static=not trains, **start)
        if trains:
            attr.attr |= {k: v for k, v in shared.items() if is_table or k not in SPARSE_ATTRIBUTES}
        return attr

    def record(self, attr: ParamAttr, tensor: str, shape: Sequence[int], **fields: Any) -> None:
        """For export. A tensor has the name that the network's class in Transformers expects."""
        has_base = self.base and self.options.head and not self.in_head
        self.network.weights.add(
            parameter=attr.attr["parameter_name"],
            tensor=f"{self.base}.{tensor}" if has_base else tensor,
            shape=shape,
            **fields,
        )

    def spellings(self, tensor: str) -> list[str]:
        old = [tensor.replace(k, v) for k, v in OLD_SUFFIXES.items() if tensor.endswith(k)]
        names = [name.removeprefix(f"{self.base}.") for name in (tensor, *old)]
        return [prefix + name for name in names for prefix in ("", f"{self.base}.")]

    def loaded(
        self,
        tensor: str,
        shape: Sequence[int],
        *,
        is_transposed: bool = False,
        part: Part | None = None,
        is_table: bool = False,
        is_fixed: bool = False,
        alias: str | None = None,
    ) -> ParamAttr:
        """A parameter that starts as the tensor. In a new head it is random if there is none."""
        names = [*self.spellings(tensor), *filter(None, [alias])]
        weights, is_optional = self.weights, self.is_new
        deviation = self.deviation() if len(shape) > 1 else 0
        width = shape[-1] // (part.parts if part else 1)
        first = part.place * width if part else 0

        def initializer(_: str) -> Floats:
            with about(f"model '{weights.source}'"):
                if is_optional and not weights.has(names):
                    values = np.random.normal(0, deviation, shape).astype(np.float32)
                else:
                    values = weights.find(names, shape).read()
            return transposed(values) if is_transposed else values[..., first : first + width]

        # A checkpoint has the parameters, and the model's files may be gone by now.
        if not self.model.is_saved and (weights.has(names) or not is_optional):
            weights.find(names, shape)
        trains = self.is_new or (self.options.trainable and not self.options.lora_rank)
        suffix = f"{tensor}.{part.name}" if part else tensor
        attr = self.attr(suffix, trains and not is_fixed, is_table, initializer=initializer)
        first_column = first if part else None
        self.record(attr, tensor, shape, is_transposed=is_transposed, first_column=first_column)
        return attr

    def deviation(self) -> float:
        return self.config.positive("initializer_range", 0.02)

    # ---- Layers

    def table(self, module: str, rows: int, width: int, **more: Any) -> ParamAttr:
        return self.loaded(f"{module}.weight", [rows, width], **more)

    def embeddings(self, width: int, *lookups: tuple[LayerOutput, ParamAttr]) -> LayerOutput:
        terms = [table_projection(ids, width, table) for ids, table in lookups]
        return mixed_layer(width, terms, self.name("embeddings"))

    def linear(
        self,
        module: str,
        x: LayerOutput,
        size: int,
        act: BaseActivation | None = None,
        *,
        has_bias: bool = True,
        by_input: bool = False,
        part: Part | None = None,
    ) -> LayerOutput:
        """`by_input` says that the tensor has a row for each input, as GPT-2's do."""
        columns = size * (part.parts if part else 1)
        shape = [x.size, columns] if by_input else [columns, x.size]
        inputs = [x]
        attrs = [self.loaded(f"{module}.weight", shape, is_transposed=not by_input, part=part)]
        own = f"{module}.{part.name}" if part else module
        if self.options.lora_rank and not self.in_head:
            # LoRA (Hu et al., 2021): x W + (x A) B, where B starts at 0.
            a = self.attr(f"{own}.lora_a", trains=True)
            b = self.attr(f"{own}.lora_b", trains=True, initial_mean=0, initial_std=0)
            weight = self.network.weights[-1]
            weight.lora_a, weight.lora_b = a.attr["parameter_name"], b.attr["parameter_name"]
            rank, name = self.options.lora_rank, self.name(f"{own}.lora")
            inputs.append(fc_layer(x, rank, LinearActivation(), name, a, bias_attr=False))
            attrs.append(b)
        bias = has_bias and self.loaded(f"{module}.bias", [columns], part=part)
        return fc_layer(inputs, size, act or LinearActivation(), self.name(own), attrs, bias)

    def new_linear(
        self, module: str, x: LayerOutput, size: int, act: BaseActivation, *, has_bias: bool
    ) -> LayerOutput:
        weight = self.attr(f"{module}.weight", True, initial_mean=0, initial_std=self.deviation())
        self.record(weight, f"{module}.weight", [size, x.size], is_transposed=True)
        bias = self.attr(f"{module}.bias", True, initial_mean=0, initial_std=0)
        if has_bias:
            self.record(bias, f"{module}.bias", [size])
        return fc_layer(x, size, act, self.name(module), weight, has_bias and bias)

    def layer_norm(self, module: str, x: LayerOutput, epsilon: float) -> LayerOutput:
        gain, bias = (self.loaded(f"{module}.{kind}", [x.size]) for kind in ("weight", "bias"))
        name = self.name(module)
        return layer_norm_layer(x, epsilon=epsilon, name=name, param_attr=gain, bias_attr=bias)

    def rms_norm(self, module: str, x: LayerOutput, epsilon: float) -> LayerOutput:
        gain = self.loaded(f"{module}.weight", [x.size])
        return rms_norm_layer(x, epsilon=epsilon, name=self.name(module), param_attr=gain)

    def dropout(self, x: LayerOutput, rate: float) -> LayerOutput:
        return dropout_layer(x, rate, name=f"{x.name}.dropout", inverted=True) if rate else x

    def residual(self, x: LayerOutput, branch: LayerOutput, rate: float = 0) -> LayerOutput:
        return addto_layer([x, self.dropout(branch, rate)], name=f"{branch.name}.sum")

    def token_scores(self, module: str, x: LayerOutput, words: ParamAttr, is_tied: bool) -> Term:
        """x times the transpose of the word embeddings, or of the head's own table."""
        size = self.model.vocabulary_size()
        table = words if is_tied else self.table(module, size, x.size)
        return trans_full_matrix_projection(x, size, table)
