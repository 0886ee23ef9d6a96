"""ResNet (He et al., 2016), as Transformers and timm store it."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from paddle.config.no_effect import no_effect
from paddle.config.parameters import Parameter
from paddle.config.state import current
from paddle.errors import ConfigError
from paddle.pretrained.settings import Settings

from ..activations import LinearActivation, ReluActivation
from ..attrs import ParamAttr
from ..layer_output import LayerOutput
from ..layers import addto_layer, batch_norm_layer, img_conv_layer, img_pool_layer
from ..poolings import AvgPooling
from .builder import Builder
from .heads import classifier

EPSILON = 1e-5
IMAGENET_MEAN, IMAGENET_STD = [0.485, 0.456, 0.406], [0.229, 0.224, 0.225]


class Shape(NamedTuple):
    depths: Sequence[int]
    is_bottleneck: bool
    groups: int = 1
    widening: int = 1  # Of a bottleneck's inner channels.
    widths: Sequence[int] = ()  # Of each stage's output, if they are not the usual ones.
    stem_width: int = 64


TIMM_SHAPES = {
    "resnet18": Shape([2, 2, 2, 2], False),
    "resnet26": Shape([2, 2, 2, 2], True),
    "resnet34": Shape([3, 4, 6, 3], False),
    "resnet50": Shape([3, 4, 6, 3], True),
    "resnet101": Shape([3, 4, 23, 3], True),
    "resnet152": Shape([3, 8, 36, 3], True),
    "resnext50_32x4d": Shape([3, 4, 6, 3], True, groups=32, widening=2),
    "wide_resnet50_2": Shape([3, 4, 6, 3], True, widening=2),
}

Pair = tuple[str, str]  # The modules of a convolution and its batch norm.


class Modules(NamedTuple):
    stem: Pair
    block: Callable[[int, int], str]  # By stage and number.
    step: Callable[[int], Pair]  # Within a block.
    shortcut: Pair
    classifier: str


TRANSFORMERS = Modules(
    ("embedder.embedder.convolution", "embedder.embedder.normalization"),
    lambda stage, number: f"encoder.stages.{stage}.layers.{number}",
    lambda step: (f"layer.{step}.convolution", f"layer.{step}.normalization"),
    ("shortcut.convolution", "shortcut.normalization"),
    "classifier.1",
)
TIMM = Modules(
    ("conv1", "bn1"),
    lambda stage, number: f"layer{stage + 1}.{number}",
    lambda step: (f"conv{step + 1}", f"bn{step + 1}"),
    ("downsample.0", "downsample.1"),
    "fc",
)


def declared(attr: ParamAttr, size: int) -> str:
    """Makes a batch norm's moving average ahead of the layer, which takes only its name."""
    name, initializer = attr.attr["parameter_name"], attr.attr["initializer"]
    if name not in current().parameters:
        device = current().default_device
        fixed = {"is_static": True, "initial_mean": 0, "initial_std": 0}
        Parameter(name, size, device, [1, size], initializer=initializer, **fixed)
    return str(name)


def freeze_statistics(layer: LayerOutput) -> LayerOutput:
    current().layers[layer.full_name].frozen_statistics = True
    return layer


def normalized(b: Builder, x: LayerOutput, means: list[float], stds: list[float]) -> LayerOutput:
    """(x - mean) / std in each channel, as a batch norm that is fixed throughout."""

    def constant(name: str, values: object) -> ParamAttr:
        attr = b.attr(f"input.{name}", False, initializer=lambda _: values)
        b.network.weights.add(parameter=attr.attr["parameter_name"])  # It is in no tensor.
        return attr

    size = len(means)
    scale = constant("scale", np.sqrt(1 + EPSILON) / np.array(stds))
    names = [declared(constant(*each), size) for each in [("mean", means), ("one", np.ones(size))]]
    layer = batch_norm_layer(
        x, LinearActivation(), b.name("input"), False, size, False, scale, mean_var_names=names
    )
    return freeze_statistics(layer)


def convolution(
    b: Builder,
    modules: Pair,
    x: LayerOutput,
    filters: int,
    side: int,
    stride: int = 1,
    groups: int = 1,
    rectifies: bool = True,
) -> LayerOutput:
    """With its batch norm."""
    module, norm = modules
    y = img_conv_layer(
        x,
        side,
        filters,
        b.name(module),
        act=LinearActivation(),
        groups=groups,
        stride=stride,
        padding=side // 2,
        bias_attr=False,
        param_attr=b.loaded(
            f"{module}.weight", [filters, (x.num_filters or 0) // groups, side, side]
        ),
    )
    scale, shift = (b.loaded(f"{norm}.{kind}", [filters]) for kind in ("weight", "bias"))
    moving = (b.loaded(f"{norm}.running_{k}", [filters], is_fixed=True) for k in ("mean", "var"))
    y = batch_norm_layer(
        y,
        ReluActivation() if rectifies else LinearActivation(),
        b.name(norm),
        bias_attr=shift,
        param_attr=scale,
        mean_var_names=[declared(attr, filters) for attr in moving],
    )
    return y if b.options.trainable else freeze_statistics(y)


def block(
    b: Builder, name: str, x: LayerOutput, width: int, stride: int, shape: Shape, modules: Modules
) -> LayerOutput:
    def inside(pair: Pair) -> Pair:
        return f"{name}.{pair[0]}", f"{name}.{pair[1]}"

    steps = [inside(modules.step(step)) for step in range(3)]
    shortcut = x
    if stride > 1 or x.num_filters != width:
        shortcut = convolution(b, inside(modules.shortcut), x, width, 1, stride, rectifies=False)
    if shape.is_bottleneck:
        inner = width // 4 * shape.widening
        y = convolution(b, steps[0], x, inner, 1)
        y = convolution(b, steps[1], y, inner, 3, stride, shape.groups)
        y = convolution(b, steps[2], y, width, 1, rectifies=False)
    else:
        y = convolution(b, steps[0], x, width, 3, stride)
        y = convolution(b, steps[1], y, width, 3, rectifies=False)
    return addto_layer([y, shortcut], act=ReluActivation(), name=b.name(name))


def check_arguments(b: Builder, x: LayerOutput, channels: int) -> None:
    if not x.height or x.size != channels * x.height * (x.width or 0):
        raise ConfigError(
            f"it takes images of {channels} channels; give its input '{x.name}' a height, a width "
            f"and a size of {channels} times their product"
        )
    options = b.options
    if options.lora_rank:
        raise ConfigError("lora_rank is for Transformers; trainable=False keeps a ResNet fixed")
    if options.drop_rate and not options.head:
        no_effect("drop_rate", f"on layer '{options.name}', a ResNet without a head")
    if "sparse_update" in options.attributes:
        no_effect("sparse_update", f"on layer '{options.name}', which has no embeddings")


def resnet(b: Builder, x: LayerOutput, shape: Shape, modules: Modules) -> LayerOutput:
    widths = shape.widths or [(256 if shape.is_bottleneck else 64) << n for n in range(4)]
    b.end_body_at(modules.block(len(widths) - 1, shape.depths[-1] - 1))
    x = convolution(b, modules.stem, x, shape.stem_width, 7, stride=2)
    x = img_pool_layer(x, 3, b.name("max_pool"), stride=2, padding=1, ceil_mode=False)
    for stage, (depth, width) in enumerate(zip(shape.depths, widths, strict=True)):
        for number in range(depth):
            stride = 2 if stage and not number else 1
            x = block(b, modules.block(stage, number), x, width, stride, shape, modules)
    if not b.options.head:
        return x
    b.begin_head()
    x = img_pool_layer(x, x.width, b.name("pooler"), pool_type=AvgPooling(), pool_size_y=x.height)
    return classifier(b, modules.classifier, b.dropout(x, b.options.drop_rate or 0))


def statistics(settings: Settings, key: str, default: list[float], channels: int) -> list[float]:
    """A mean or a standard deviation for each channel."""
    values = settings.numbers(key, default)
    if len(values) != channels or (key.endswith("std") and min(values) <= 0):
        settings.refuse(key, f"which does not fit {channels} channels")
    return values


def transformers_resnet(b: Builder, x: LayerOutput, head: str | None) -> LayerOutput:
    config, pixels = b.config, b.model.optional_settings("preprocessor_config.json")
    config.require(
        hidden_act="relu", downsample_in_first_stage=False, downsample_in_bottleneck=False
    )
    pixels.require(do_rescale=True, rescale_factor=1 / 255)
    if (kind := config.get("layer_type", "bottleneck")) not in ("basic", "bottleneck"):
        config.refuse("layer_type", "which is neither basic nor bottleneck")
    depths, widths = config.counts("depths"), config.counts("hidden_sizes")
    if len(depths) != len(widths):
        config.refuse("depths", "which must be as many as the hidden_sizes")
    check_arguments(b, x, channels := config.count("num_channels", 3))
    means, stds = [0.0] * channels, [1.0] * channels
    if pixels.get("do_normalize", True):
        means = statistics(pixels, "image_mean", IMAGENET_MEAN, channels)
        stds = statistics(pixels, "image_std", IMAGENET_STD, channels)
    stem_width = config.count("embedding_size", 64)
    shape = Shape(depths, kind == "bottleneck", widths=widths, stem_width=stem_width)
    return resnet(b, normalized(b, x, means, stds), shape, TRANSFORMERS)


def timm_resnet(b: Builder, x: LayerOutput, head: str | None) -> LayerOutput:
    config, pixels = b.config, b.config.section("pretrained_cfg")
    if (shape := TIMM_SHAPES.get(str(config.get("architecture")))) is None:
        config.refuse("architecture", f"which is none of {', '.join(TIMM_SHAPES)}")
    config.require(model_args=None, global_pool="avg")
    check_arguments(b, x, 3)
    means = statistics(pixels, "mean", IMAGENET_MEAN, 3)
    stds = statistics(pixels, "std", IMAGENET_STD, 3)
    return resnet(b, normalized(b, x, means, stds), shape, TIMM)
