"""Batch normalization, and the two normalizations across an image's channels."""

from collections.abc import Sequence
from typing import Any

from paddle.config.arguments import get_config_arg
from paddle.config.fields import as_list, positive, real, set_fields
from paddle.config.geometry import declared_image, image_in, output_fields
from paddle.config.inputs import Bias, Input
from paddle.config.layer import Inputs, LayerDraft, layer_type
from paddle.config.layers.convolution import is_on_gpu
from paddle.config.state import predefined
from paddle.errors import ConfigError, about

BATCH_NORM_TYPES = ("batch_norm", "cudnn_batch_norm", "mkldnn_batch_norm")
LEAST_EPSILON = 1e-5
LOCAL_RESPONSE, CROSS_CHANNEL = "cmrnorm-projection", "cross-channel-norm"


@predefined
class Image:
    """For `Input(image=...)` of a batch_norm layer. `img_size` is always derived."""

    def __init__(self, channels: int, img_size: int | None = None) -> None:
        self.channels = channels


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
        if norm_type not in (LOCAL_RESPONSE, CROSS_CHANNEL):
            raise ConfigError(
                f"norm_type must be '{LOCAL_RESPONSE}' or '{CROSS_CHANNEL}', not {norm_type!r}"
            )
        self.norm_type, self.channels, self.blocked = norm_type, channels, bool(blocked)
        self.size = positive(size, "size")
        self.scale, self.pow = real(scale, "scale"), real(pow, "power")


def moving_statistics(source: str, names: Sequence[str | None] | None) -> list[Input]:
    """The two further inputs whose weights are the moving mean and variance."""
    if names is not None and len(as_list(names)) != 2:
        raise ConfigError(f"mean_var_names must be two names, not {names!r}")
    is_shared = not get_config_arg("use_gpu", bool)
    return [
        Input(source, name, initial_mean=0, initial_std=0, is_static=True, is_shared=is_shared)
        for name in names or [None, None]
    ]


@layer_type("batch_norm", "BatchNormLayer")
def batch_norm(
    name: str,
    inputs: Inputs,
    bias: bool | Bias = True,
    img3D: bool = False,
    use_global_stats: bool | None = True,
    epsilon: float = LEAST_EPSILON,
    moving_average_fraction: float | None = 0.9,
    batch_norm_type: str | None = None,
    mean_var_names: Sequence[str] | None = None,
    **fields: Any,
) -> LayerDraft:
    items = as_list(inputs)
    with about(f"layer '{name}'"):
        if len(items) != 1 or not isinstance(items[0], Input):
            raise ConfigError("it takes one input, an Input(..., image=Image(...))")
        items += moving_statistics(items[0].input_layer_name, mean_var_names)
    layer = LayerDraft(name, "batch_norm", items, **fields)
    layer.set(
        use_global_stats=use_global_stats,
        epsilon=epsilon,
        moving_average_fraction=moving_average_fraction,
    )
    if layer.config.epsilon < LEAST_EPSILON:
        layer.fail(f"epsilon must be {LEAST_EPSILON} or more, not {epsilon}")
    if not 0 <= layer.config.moving_average_fraction <= 1:
        layer.fail(f"moving_average_fraction must be from 0 to 1, not {moving_average_fraction}")
    if batch_norm_type not in (None, *BATCH_NORM_TYPES):
        layer.fail(f"batch_norm_type must be one of {BATCH_NORM_TYPES}, not {batch_norm_type!r}")
    if is_on_gpu(layer) and batch_norm_type != "batch_norm":
        layer.set(type="cudnn_batch_norm")

    source, channels = layer.sources[0], layer.shape_of(0, "image", Image).channels
    with about(f"layer '{name}'"):
        image = declared_image(source, channels, True) if img3D else image_in(source, channels)
    image.describe(layer.config.inputs[0].image_conf)
    layer.set_size(image.size)
    if source.height:
        image.give_to(layer)
    layer.add_weight(0, image.channels)
    layer.add_weight(1, [1, image.channels])
    layer.add_weight(2, [1, image.channels])
    layer.add_bias(bias, image.channels)
    return layer


@layer_type("norm", "NormLayer")
def norm(name: str, inputs: Inputs, **fields: Any) -> LayerDraft:
    layer = LayerDraft(name, "norm", inputs, **fields)
    layer.require_inputs(1)
    given, conf = layer.shape_of(0, "norm", Norm), layer.config.inputs[0].norm_conf
    with about(f"layer '{name}'"):
        image = image_in(layer.sources[0], given.channels)
        set_fields(
            conf,
            norm_type=given.norm_type,
            size=given.size,
            scale=given.scale / given.size,
            pow=given.pow,
            blocked=given.blocked,
            **output_fields(image.extents),
        )
    image.describe(conf)
    image.give_to(layer)
    if given.norm_type == CROSS_CHANNEL:
        layer.add_weight(0, [image.channels, 1])
    return layer
