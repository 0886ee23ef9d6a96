"""Batch normalization, and normalization across channels."""

from collections.abc import Sequence
from typing import Any

from paddle.config.arguments import get_config_arg
from paddle.config.fields import as_float, as_list, positive_int, set_fields
from paddle.config.inputs import Bias, Input
from paddle.config.layer import Inputs, LayerBuilder, layer_type
from paddle.config.state import predefined
from paddle.errors import ConfigError, about

from ...activations import BaseActivation, ReluActivation
from ...attrs import ExtraAttr, ParamAttr
from ...layer_output import LayerOutput, as_layers, auto_name
from ..add_layer import BiasAttr, make_bias, param_kwargs
from .convolution import is_on_gpu
from .geometry import (
    add_image_layer,
    declared_image,
    infer_channels,
    infer_image,
    input_channels,
    output_fields,
)

__all__ = ["batch_norm_layer", "cross_channel_norm_layer", "img_cmrnorm_layer"]

BATCH_NORM_TYPES = ("batch_norm", "cudnn_batch_norm", "mkldnn_batch_norm")
MIN_EPSILON = 1e-5
LRN, CROSS_CHANNEL = "cmrnorm-projection", "cross-channel-norm"


def batch_norm_layer(
    input: LayerOutput,
    act: BaseActivation | None = None,
    name: str | None = None,
    img3D: bool = False,
    num_channels: int | None = None,
    bias_attr: BiasAttr = None,
    param_attr: ParamAttr | None = None,
    layer_attr: ExtraAttr | None = None,
    batch_norm_type: str | None = None,
    epsilon: float = 1e-5,
    moving_average_fraction: float = 0.9,
    use_global_stats: bool | None = None,
    mean_var_names: Sequence[str] | None = None,
) -> LayerOutput:
    """Batch normalization (Ioffe and Szegedy, 2015).

    For each channel it is act(scale * (x - mean) / sqrt(variance + epsilon) + bias). Training takes
    the mean and the biased variance over all rows and pixels of the batch, and keeps moving
    averages of them for testing, in the static parameters .w1 and .w2.

    Args:
        act: the activation; ReLU by default.
        img3D: the input is a volume.
        num_channels: by default those of the input. If it has none, each column is a channel.
        bias_attr: False for no bias, or a `ParamAttr`. By default it starts at 0.
        param_attr: for the scale. It starts at 1 only if this is not given.
        batch_norm_type: "batch_norm" or "cudnn_batch_norm". They compute the same.
        epsilon: at least 1e-5.
        moving_average_fraction: the decay of the moving averages: the share of its old value that
            each keeps.
        use_global_stats: False makes testing use each batch's own statistics.
        mean_var_names: names for the two moving averages.

    Example:
        linear = img_conv_layer(input=image, filter_size=3, num_filters=32, act=LinearActivation())
        maps = batch_norm_layer(input=linear)
    """
    name = auto_name(name, "batch_norm")
    as_layers([input])
    channels = (input.num_filters or input.size) if num_channels is None else num_channels
    scale = param_kwargs(param_attr or ParamAttr(initial_mean=1.0, initial_std=0.0))
    return add_image_layer(
        name,
        "batch_norm",
        input,
        Input(input.name, image=Image(channels), **scale),
        channels,
        act=act or ReluActivation(),
        bias=make_bias(bias_attr, by_default=True),
        img3D=img3D,
        batch_norm_type=batch_norm_type,
        epsilon=epsilon,
        moving_average_fraction=moving_average_fraction,
        use_global_stats=use_global_stats,
        mean_var_names=mean_var_names,
        layer_attr=layer_attr,
    )


@predefined
class Image:
    """For `Input(image=...)` of a batch_norm layer. `img_size` is always derived."""

    def __init__(self, channels: int, img_size: int | None = None) -> None:
        self.channels = channels


def moving_statistics(input: str, names: Sequence[str | None] | None) -> list[Input]:
    """The two further inputs whose weights are the moving mean and variance."""
    if names is not None and len(as_list(names)) != 2:
        raise ConfigError(f"mean_var_names must be two names, not {names!r}")
    is_shared = not get_config_arg("use_gpu", bool)
    return [
        Input(input, name, initial_mean=0, initial_std=0, is_static=True, is_shared=is_shared)
        for name in names or [None, None]
    ]


@layer_type("batch_norm", "BatchNormLayer")
def declare_batch_norm(
    name: str,
    inputs: Inputs,
    bias: bool | Bias = True,
    img3D: bool = False,
    use_global_stats: bool | None = True,
    epsilon: float = MIN_EPSILON,
    moving_average_fraction: float | None = 0.9,
    batch_norm_type: str | None = None,
    mean_var_names: Sequence[str] | None = None,
    **fields: Any,
) -> LayerBuilder:
    items = as_list(inputs)
    with about(f"layer '{name}'"):
        if len(items) != 1 or not isinstance(items[0], Input):
            raise ConfigError("it takes one input, an Input(..., image=Image(...))")
        items += moving_statistics(items[0].input_layer_name, mean_var_names)
    layer = LayerBuilder(name, "batch_norm", items, **fields)
    layer.set(
        use_global_stats=use_global_stats,
        epsilon=epsilon,
        moving_average_fraction=moving_average_fraction,
    )
    if layer.config.epsilon < MIN_EPSILON:
        layer.fail(f"epsilon must be {MIN_EPSILON} or more, not {epsilon}")
    if not 0 <= layer.config.moving_average_fraction <= 1:
        layer.fail(f"moving_average_fraction must be from 0 to 1, not {moving_average_fraction}")
    if batch_norm_type not in (None, *BATCH_NORM_TYPES):
        layer.fail(f"batch_norm_type must be one of {BATCH_NORM_TYPES}, not {batch_norm_type!r}")
    if is_on_gpu(layer) and batch_norm_type != "batch_norm":
        layer.set(type="cudnn_batch_norm")

    input, channels = layer.input_layers[0], layer.image_argument(0, "image", Image).channels
    with about(f"layer '{name}'"):
        image = declared_image(input, channels, True) if img3D else infer_image(input, channels)
    image.fill_config(layer.config.inputs[0].image_conf)
    layer.set_size(image.size)
    if input.height:
        image.set_as_output(layer)
    layer.add_weight(0, image.channels)
    layer.add_weight(1, [1, image.channels])
    layer.add_weight(2, [1, image.channels])
    layer.add_bias(bias, image.channels)
    return layer


def img_cmrnorm_layer(
    input: LayerOutput,
    size: int,
    scale: float = 0.0128,
    power: float = 0.75,
    name: str | None = None,
    num_channels: int | None = None,
    layer_attr: ExtraAttr | None = None,
) -> LayerOutput:
    """Local response normalization (LRN; Krizhevsky et al., 2012).

    At each pixel it is x[c] / (1 + scale / size * sum of x[j]^2)^power.

    Args:
        size: j runs over the channels from c - (size - 1) // 2 to c + size // 2.
        scale, power: the constants that are often called alpha and beta.
        num_channels: the input's channels; needed only if the input does not know them.

    Example:
        normalized = img_cmrnorm_layer(input=maps, size=5, scale=0.0001)
    """
    name = auto_name(name, "crmnorm")  # v1's spelling, which old logs and outputs have.
    with about(f"layer '{name}'"):
        channels = input_channels(input, num_channels)
        item = Input(input.name, norm=Norm(LRN, channels, size, scale, power))
    return add_image_layer(name, "norm", input, item, channels, layer_attr=layer_attr)


def cross_channel_norm_layer(
    input: LayerOutput, name: str | None = None, param_attr: ParamAttr | None = None
) -> LayerOutput:
    """L2 normalization across channels with a trained scale, as in SSD.

    w[c] * x[c] / sqrt(sum of x[j]^2 over all channels + 1e-6) at each pixel.

    Args:
        param_attr: for w, which has a value for each channel.

    Example:
        cross_channel_norm_layer(input=maps, param_attr=ParamAttr(initial_mean=20, initial_std=0))
    """
    name = auto_name(name, "cross_channel_norm")
    with about(f"layer '{name}'"):
        channels = infer_channels(input)
        norm = Norm(CROSS_CHANNEL, channels, input.size, scale=0, pow=0)
    item = Input(input.name, norm=norm, **param_kwargs(param_attr))
    return add_image_layer(name, "norm", input, item, channels)


@predefined
class Norm:
    """For `Input(norm=...)`. `output_x` and `img_size` are always derived.

    Example:
        Norm("cmrnorm-projection", channels=32, size=5, scale=0.0128, pow=0.75)
    """

    def __init__(
        self,
        norm_type: str,
        channels: int,
        size: int,
        scale: float,
        pow: float,
        output_x: int | None = None,
        img_size: int | None = None,
        blocked: bool | None = None,
    ) -> None:
        if norm_type not in (LRN, CROSS_CHANNEL):
            raise ConfigError(f"norm_type must be '{LRN}' or '{CROSS_CHANNEL}', not {norm_type!r}")
        self.norm_type, self.channels, self.blocked = norm_type, channels, bool(blocked)
        self.size = positive_int(size, "size")
        self.scale, self.pow = as_float(scale, "scale"), as_float(pow, "power")


@layer_type("norm", "NormLayer")
def declare_norm(name: str, inputs: Inputs, **fields: Any) -> LayerBuilder:
    layer = LayerBuilder(name, "norm", inputs, **fields)
    layer.require_inputs(1)
    given, conf = layer.image_argument(0, "norm", Norm), layer.config.inputs[0].norm_conf
    with about(f"layer '{name}'"):
        image = infer_image(layer.input_layers[0], given.channels)
        set_fields(
            conf,
            norm_type=given.norm_type,
            size=given.size,
            scale=given.scale / given.size,
            pow=given.pow,
            blocked=given.blocked,
            **output_fields(image.extents),
        )
    image.fill_config(conf)
    image.set_as_output(layer)
    if given.norm_type == CROSS_CHANNEL:
        layer.add_weight(0, [image.channels, 1])
    return layer
