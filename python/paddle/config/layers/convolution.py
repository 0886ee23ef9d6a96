"""Convolution: plain, transposed and 3-D layers, projections and operators."""

import functools
import math
from collections.abc import Sequence
from typing import Any

from paddle.config.arguments import get_config_arg
from paddle.config.fields import positive, set_fields
from paddle.config.geometry import (
    ImageShape,
    along_axes,
    declared_image,
    image_in,
    output_fields,
    per_axis,
    require_output,
    window_count,
)
from paddle.config.inputs import Bias
from paddle.config.layer import Inputs, LayerDraft, layer_type
from paddle.config.layers.mixed import Operator, ProjectionType
from paddle.config.state import Message, predefined
from paddle.errors import ConfigError, about
from paddle.proto.ModelConfig_pb2 import ConvConfig


class Filters:
    """The shape of a convolution's filters. Each sequence has an entry for x, y and perhaps z."""

    def __init__(
        self,
        channels: int,
        groups: int | None,
        size: Sequence[int | None],
        stride: Sequence[int | None],
        padding: Sequence[int | None],
        dilation: Sequence[int | None],
        caffe_mode: bool = True,
    ) -> None:
        if not caffe_mode:
            raise ConfigError("caffe_mode=False is not supported: a convolution's size rounds down")
        self.channels = positive(channels, "num_channels")
        self.groups = 1 if groups is None else positive(groups, "groups")
        self.size = along_axes("filter_size", size, 1)
        self.stride = along_axes("stride", stride, 1)
        self.padding = along_axes("padding", padding, 0)
        self.dilation = along_axes("dilation", dilation, 1)

    def weight_count(self, num_filters: int) -> int:
        return num_filters * self.channels // self.groups * math.prod(self.size)

    def output_extents(self, extents: Sequence[int], is_transposed: bool) -> tuple[int, ...]:
        spans = [(k - 1) * d + 1 for k, d in zip(self.size, self.dilation, strict=True)]
        return tuple(
            (n - 1) * s + k - 2 * p if is_transposed else window_count(n, k, s, p, rounds_up=False)
            for n, k, s, p in zip(extents, spans, self.stride, self.padding, strict=True)
        )

    def apply(
        self, conf: Message, source: Message, num_filters: int, is_transposed: bool
    ) -> ImageShape:
        """Fills in a `ConvConfig`, and returns the shape of the output."""
        if self.channels % self.groups or num_filters % self.groups:
            raise ConfigError(
                f"groups is {self.groups}, which must divide both its {self.channels} channels "
                f"and its {num_filters} filters"
            )
        if len(self.size) == 3:
            image = declared_image(source, self.channels, has_depth=True)
        else:
            image = image_in(source, self.channels)
            set_fields(conf, **per_axis("dilation", self.dilation))
        output = self.output_extents(image.extents, is_transposed)
        culprit = "padding" if is_transposed else "filter"
        require_output(source, image, output, f"the {culprit} is too large")

        # A transposed convolution is described as the plain one that goes the other way.
        large, small = (output, image.extents) if is_transposed else (image.extents, output)
        set_fields(
            conf,
            channels=self.channels,
            groups=self.groups,
            filter_channels=(num_filters if is_transposed else self.channels) // self.groups,
            caffe_mode=True,
            **per_axis("filter_size", self.size),
            **per_axis("stride", self.stride),
            **per_axis("padding", self.padding),
            **per_axis("img_size", large),
            **output_fields(small),
        )
        return ImageShape(num_filters, output)


@predefined
class Conv(Filters):
    """For `Input(conv=...)`. `filter_channels`, `output_x` and `img_size` are always derived.

    Example:
        Layer("maps", "conv", num_filters=8, inputs=Input("image", conv=Conv(3, channels=1)))
    """

    def __init__(
        self,
        filter_size: int,
        channels: int,
        padding: int | None = None,
        stride: int | None = None,
        groups: int | None = None,
        filter_channels: int | None = None,
        output_x: int | None = None,
        img_size: int | None = None,
        caffe_mode: bool = True,
        filter_size_y: int | None = None,
        padding_y: int | None = None,
        stride_y: int | None = None,
        dilation: int | None = None,
        dilation_y: int | None = None,
    ) -> None:
        super().__init__(
            channels,
            groups,
            (filter_size, filter_size_y),
            (stride, stride_y),
            (padding, padding_y),
            (dilation, dilation_y),
            caffe_mode,
        )


@predefined
class Conv3D(Filters):
    """As `Conv`, for the types conv3d and deconv3d."""

    def __init__(
        self,
        filter_size: int,
        channels: int,
        padding: int | None = None,
        stride: int | None = None,
        groups: int | None = None,
        filter_channels: int | None = None,
        output_x: int | None = None,
        img_size: int | None = None,
        caffe_mode: bool = True,
        filter_size_y: int | None = None,
        padding_y: int | None = None,
        stride_y: int | None = None,
        filter_size_z: int | None = None,
        padding_z: int | None = None,
        stride_z: int | None = None,
    ) -> None:
        super().__init__(
            channels,
            groups,
            (filter_size, filter_size_y, filter_size_z),
            (stride, stride_y, stride_z),
            (padding, padding_y, padding_z),
            (1, 1, 1),
            caffe_mode,
        )


def is_on_gpu(layer: LayerDraft) -> bool:
    """v1 then names the layer's type after cuDNN. The name changes nothing else."""
    is_placed = not get_config_arg("parallel_nn", bool) or layer.config.device >= 0
    return bool(get_config_arg("use_gpu", bool) and is_placed)


def convolution(
    type: str,
    name: str,
    inputs: Inputs = (),
    bias: bool | Bias = True,
    num_filters: int | None = None,
    shared_biases: bool | None = None,
    **fields: Any,
) -> LayerDraft:
    has_depth, is_transposed = type.endswith("3d"), type.endswith("t") or type == "deconv3d"
    layer = LayerDraft(name, type, inputs, **fields)
    layer.require_inputs(1, math.inf)
    if not has_depth:
        library = "cudnn_" if is_on_gpu(layer) and not type.startswith("ex") else "ex"
        layer.set(type=library + ("convt" if is_transposed else "conv"))
    count = positive(num_filters, f"layer '{name}': num_filters")
    layer.set(
        num_filters=count, shared_biases=has_depth if shared_biases is None else shared_biases
    )

    outputs = set()
    for index, source in enumerate(layer.sources):
        filters: Filters = layer.shape_of(index, "conv", Conv3D if has_depth else Conv)
        with about(f"layer '{name}'"):
            conf = layer.config.inputs[index].conv_conf
            outputs.add(filters.apply(conf, source, count, is_transposed))
        layer.add_weight(index, filters.weight_count(count))
    if len(outputs) > 1:
        layer.fail(f"its inputs give different shapes: {' and '.join(map(str, sorted(outputs)))}")
    outputs.pop().give_to(layer)
    layer.add_bias(bias, count if layer.config.shared_biases else None, is_column=True)
    return layer


for type_name, class_name in {
    "conv": "ConvLayerBase",
    "exconv": None,
    "cudnn_conv": "ConvLayer",
    "convt": "ConvTransLayerBase",
    "exconvt": None,
    "cudnn_convt": "ConvTransLayer",
    "conv3d": None,
    "deconv3d": "Conv3DLayer",
}.items():
    layer_type(type_name, class_name)(functools.partial(convolution, type_name))


class ConvolutionTerm:
    """What the projections and the operators have in common."""

    type = ""

    def set_filters(self, num_filters: int | None, conv_conf: Conv | None) -> None:
        if not isinstance(conv_conf, Conv):
            raise ConfigError(f"conv_conf must be a Conv, not {conv_conf!r}")
        self.num_filters = positive(num_filters, "num_filters")
        self.filters = conv_conf

    def output_size(self, image: Message, conf: Message) -> int:
        return self.filters.apply(conf, image, self.num_filters, self.type == "convt").size

    def complete(self, conf: Message, source: Message, *others: Message) -> None:
        conf.num_filters = self.num_filters
        self.output_size(source, conf.conv_conf)


@predefined
class ConvProjection(ConvolutionTerm, ProjectionType):
    """A convolution with trained filters, and without bias or activation."""

    type = "conv"
    shares_bias = True

    def __init__(
        self,
        input_layer_name: str,
        num_filters: int | None = None,
        conv_conf: Conv | None = None,
        *more: Any,
        **attributes: Any,
    ) -> None:
        super().__init__(input_layer_name, *more, **attributes)
        self.set_filters(num_filters, conv_conf)

    def own_width(self, source: Message) -> int:
        return self.output_size(source, ConvConfig())

    def weight_dims(self, input_size: int, output_size: int) -> int:
        return self.filters.weight_count(self.num_filters)


@predefined
class ConvTransProjection(ConvProjection):
    """The transpose of a `ConvProjection`."""

    type = "convt"
    shares_bias = False


@predefined
class ConvOperator(ConvolutionTerm, Operator):
    """Convolves each row of the first input with the filters in that row of the second."""

    type = "conv"

    def __init__(
        self,
        input_layer_names: Sequence[str],
        num_filters: int | None = None,
        conv_conf: Conv | None = None,
    ) -> None:
        super().__init__(input_layer_names)
        self.set_filters(num_filters, conv_conf)

    def own_width(self, first: Message, second: Message) -> int:
        if second.size != (count := self.filters.weight_count(self.num_filters)):
            raise ConfigError(
                f"its {self.num_filters} filters have {count} weights, "
                f"but '{second.name}' has size {second.size}"
            )
        return self.output_size(first, ConvConfig())


@predefined
class ConvTransOperator(ConvOperator):
    """The transpose of a `ConvOperator`."""

    type = "convt"
