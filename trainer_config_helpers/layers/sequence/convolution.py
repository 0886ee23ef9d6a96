"""Context windows and convolution over time."""

from typing import Any

from paddle.config.fields import as_int, positive_int
from paddle.config.layer import Inputs, LayerBuilder, layer_type
from paddle.config.state import Message, predefined

from ...activations import BaseActivation, LinearActivation
from ...attrs import ExtraAttr, ParamAttr
from ...layer_output import LayerOutput, as_layers, auto_name
from ..add_layer import add_layer, param_kwargs, weighted_inputs
from ..dense.mixed import BaseProjection, Term, make_projection

__all__ = ["context_projection", "row_conv_layer"]


def context_projection(
    input: LayerOutput,
    context_len: int,
    context_start: int | None = None,
    padding_attr: ParamAttr | bool | None = None,
) -> Term:
    """Concatenates a sliding window of steps: x[t + s], ..., x[t + s + context_len - 1].

    With an `fc_layer` after it, this is a 1-D convolution over time.

    Args:
        context_len: the number of steps in the window.
        context_start: s, by default -(context_len // 2).
        padding_attr: by default the padding beyond both ends of a sequence is a trained parameter,
            which starts from zeros. Give a `ParamAttr` for it, or False for constant zeros.

    Example:
        trigrams = mixed_layer(input=context_projection(input=words, context_len=3))
    """
    length = positive_int(context_len, "context_len")
    if padding_attr is None or padding_attr is True:
        padding_attr = ParamAttr(initial_mean=0.0, initial_std=0.0)
    return make_projection(
        input,
        ContextProjection,
        context_start=-(length // 2) if context_start is None else context_start,
        context_length=length,
        trainable_padding=bool(padding_attr),
        **(param_kwargs(padding_attr) if padding_attr else {}),
    )


@predefined
class ContextProjection(BaseProjection):
    """`context_length` rows side by side, from `context_start` rows after the present one."""

    type = "context"

    def __init__(
        self,
        input_layer_name: str,
        context_start: int,
        context_length: int,
        trainable_padding: bool,
        *more: Any,
        **attributes: Any,
    ) -> None:
        super().__init__(input_layer_name, *more, **attributes)
        self.start = as_int(context_start, "context_start")
        self.length = positive_int(context_length, "the context's length")
        self.trainable_padding = bool(trainable_padding)

    def infer_size(self, input: Message) -> int:
        return int(input.size) * self.length

    def weight_dims(self, input_size: int, output_size: int) -> list[int] | None:
        rows = max(0, -self.start) + max(0, self.start + self.length - 1)
        return [rows, input_size] if self.trainable_padding and rows else None

    def fill_config(self, conf: Message, input: Message) -> None:
        conf.context_start, conf.context_length = self.start, self.length
        conf.trainable_padding = self.trainable_padding


def row_conv_layer(
    input: LayerOutput,
    context_len: int,
    act: BaseActivation | None = None,
    name: str | None = None,
    param_attr: ParamAttr | None = None,
    layer_attr: ExtraAttr | None = None,
) -> LayerOutput:
    """The lookahead convolution of Deep Speech 2 (Amodei et al., 2016).

    It is act(sum over j of W[j] * x[t + j]), element by element, as far as the sequence goes.

    Args:
        context_len: the rows of W: the present step, and those ahead of it.
        act: the activation; none by default.

    Example:
        ahead = row_conv_layer(input=hidden, context_len=3)
    """
    name, parents = auto_name(name, "row_conv_layer"), as_layers([input])
    return add_layer(
        name,
        "row_conv",
        parents,
        act=act or LinearActivation(),
        layer_attr=layer_attr,
        inputs=weighted_inputs(parents, param_attr),
        context_length=context_len,
    )


@layer_type("row_conv", "RowConvLayer")
def declare_row_conv(name: str, inputs: Inputs, context_length: int, **fields: Any) -> LayerBuilder:
    layer = LayerBuilder(name, "row_conv", inputs, **fields)
    layer.require_inputs(1)
    length = positive_int(context_length, f"layer '{name}': the context's length")
    layer.config.inputs[0].row_conv_conf.context_length = length
    layer.add_weight(0, [length, layer.set_size(layer.input_layers[0].size)])
    return layer
