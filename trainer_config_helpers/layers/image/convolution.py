"""2-D and 3-D convolution and transposed convolution."""

import functools
import math
from collections.abc import Sequence
from typing import Any

from paddle.config.arguments import get_config_arg
from paddle.config.fields import either, positive_int, set_fields
from paddle.config.inputs import Bias, Input
from paddle.config.layer import Inputs, LayerBuilder, layer_type
from paddle.config.state import Message, predefined
from paddle.errors import ConfigError, about
from paddle.proto.ModelConfig_pb2 import ConvConfig

from ...activations import BaseActivation, ReluActivation
from ...attrs import NORMAL, ExtraAttr, ParamAttr
from ...layer_output import LayerOutput, as_layers, auto_name
from ..add_layer import BiasAttr, make_bias, param_kwargs
from ..dense.mixed import BaseProjection, Operator, Term, make_projection
from .geometry import (
    ImageShape,
    PerAxis,
    add_image_layer,
    checked_axes,
    declared_image,
    infer_image,
    input_channels,
    output_extent,
    output_fields,
    per_axis,
    require_output,
    split_axes,
)

__all__ = ["conv_operator", "conv_projection", "img_conv3d_layer", "img_conv_layer"]


class ConvSpec:
    """The shape of a convolution. Each sequence has an entry for x, y and perhaps z."""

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
        self.channels = positive_int(channels, "num_channels")
        self.groups = 1 if groups is None else positive_int(groups, "groups")
        self.size = checked_axes("filter_size", size, 1)
        self.stride = checked_axes("stride", stride, 1)
        self.padding = checked_axes("padding", padding, 0)
        self.dilation = checked_axes("dilation", dilation, 1)

    def weight_count(self, num_filters: int) -> int:
        return num_filters * self.channels // self.groups * math.prod(self.size)

    def output_extents(self, extents: Sequence[int], is_transposed: bool) -> tuple[int, ...]:
        spans = [(k - 1) * d + 1 for k, d in zip(self.size, self.dilation, strict=True)]
        return tuple(
            (n - 1) * s + k - 2 * p if is_transposed else output_extent(n, k, s, p, ceil_mode=False)
            for n, k, s, p in zip(extents, spans, self.stride, self.padding, strict=True)
        )

    def apply(
        self, conf: Message, input: Message, num_filters: int, is_transposed: bool
    ) -> ImageShape:
        """Fills in a `ConvConfig`, and returns the shape of the output."""
        if self.channels % self.groups or num_filters % self.groups:
            raise ConfigError(
                f"groups is {self.groups}, which must divide both its {self.channels} channels "
                f"and its {num_filters} filters"
            )
        if len(self.size) == 3:
            image = declared_image(input, self.channels, has_depth=True)
        else:
            image = infer_image(input, self.channels)
            set_fields(conf, **per_axis("dilation", self.dilation))
        output = self.output_extents(image.extents, is_transposed)
        culprit = "padding" if is_transposed else "filter"
        require_output(input, image, output, f"the {culprit} is too large")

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
class Conv(ConvSpec):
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
class Conv3D(ConvSpec):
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


def filter_param_kwargs(param_attr: ParamAttr | None, filters: ConvSpec) -> dict[str, Any]:
    """Defaults to He initialization. As in v1, it assumes square 2-D filters in one group."""
    keywords = param_kwargs(param_attr)
    if not keywords.get("initial_smart"):
        return keywords
    return keywords | {
        "initial_mean": 0.0,
        "initial_std": math.sqrt(2 / (filters.size[0] ** 2 * filters.channels)),
        "initial_strategy": NORMAL,
        "initial_smart": False,
    }


def conv_kwargs(**arguments: tuple[Any, ...]) -> dict[str, Any]:
    """Keywords for `Conv` or `Conv3D`, from each argument with its `_y` and perhaps its `_z`."""
    keywords: dict[str, Any] = {}
    for what, given in arguments.items():
        keywords |= per_axis(what, split_axes(what, *given))
    return keywords


def conv_layer_type(layer_type: str | None, trans: bool, types: list[str]) -> str:
    if layer_type not in (None, *types):
        raise ConfigError(
            f"with trans={trans}, layer_type must be one of {types}, not {layer_type!r}"
        )
    return layer_type or types[0]


def img_conv_layer(
    input: LayerOutput,
    filter_size: PerAxis,
    num_filters: int,
    name: str | None = None,
    num_channels: int | None = None,
    act: BaseActivation | None = None,
    groups: int = 1,
    stride: PerAxis = 1,
    padding: PerAxis = 0,
    dilation: PerAxis = 1,
    bias_attr: BiasAttr = None,
    param_attr: ParamAttr | None = None,
    shared_biases: bool = True,
    layer_attr: ExtraAttr | None = None,
    filter_size_y: int | None = None,
    stride_y: int | None = None,
    padding_y: int | None = None,
    dilation_y: int | None = None,
    trans: bool = False,
    layer_type: str | None = None,
) -> LayerOutput:
    """A 2-D convolution: act(the input's cross-correlation with each filter + bias).

    A filter spans k = (filter_size - 1) * dilation + 1 pixels. An input side of n gives an output
    side of (n + 2 * padding - k) // stride + 1.

    The weight is [filters][channels / groups][y][x].

    Args:
        filter_size, stride, padding, dilation: a number or an (x, y) pair.
        num_filters: the number of output channels.
        num_channels: the input's channels; needed only if the input does not know them.
        act: the activation; ReLU by default.
        groups: a grouped convolution: splits the channels and the filters into this many
            independent parts.
        bias_attr: False for no bias, or a `ParamAttr`. By default it starts at 0.
        param_attr: by default Normal(0, sqrt(2 / (the filter's width^2 * channels))).
        shared_biases: True for one bias per filter, and False for one per output value.
        filter_size_y, stride_y, padding_y, dilation_y: the value for y, if it differs from the
            number given for x.
        trans: a transposed convolution (deconvolution), which takes n to (n - 1) * stride + k - 2 *
            padding. Its weight is [channels][filters / groups][y][x].
        layer_type: "exconv" or "cudnn_conv", with a final "t" if `trans`. All compute the same.

    Example:
        maps = img_conv_layer(input=image, filter_size=3, num_filters=32, padding=1)
    """
    name = auto_name(name, "conv")
    with about(f"layer '{name}'"):
        base = "convt" if trans else "conv"
        type = conv_layer_type(layer_type, trans, [base, f"ex{base}", f"cudnn_{base}"])
        axes = conv_kwargs(
            filter_size=(filter_size, filter_size_y),
            stride=(stride, stride_y),
            padding=(padding, padding_y),
            dilation=(dilation, dilation_y),
        )
        filters = Conv(channels=input_channels(input, num_channels), groups=groups, **axes)
    return add_image_layer(
        name,
        type,
        input,
        Input(input.name, conv=filters, **filter_param_kwargs(param_attr, filters)),
        num_filters,
        num_filters=num_filters,
        act=act or ReluActivation(),
        bias=make_bias(bias_attr, by_default=True),
        shared_biases=shared_biases,
        layer_attr=layer_attr,
    )


def img_conv3d_layer(
    input: LayerOutput,
    filter_size: PerAxis,
    num_filters: int,
    name: str | None = None,
    num_channels: int | None = None,
    act: BaseActivation | None = None,
    groups: int = 1,
    stride: PerAxis = 1,
    padding: PerAxis = 0,
    bias_attr: BiasAttr = None,
    param_attr: ParamAttr | None = None,
    shared_biases: bool = True,
    layer_attr: ExtraAttr | None = None,
    trans: bool = False,
    layer_type: str | None = None,
) -> LayerOutput:
    """A 3-D convolution: `img_conv_layer` over volumes of [channel][z][y][x], without dilation.

    Args:
        input: it must have a depth, a height and a width.
        filter_size, stride, padding: a number or an (x, y, z) triple.
        num_filters, num_channels, act, groups, bias_attr, shared_biases: as for `img_conv_layer`.
        trans: a transposed convolution. Its weight is [filters][z][y][x][channels / groups].
        layer_type: "conv3d", or "deconv3d" with `trans`. It need not be given.

    Example:
        features = img_conv3d_layer(input=clip, filter_size=(3, 3, 2), num_filters=16)
    """
    name = auto_name(name, "conv3d")
    with about(f"layer '{name}'"):
        type = conv_layer_type(layer_type, trans, ["deconv3d" if trans else "conv3d"])
        axes = conv_kwargs(
            filter_size=(filter_size, None, None),
            stride=(stride, None, None),
            padding=(padding, None, None),
        )
        filters = Conv3D(channels=input_channels(input, num_channels), groups=groups, **axes)
    return add_image_layer(
        name,
        type,
        input,
        Input(input.name, conv=filters, **filter_param_kwargs(param_attr, filters)),
        num_filters,
        num_filters=num_filters,
        act=act or ReluActivation(),
        bias=make_bias(bias_attr, by_default=True),
        shared_biases=shared_biases,
        layer_attr=layer_attr,
    )


def is_on_gpu(layer: LayerBuilder) -> bool:
    """On a GPU v1 names the layer's type after cuDNN. The name changes nothing else."""
    is_placed = not get_config_arg("parallel_nn", bool) or layer.config.device >= 0
    return bool(get_config_arg("use_gpu", bool) and is_placed)


def declare_convolution(
    type: str,
    name: str,
    inputs: Inputs = (),
    bias: bool | Bias = True,
    num_filters: int | None = None,
    shared_biases: bool | None = None,
    **fields: Any,
) -> LayerBuilder:
    has_depth, is_transposed = type.endswith("3d"), type.endswith("t") or type == "deconv3d"
    layer = LayerBuilder(name, type, inputs, **fields)
    layer.require_inputs(1, math.inf)
    if not has_depth:
        library = "cudnn_" if is_on_gpu(layer) and not type.startswith("ex") else "ex"
        layer.set(type=library + ("convt" if is_transposed else "conv"))
    count = positive_int(num_filters, f"layer '{name}': num_filters")
    layer.set(
        num_filters=count, shared_biases=has_depth if shared_biases is None else shared_biases
    )

    outputs = set()
    for index, input in enumerate(layer.input_layers):
        filters: ConvSpec = layer.image_argument(index, "conv", Conv3D if has_depth else Conv)
        with about(f"layer '{name}'"):
            conf = layer.config.inputs[index].conv_conf
            outputs.add(filters.apply(conf, input, count, is_transposed))
        layer.add_weight(index, filters.weight_count(count))
    if len(outputs) > 1:
        layer.fail(f"its inputs give different shapes: {' and '.join(map(str, sorted(outputs)))}")
    outputs.pop().set_as_output(layer)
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
    layer_type(type_name, class_name)(functools.partial(declare_convolution, type_name))


class ConvolutionTerm:
    """The base of the convolution projections and operators."""

    type = ""

    def set_filters(self, num_filters: int | None, conv_conf: Conv | None) -> None:
        if not isinstance(conv_conf, Conv):
            raise ConfigError(f"conv_conf must be a Conv, not {conv_conf!r}")
        self.num_filters = positive_int(num_filters, "num_filters")
        self.filters = conv_conf

    def apply_filters(self, image: Message, conf: Message) -> int:
        return self.filters.apply(conf, image, self.num_filters, self.type == "convt").size

    def fill_config(self, conf: Message, input: Message, *others: Message) -> None:
        conf.num_filters = self.num_filters
        self.apply_filters(input, conf.conv_conf)


def conv_projection(
    input: LayerOutput,
    filter_size: PerAxis,
    num_filters: int,
    num_channels: int | None = None,
    stride: PerAxis = 1,
    padding: PerAxis = 0,
    filter_size_y: int | None = None,
    stride_y: int | None = None,
    padding_y: int | None = None,
    groups: int = 1,
    param_attr: ParamAttr | None = None,
    trans: bool = False,
) -> Term:
    """A convolution as a projection: `img_conv_layer` without dilation, bias or activation.

    If it is the first input of a `mixed_layer` or `concat_layer` and is not transposed, that layer
    has one bias per filter, not one per output value.

    Args:
        filter_size*, num_filters, num_channels, stride*, padding*, groups, trans: as for
            `img_conv_layer`.

    Example:
        concat_layer(input=[conv_projection(x, 1, 16), conv_projection(x, 3, 32, padding=1)])
    """
    with about("conv_projection"):
        axes = conv_kwargs(
            filter_size=(filter_size, filter_size_y),
            stride=(stride, stride_y),
            padding=(padding, padding_y),
        )
        filters = Conv(channels=input_channels(input, num_channels), groups=groups, **axes)
        return make_projection(
            input,
            ConvTransProjection if trans else ConvProjection,
            num_filters=num_filters,
            conv_conf=filters,
            **filter_param_kwargs(param_attr, filters),
        )


@predefined
class ConvProjection(ConvolutionTerm, BaseProjection):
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

    def infer_size(self, input: Message) -> int:
        return self.apply_filters(input, ConvConfig())

    def weight_dims(self, input_size: int, output_size: int) -> int:
        return self.filters.weight_count(self.num_filters)


@predefined
class ConvTransProjection(ConvProjection):
    """The transpose of a `ConvProjection`."""

    type = "convt"
    shares_bias = False


def conv_operator(
    img: LayerOutput,
    filter: LayerOutput,
    filter_size: int,
    num_filters: int,
    num_channels: int | None = None,
    stride: int = 1,
    padding: int = 0,
    filter_size_y: int | None = None,
    stride_y: int | None = None,
    padding_y: int | None = None,
    trans: bool = False,
    *,
    num_channel: int | None = None,
) -> Term:
    """A convolution whose filters are the output of another layer, and differ for each sample.

    Args:
        img: the images.
        filter: a row of filters for each image, laid out as the weight of `img_conv_layer`.
        filter_size*, num_filters, num_channels, stride*, padding*, trans: as for `img_conv_layer`.
        num_channel: `num_channels`, as v1's 0.8 spelt it.

    Example:
        mixed_layer(input=conv_operator(img=image, filter=made, filter_size=3, num_filters=4))
    """
    with about("conv_operator"):
        parents = as_layers([img, filter])
        filters = Conv(
            filter_size,
            input_channels(img, either(num_channels=num_channels, num_channel=num_channel)),
            padding,
            stride,
            filter_size_y=filter_size_y,
            padding_y=padding_y,
            stride_y=stride_y,
        )
        operator = ConvTransOperator if trans else ConvOperator
        term = operator([img.name, filter.name], num_filters, filters)
    term.parents = parents
    return term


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

    def infer_size(self, first: Message, second: Message) -> int:
        if second.size != (count := self.filters.weight_count(self.num_filters)):
            raise ConfigError(
                f"its {self.num_filters} filters have {count} weights, "
                f"but '{second.name}' has size {second.size}"
            )
        return self.apply_filters(first, ConvConfig())


@predefined
class ConvTransOperator(ConvOperator):
    """The transpose of a `ConvOperator`."""

    type = "convt"
