"""The projection and the layer that look at a row's neighbours in its sequence."""

from typing import Any

from paddle.config.fields import positive, whole
from paddle.config.layer import Inputs, LayerDraft, layer_type
from paddle.config.layers.mixed import ProjectionType
from paddle.config.state import Message, predefined


@predefined
class ContextProjection(ProjectionType):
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
        self.start = whole(context_start, "context_start")
        self.length = positive(context_length, "the context's length")
        self.trainable_padding = bool(trainable_padding)

    def own_width(self, source: Message) -> int:
        return int(source.size) * self.length

    def weight_dims(self, input_size: int, output_size: int) -> list[int] | None:
        rows = max(0, -self.start) + max(0, self.start + self.length - 1)
        return [rows, input_size] if self.trainable_padding and rows else None

    def complete(self, conf: Message, source: Message) -> None:
        conf.context_start, conf.context_length = self.start, self.length
        conf.trainable_padding = self.trainable_padding


@layer_type("row_conv", "RowConvLayer")
def row_conv(name: str, inputs: Inputs, context_length: int, **fields: Any) -> LayerDraft:
    layer = LayerDraft(name, "row_conv", inputs, **fields)
    layer.require_inputs(1)
    length = positive(context_length, f"layer '{name}': the context's length")
    layer.config.inputs[0].row_conv_conf.context_length = length
    layer.add_weight(0, [length, layer.set_size(layer.sources[0].size)])
    return layer
