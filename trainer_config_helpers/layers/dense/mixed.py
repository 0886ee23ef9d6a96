"""The mixed layer. It sums its terms: projections of one input, and operators over two."""

import math
from collections.abc import Sequence
from typing import Any, Self

from paddle.config.fields import as_list
from paddle.config.inputs import Bias, Input, Projection
from paddle.config.layer import LayerBuilder, layer_type
from paddle.config.no_effect import no_effect
from paddle.config.state import Message, predefined
from paddle.errors import ConfigError, about

from ...activations import BaseActivation, LinearActivation
from ...attrs import ExtraAttr
from ...layer_output import LayerOutput, as_layers, auto_name
from ..add_layer import BiasAttr, add_layer, make_bias

__all__ = ["mixed_layer"]


class BaseProjection(Projection):
    """The base of the projection types. `input` is the `LayerConfig` of the layer that it reads."""

    parents: Sequence[Any] = ()  # Its input as a `LayerOutput`, if a helper made it.
    num_filters = 0
    shares_bias = False  # Whether, as the first term, it gives the layer one bias per filter.

    def fallback_size(self, input: Message) -> int:
        """The output size to use if neither the layer nor any term fixes one, or 0."""
        return 0

    def fill_config(self, conf: Message, input: Message) -> None:
        """Adds the type's own fields to its `ProjectionConfig`, which already has the sizes."""


class Operator:
    """A term of a mixed layer, made from two inputs and no weight."""

    type = ""
    parents: Sequence[Any] = ()

    def __init__(self, input_layer_names: Sequence[str]) -> None:
        self.input_layer_names = as_list(input_layer_names)
        if len(self.input_layer_names) != 2:
            raise ConfigError(f"an operator takes 2 inputs, not {len(self.input_layer_names)}")

    def infer_size(self, first: Message, second: Message) -> int:
        raise NotImplementedError

    def fill_config(self, conf: Message, first: Message, second: Message) -> None:
        """Adds the type's own fields to its `OperatorConfig`."""


Term = BaseProjection | Operator
Terms = Term | Sequence[Term]


def make_projection(input: LayerOutput, projection: type[BaseProjection], **arguments: Any) -> Term:
    parents = as_layers([input])
    term = projection(input.name, **arguments)
    term.parents = parents
    return term


def as_terms(name: str, inputs: Any) -> list[Term]:
    terms = as_list(inputs)
    for term in terms:
        if not isinstance(term, Term):
            raise ConfigError(
                f"layer '{name}': its inputs must be projections or operators, such as "
                f"full_matrix_projection(input=...), but one is {term!r}"
            )
    return terms


def term_parents(terms: Sequence[Term]) -> list[LayerOutput]:
    """The layers that projections and operators read."""
    return [parent for term in terms for parent in term.parents]


class MixedLayerOutput(LayerOutput):
    """A mixed layer that collects terms. It joins the model when it is closed."""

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
        self._terms += as_terms(self.name, terms)

    def close(self) -> None:
        self._is_open = False
        self.parents = term_parents(self._terms)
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
    """Sums projections and operators, which are its terms: act(sum of the terms + bias).

    Args:
        size: the width of the output; by default that of any term that has one.
        input: one term or several. Without it, add them with += in a `with` block.
        act: the activation; none by default.
        bias_attr: True or a `ParamAttr` for a bias; there is none by default.

    Example:
        with mixed_layer(size=64, act=TanhActivation()) as hidden:
            hidden += full_matrix_projection(input=x)
            hidden += table_projection(input=word)
    """
    layer = MixedLayerOutput(
        auto_name(name, "mixed"),
        size,
        act or LinearActivation(),
        bias=make_bias(bias_attr, by_default=False),
        layer_attr=layer_attr,
    )
    if input is not None:
        layer.add(input)
        layer.close()
    return layer


@layer_type("mixed", "MixedLayer")
def declare_mixed(
    name: str, inputs: Terms, size: int = 0, bias: bool | Bias = True, **fields: Any
) -> LayerBuilder:
    terms = as_terms(name, inputs)
    # Input i belongs to term i. The operators' second operands follow them all.
    items: list[str | Input] = [
        term.input_layer_names[0] if isinstance(term, Operator) else term for term in terms
    ]
    input_indices = [[index] for index in range(len(terms))]
    for term, indices in zip(terms, input_indices, strict=True):
        if isinstance(term, Operator):
            indices.append(len(items))
            items.append(term.input_layer_names[1])

    layer = LayerBuilder(name, "mixed", items, **fields)
    layer.require_inputs(1, math.inf)
    size = layer.set_size(infer_mixed_size(layer, size, terms, input_indices))
    for term, indices in zip(terms, input_indices, strict=True):
        if isinstance(term, Operator):
            input_layers = [layer.input_layers[index] for index in indices]
            conf = layer.config.operator_confs.add(type=term.type, output_size=size)
            conf.input_indices.extend(indices)
            conf.input_sizes.extend(input.size for input in input_layers)
            term.fill_config(conf, *input_layers)
        else:
            add_projection(layer, indices[0], term, size)
    add_bias(layer, bias)
    return layer


@predefined
def ExpressionLayer(name: str, inputs: Terms, **arguments: Any) -> LayerBuilder:
    """A mixed layer without a bias."""
    return declare_mixed(name, inputs, bias=False, **arguments)


def infer_mixed_size(
    layer: LayerBuilder, size: int, terms: list[Term], input_indices: list[list[int]]
) -> int:
    """The size on which the layer and its terms agree. `input_indices` are each term's inputs."""
    required, fallbacks = {size: "the layer"}, {}
    for term, indices in zip(terms, input_indices, strict=True):
        input_layers = [layer.input_layers[index] for index in indices]
        owner = f"the term over '{input_layers[0].name}'"
        with about(f"layer '{layer.name}'"):
            required.setdefault(term.infer_size(*input_layers), owner)
            if isinstance(term, BaseProjection):
                fallbacks[term.fallback_size(*input_layers)] = owner
    sizes = {term_size: owner for term_size, owner in required.items() if term_size}
    sizes = sizes or {term_size: owner for term_size, owner in fallbacks.items() if term_size}
    if not sizes:
        layer.fail("it needs a size, since none of its terms has one")
    if len(sizes) > 1:
        found = " and ".join(f"{owner} has {term_size}" for term_size, owner in sizes.items())
        layer.fail(f"it and its terms must have one size, but {found}")
    return next(iter(sizes))


def add_projection(layer: LayerBuilder, index: int, term: BaseProjection, size: int) -> None:
    input, conf = layer.input_layers[index], layer.config.inputs[index].proj_conf
    conf.type, conf.name = term.type, f"_{layer.name}.w{index}"
    conf.input_size, conf.output_size = input.size, size
    if term.size and term.size != size:
        reason = (
            f"on the projection of '{input.name}', which layer '{layer.name}' makes {size} wide"
        )
        no_effect(f"size={term.size}", reason, "make the two agree")
    with about(f"layer '{layer.name}'"):
        term.fill_config(conf, input)
    if dims := term.weight_dims(input.size, size):
        layer.add_weight(index, dims)


def add_bias(layer: LayerBuilder, bias: bool | Bias) -> None:
    size = layer.config.size
    terms = [term for term in layer.inputs if isinstance(term, BaseProjection)]
    if isinstance(first := layer.inputs[0], BaseProjection) and first.shares_bias:
        layer.set(shared_biases=True)
        size = sum(term.num_filters for term in terms)
    if bias:
        if layer.config.size % size:
            layer.fail(
                f"its bias has a value for each of {size} filters, "
                f"which do not divide its size, {layer.config.size}"
            )
        layer.set(bias_size=size)
        layer.add_bias(bias, size)
