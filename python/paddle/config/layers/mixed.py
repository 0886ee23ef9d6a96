"""The layers that are made of terms: mixed adds them up, and concat2 puts them side by side."""

import math
from collections.abc import Sequence
from typing import Any

from paddle.config.fields import as_list, positive
from paddle.config.inputs import Bias, Input, Projection
from paddle.config.layer import LayerDraft, layer_type
from paddle.config.no_effect import no_effect
from paddle.config.state import Message, predefined
from paddle.errors import ConfigError, about


class ProjectionType(Projection):
    """The base of the projections that a layer takes. `source` is the input's `LayerConfig`."""

    parents: Sequence[Any] = ()  # Its input as a `LayerOutput`, if a helper made it.
    num_filters = 0
    shares_bias = False  # As a layer's first term, it makes the bias one for each filter.

    def spare_width(self, source: Message) -> int:
        """The width to take if nothing else gives one, or 0."""
        return 0

    def complete(self, conf: Message, source: Message) -> None:
        """Adds what is special to the type to its `ProjectionConfig`, which has the sizes."""


class Operator:
    """A term of a mixed layer, made from two inputs and no weight."""

    type = ""
    parents: Sequence[Any] = ()

    def __init__(self, input_layer_names: Sequence[str]) -> None:
        self.input_layer_names = as_list(input_layer_names)
        if len(self.input_layer_names) != 2:
            raise ConfigError(f"an operator takes 2 inputs, not {len(self.input_layer_names)}")

    def own_width(self, first: Message, second: Message) -> int:
        raise NotImplementedError

    def complete(self, conf: Message, first: Message, second: Message) -> None:
        """Adds what is special to the type to its `OperatorConfig`."""


Term = ProjectionType | Operator
Terms = Term | Sequence[Term]


def terms_of(name: str, inputs: Any) -> list[Term]:
    terms = as_list(inputs)
    for term in terms:
        if not isinstance(term, Term):
            raise ConfigError(
                f"layer '{name}': its inputs must be projections or operators, such as "
                f"full_matrix_projection(input=...), but one is {term!r}"
            )
    return terms


def add_projection(layer: LayerDraft, index: int, term: ProjectionType, size: int) -> None:
    source, conf = layer.sources[index], layer.config.inputs[index].proj_conf
    conf.type, conf.name = term.type, f"_{layer.name}.w{index}"
    conf.input_size, conf.output_size = source.size, size
    if term.size and term.size != size:
        reason = (
            f"on the projection of '{source.name}', which layer '{layer.name}' makes {size} wide"
        )
        no_effect(f"size={term.size}", reason, "make the two agree")
    with about(f"layer '{layer.name}'"):
        term.complete(conf, source)
    if dims := term.weight_dims(source.size, size):
        layer.add_weight(index, dims)


def add_bias(layer: LayerDraft, bias: bool | Bias) -> None:
    size = layer.config.size
    terms = [term for term in layer.inputs if isinstance(term, ProjectionType)]
    if isinstance(first := layer.inputs[0], ProjectionType) and first.shares_bias:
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


def agreed_width(layer: LayerDraft, size: int, terms: list[Term], places: list[list[int]]) -> int:
    """`places` are each term's positions among the inputs."""
    own, spare = {size: "the layer"}, {}
    for term, indices in zip(terms, places, strict=True):
        sources = [layer.sources[index] for index in indices]
        whose = f"the term over '{sources[0].name}'"
        with about(f"layer '{layer.name}'"):
            own.setdefault(term.own_width(*sources), whose)
            if isinstance(term, ProjectionType):
                spare[term.spare_width(*sources)] = whose
    widths = {width: whose for width, whose in own.items() if width}
    widths = widths or {width: whose for width, whose in spare.items() if width}
    if not widths:
        layer.fail("it needs a size, since none of its terms has one")
    if len(widths) > 1:
        found = " and ".join(f"{whose} has {width}" for width, whose in widths.items())
        layer.fail(f"it and its terms must have one size, but {found}")
    return next(iter(widths))


@layer_type("mixed", "MixedLayer")
def mixed(
    name: str, inputs: Terms, size: int = 0, bias: bool | Bias = True, **fields: Any
) -> LayerDraft:
    terms = terms_of(name, inputs)
    # Input i belongs to term i. The operators' second operands follow them all.
    items: list[str | Input] = [
        term.input_layer_names[0] if isinstance(term, Operator) else term for term in terms
    ]
    places = [[index] for index in range(len(terms))]
    for term, indices in zip(terms, places, strict=True):
        if isinstance(term, Operator):
            indices.append(len(items))
            items.append(term.input_layer_names[1])

    layer = LayerDraft(name, "mixed", items, **fields)
    layer.require_inputs(1, math.inf)
    size = layer.set_size(agreed_width(layer, size, terms, places))
    for term, indices in zip(terms, places, strict=True):
        if isinstance(term, Operator):
            sources = [layer.sources[index] for index in indices]
            conf = layer.config.operator_confs.add(type=term.type, output_size=size)
            conf.input_indices.extend(indices)
            conf.input_sizes.extend(source.size for source in sources)
            term.complete(conf, *sources)
        else:
            add_projection(layer, indices[0], term, size)
    add_bias(layer, bias)
    return layer


@predefined
def ExpressionLayer(name: str, inputs: Terms, **arguments: Any) -> LayerDraft:
    """A mixed layer without a bias."""
    return mixed(name, inputs, bias=False, **arguments)


@layer_type("concat2", "ConcatenateLayer2")
def concat2(name: str, inputs: Terms, bias: bool | Bias = False, **fields: Any) -> LayerDraft:
    terms = [term for term in as_list(inputs) if isinstance(term, ProjectionType)]
    if len(terms) < len(as_list(inputs)):
        raise ConfigError(f"layer '{name}': its inputs must be all projections or all layers")
    layer = LayerDraft(name, "concat2", terms, **fields)
    layer.require_inputs(1, math.inf)
    for index, (term, source) in enumerate(zip(terms, layer.sources, strict=True)):
        with about(f"layer '{name}'"):
            width = term.own_width(source) or term.spare_width(source)
            width = positive(width, f"the size of the projection of '{source.name}'")
        add_projection(layer, index, term, width)
    if bias and terms[0].shares_bias and not all(term.shares_bias for term in terms):
        layer.fail("with a bias and a conv_projection first, all its inputs must be of that kind")
    layer.set_size(sum(item.proj_conf.output_size for item in layer.config.inputs))
    add_bias(layer, bias)
    return layer
