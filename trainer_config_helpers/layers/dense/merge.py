"""Addition and concatenation of layers."""

import math
from typing import Any

from paddle.config.fields import as_list, positive_int
from paddle.config.inputs import Bias
from paddle.config.layer import Inputs, LayerBuilder, layer_type
from paddle.config.no_effect import no_effect
from paddle.errors import ConfigError, about

from ...activations import BaseActivation, LinearActivation
from ...attrs import ExtraAttr, ParamAttr
from ...layer_output import LayerOutput, Layers, as_layers, auto_name
from ..add_layer import BiasAttr, add_layer, make_bias
from .mixed import BaseProjection, Term, Terms, add_bias, add_projection, term_parents

__all__ = ["addto_layer", "concat_layer"]


def addto_layer(
    input: Layers,
    act: BaseActivation | None = None,
    name: str | None = None,
    bias_attr: BiasAttr = None,
    layer_attr: ExtraAttr | None = None,
) -> LayerOutput:
    """Adds layers of equal size, as in a residual connection: act(sum of the inputs + bias).

    Args:
        act: the activation; none by default.
        bias_attr: True or a `ParamAttr` for a bias; there is none by default.

    Example:
        residual = addto_layer(input=[x, branch], act=ReluActivation())
    """
    name, parents = auto_name(name, "addto"), as_layers(input)
    bias = make_bias(bias_attr, by_default=False)
    layer = add_layer(
        name, "addto", parents, act=act or LinearActivation(), layer_attr=layer_attr, bias=bias
    )
    layer.num_filters = next((p.num_filters for p in reversed(parents) if p.num_filters), None)
    return layer


@layer_type("addto", "AddToLayer")
def declare_addto(
    name: str, inputs: Inputs, bias: bool | Bias = True, **fields: Any
) -> LayerBuilder:
    layer = LayerBuilder(name, "addto", inputs, **fields)
    layer.require_inputs(1, math.inf)
    layer.set_size(layer.require_equal_sizes())
    images = [input for input in layer.input_layers if input.height]
    layer.copy_geometry(images[-1] if images else layer.input_layers[0])
    layer.add_bias(bias)
    return layer


def concat_layer(
    input: Layers | Terms,
    act: BaseActivation | None = None,
    name: str | None = None,
    layer_attr: ExtraAttr | None = None,
    bias_attr: BiasAttr = None,
) -> LayerOutput:
    """Concatenates the inputs' columns, and applies act.

    Args:
        input: layers, or else projections that each have a size.
        act: the activation; none by default.
        bias_attr: a `ParamAttr` gives projections a bias.

    Example:
        features = concat_layer(input=[user, item])
    """
    name, items = auto_name(name, "concat"), as_list(input)
    terms = [item for item in items if isinstance(item, Term)]
    if bias_attr is True:
        advice = "for a bias, give a ParamAttr" if terms else "give it to an addto_layer after it"
        no_effect("bias_attr=True", f"on layer '{name}'", advice)
    parents = term_parents(terms) if terms else as_layers(items)
    return add_layer(
        name,
        "concat2" if terms else "concat",
        parents,
        inputs=items if terms else [parent.name for parent in parents],
        act=act or LinearActivation(),
        layer_attr=layer_attr,
        bias=ParamAttr.to_bias(bias_attr),
    )


@layer_type("concat", "ConcatenateLayer")
def declare_concat(
    name: str, inputs: Inputs, bias: bool | Bias = False, **fields: Any
) -> LayerBuilder:
    layer = LayerBuilder(name, "concat", inputs, **fields)
    layer.require_inputs(1, math.inf)
    if bias:
        layer.fail("a concatenation of layers cannot have a bias")
    shapes = {(input.depth, input.height, input.width): input.name for input in layer.input_layers}
    if len(shapes) > 1:
        found = " and ".join(f"'{input}' has {shape}" for shape, input in shapes.items())
        layer.fail(f"its inputs must agree in (depth, height, width), but {found}")
    layer.set_size(sum(input.size for input in layer.input_layers))
    layer.copy_geometry(layer.input_layers[0])
    return layer


@layer_type("concat2", "ConcatenateLayer2")
def declare_concat2(
    name: str, inputs: Terms, bias: bool | Bias = False, **fields: Any
) -> LayerBuilder:
    terms = [term for term in as_list(inputs) if isinstance(term, BaseProjection)]
    if len(terms) < len(as_list(inputs)):
        raise ConfigError(f"layer '{name}': its inputs must be all projections or all layers")
    layer = LayerBuilder(name, "concat2", terms, **fields)
    layer.require_inputs(1, math.inf)
    for index, (term, input) in enumerate(zip(terms, layer.input_layers, strict=True)):
        with about(f"layer '{name}'"):
            width = term.infer_size(input) or term.fallback_size(input)
            width = positive_int(width, f"the size of the projection of '{input.name}'")
        add_projection(layer, index, term, width)
    if bias and terms[0].shares_bias and not all(term.shares_bias for term in terms):
        layer.fail("with a bias and a conv_projection first, all its inputs must be of that kind")
    layer.set_size(sum(item.proj_conf.output_size for item in layer.config.inputs))
    add_bias(layer, bias)
    return layer
