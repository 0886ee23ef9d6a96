"""The layer that adds up projections and operators."""

from collections.abc import Sequence
from typing import Any, Self

from paddle.config.layers.mixed import Term, Terms, terms_of
from paddle.errors import ConfigError

from ..activations import BaseActivation, LinearActivation, SigmoidActivation
from ..attrs import ExtraAttr, ParamAttr
from ..layer_base import BiasAttr, LayerOutput, add_layer, bias_of, layers_of, named, parents_of
from .basic import fc_layer
from .projections import dotmul_operator

__all__ = ["gated_unit_layer", "mixed_layer"]


class MixedLayerOutput(LayerOutput):
    """A mixed layer, which collects terms until it is closed and only then joins the model."""

    def __init__(self, name: str, size: int, act: BaseActivation, **arguments: Any) -> None:
        super().__init__(name, "mixed", activation=act, size=size)
        self._arguments = {"size": size, "act": act, **arguments}
        self._terms: list[Term] = []
        self._is_open = True

    def __iadd__(self, other: Terms | LayerOutput | float) -> LayerOutput:
        if not self._is_open and not isinstance(other, Term | Sequence):
            return self + other
        self.add(other)
        return self

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: type[BaseException] | None, *details: object) -> None:
        if failure is None and self._is_open:
            self.close()

    def add(self, terms: object) -> None:
        if not self._is_open:
            raise ConfigError(f"layer '{self.name}' is closed, and takes no more terms")
        self._terms += terms_of(self.name, terms)

    def close(self) -> None:
        self._is_open = False
        self.parents = parents_of(self._terms)
        added = add_layer(self.name, "mixed", self.parents, inputs=self._terms, **self._arguments)
        self.size = added.size


def mixed_layer(
    size: int = 0,
    input: Terms | None = None,
    name: str | None = None,
    act: BaseActivation | None = None,
    bias_attr: BiasAttr = False,
    layer_attr: ExtraAttr | None = None,
) -> MixedLayerOutput:
    """act(sum of the terms + bias). A term is a projection or an operator.

    Args:
        size: by default that of any term that has one.
        input: one term or several. Without it, add them with += in a `with` block.
        act: none by default.
        bias_attr: True or a `ParamAttr` for a bias; there is none by default.

    Example:
        with mixed_layer(size=64, act=TanhActivation()) as hidden:
            hidden += full_matrix_projection(input=x)
            hidden += table_projection(input=word)
    """
    layer = MixedLayerOutput(
        named(name, "mixed"),
        size,
        act or LinearActivation(),
        bias=bias_of(bias_attr, by_default=False),
        layer_attr=layer_attr,
    )
    if input is not None:
        layer.add(input)
        layer.close()
    return layer


def gated_unit_layer(
    input: LayerOutput,
    size: int,
    act: BaseActivation | None = None,
    name: str | None = None,
    gate_attr: ExtraAttr | None = None,
    gate_param_attr: ParamAttr | None = None,
    gate_bias_attr: BiasAttr = True,
    inproj_attr: ExtraAttr | None = None,
    inproj_param_attr: ParamAttr | None = None,
    inproj_bias_attr: BiasAttr = True,
    layer_attr: ExtraAttr | None = None,
) -> LayerOutput:
    """act(x W + b) * sigmoid(x V + c), element by element.

    Args:
        act: none by default.
        gate_attr, gate_param_attr, gate_bias_attr: for the fc layer NAME_gate, of V and c.
        inproj_attr, inproj_param_attr, inproj_bias_attr: for NAME_input_proj, of W and b.
        layer_attr: for the product, NAME_gated_act.

    Example:
        hidden = gated_unit_layer(input=x, size=128)
    """
    name, parents = named(name, "gated_unit_layer"), layers_of([input])
    value = fc_layer(
        parents,
        size,
        act or LinearActivation(),
        f"{name}_input_proj",
        inproj_param_attr,
        inproj_bias_attr,
        inproj_attr,
    )
    gate = fc_layer(
        parents,
        size,
        SigmoidActivation(),
        f"{name}_gate",
        gate_param_attr,
        gate_bias_attr,
        gate_attr,
    )
    return mixed_layer(
        input=dotmul_operator(value, gate), name=f"{name}_gated_act", layer_attr=layer_attr
    )
