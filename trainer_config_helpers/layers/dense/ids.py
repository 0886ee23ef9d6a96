"""Argmax, sampling and selection by id. No gradient passes through an id."""

import math
from collections.abc import Sequence
from typing import Any

from paddle.config.layer import Inputs, LayerBuilder, layer_type

from ...attrs import ExtraAttr
from ...layer_output import LayerOutput, as_layers, auto_name
from ..add_layer import add_layer, device_only

__all__ = ["eos_layer", "maxid_layer", "multiplex_layer", "sampling_id_layer"]


def maxid_layer(
    input: LayerOutput, name: str | None = None, layer_attr: ExtraAttr | None = None
) -> LayerOutput:
    """Argmax: the id of each row's largest column, or of the first one on a tie.

    Args:
        input: a dense layer.

    Example:
        prediction = maxid_layer(input=scores)
    """
    name, parents = auto_name(name, "maxid_layer"), as_layers([input])
    return add_layer(name, "maxid", parents, device=device_only(layer_attr, name))


@layer_type("maxid", "MaxIdLayer")
def declare_maxid(
    name: str, inputs: Inputs, beam_size: int | None = None, device: int | None = None
) -> LayerBuilder:
    layer = LayerBuilder(name, "maxid", inputs, beam_size=beam_size, device=device)
    layer.require_inputs(1)
    layer.set_size(layer.input_layers[0].size)
    return layer


def sampling_id_layer(
    input: LayerOutput, name: str | None = None, layer_attr: ExtraAttr | None = None
) -> LayerOutput:
    """Samples an id from each row: j with probability input[j]. It samples in testing too.

    Args:
        input: probabilities. They are not normalized; the last column takes whatever is left of 1.

    Example:
        action = sampling_id_layer(input=policy)
    """
    name, parents = auto_name(name, "sampling_id_layer"), as_layers([input])
    return add_layer(name, "sampling_id", parents, device=device_only(layer_attr, name))


@layer_type("sampling_id", "SamplingIdLayer")
def declare_sampling_id(name: str, inputs: Inputs, device: int | None = None) -> LayerBuilder:
    layer = LayerBuilder(name, "sampling_id", inputs, device=device)
    layer.require_inputs(1)
    layer.set_size(layer.input_layers[0].size)
    return layer


def eos_layer(
    input: LayerOutput, eos_id: int, name: str | None = None, layer_attr: ExtraAttr | None = None
) -> LayerOutput:
    """Detects the end of a sequence: the id 1 where the input is `eos_id`, and 0 elsewhere.

    Args:
        input: a layer of ids.
        eos_id: the id of the end-of-sequence token.

    Example:
        finished = eos_layer(input=word, eos_id=1)
    """
    name, parents = auto_name(name, "eos_layer"), as_layers([input])
    return add_layer(name, "eos_id", parents, eos_id=eos_id, device=device_only(layer_attr, name))


@layer_type("eos_id", "EosIdLayer")
def declare_eos_id(
    name: str, inputs: Inputs, eos_id: int, device: int | None = None
) -> LayerBuilder:
    layer = LayerBuilder(name, "eos_id", inputs, size=2, eos_id=eos_id, device=device)
    layer.require_inputs(1)
    return layer


def multiplex_layer(
    input: Sequence[LayerOutput], name: str | None = None, layer_attr: ExtraAttr | None = None
) -> LayerOutput:
    """Selects among layers, row by row: row r comes from the candidate whose number is id r.

    Args:
        input: a layer of ids, and then two or more candidates of equal size.

    Example:
        chosen = multiplex_layer(input=[task, head_0, head_1])
    """
    name, parents = auto_name(name, "multiplex_layer"), as_layers(input)
    size = parents[-1].size if parents else 0
    return add_layer(name, "multiplex", parents, layer_attr=layer_attr, size=size)


@layer_type("multiplex", "MultiplexLayer")
def declare_multiplex(name: str, inputs: Inputs, size: int, **fields: Any) -> LayerBuilder:
    layer = LayerBuilder(name, "multiplex", inputs, **fields)
    layer.require_inputs(3, math.inf)
    layer.require_equal_sizes(*range(1, len(layer.inputs)))
    layer.require_size(1, layer.set_size(size))
    return layer
