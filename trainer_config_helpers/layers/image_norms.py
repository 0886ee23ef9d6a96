"""Batch normalization, and the two normalizations across an image's channels."""

from collections.abc import Sequence

from paddle.config.inputs import Input
from paddle.config.layers.image_norms import CROSS_CHANNEL, LOCAL_RESPONSE, Image, Norm
from paddle.errors import about

from ..activations import BaseActivation, ReluActivation
from ..attrs import ExtraAttr, ParamAttr
from ..image_base import add_image_layer, channels_of, own_channels
from ..layer_base import BiasAttr, LayerOutput, bias_of, keywords_of, layers_of, named

__all__ = ["batch_norm_layer", "cross_channel_norm_layer", "img_cmrnorm_layer"]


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
    """act(scale * (x - mean) / sqrt(variance + epsilon) + bias), for each channel.

    Training takes the mean and the biased variance over all rows and pixels of the batch, and keeps
    moving averages of them for testing, in the static parameters .w1 and .w2.

    Args:
        act: ReLU by default.
        img3D: the input is a volume.
        num_channels: by default those of the input. If it has none, each column is a channel.
        param_attr: for the scale. It starts at 1 only if this is not given.
        batch_norm_type: "batch_norm" or "cudnn_batch_norm". They run alike.
        moving_average_fraction: the share of its old value that a moving average keeps.
        use_global_stats: False makes testing use each batch's own statistics.
        mean_var_names: names for the two moving averages.

    Example:
        linear = img_conv_layer(input=image, filter_size=3, num_filters=32, act=LinearActivation())
        maps = batch_norm_layer(input=linear)
    """
    name = named(name, "batch_norm")
    layers_of([input])
    channels = (input.num_filters or input.size) if num_channels is None else num_channels
    scale = keywords_of(param_attr or ParamAttr(initial_mean=1.0, initial_std=0.0))
    return add_image_layer(
        name,
        "batch_norm",
        input,
        Input(input.name, image=Image(channels), **scale),
        channels,
        act=act or ReluActivation(),
        bias=bias_of(bias_attr, by_default=True),
        img3D=img3D,
        batch_norm_type=batch_norm_type,
        epsilon=epsilon,
        moving_average_fraction=moving_average_fraction,
        use_global_stats=use_global_stats,
        mean_var_names=mean_var_names,
        layer_attr=layer_attr,
    )


def img_cmrnorm_layer(
    input: LayerOutput,
    size: int,
    scale: float = 0.0128,
    power: float = 0.75,
    name: str | None = None,
    num_channels: int | None = None,
    layer_attr: ExtraAttr | None = None,
) -> LayerOutput:
    """Local response normalization: x[c] / (1 + scale / size * sum of x[j]^2)^power at each pixel.

    Args:
        size: j runs over the channels from c - (size - 1) // 2 to c + size // 2.
        num_channels: by default those of the input.

    Example:
        normalized = img_cmrnorm_layer(input=maps, size=5, scale=0.0001)
    """
    name = named(name, "crmnorm")  # v1's spelling, which old logs and outputs have.
    with about(f"layer '{name}'"):
        channels = channels_of(input, num_channels)
        item = Input(input.name, norm=Norm(LOCAL_RESPONSE, channels, size, scale, power))
    return add_image_layer(name, "norm", input, item, channels, layer_attr=layer_attr)


def cross_channel_norm_layer(
    input: LayerOutput, name: str | None = None, param_attr: ParamAttr | None = None
) -> LayerOutput:
    """w[c] * x[c] / sqrt(sum of x[j]^2 over all channels + 1e-6) at each pixel.

    Args:
        param_attr: for w, which has a value for each channel.

    Example:
        cross_channel_norm_layer(input=maps, param_attr=ParamAttr(initial_mean=20, initial_std=0))
    """
    name = named(name, "cross_channel_norm")
    with about(f"layer '{name}'"):
        channels = own_channels(input)
        norm = Norm(CROSS_CHANNEL, channels, input.size, scale=0, pow=0)
    item = Input(input.name, norm=norm, **keywords_of(param_attr))
    return add_image_layer(name, "norm", input, item, channels)
