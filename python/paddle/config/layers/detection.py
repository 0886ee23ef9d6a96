"""The layers of object detectors. Whether their inputs' sizes fit is checked by the trainer."""

import math
from collections.abc import Sequence
from typing import Any

from paddle.config.fields import as_list, positive, real, set_fields, whole
from paddle.config.layer import Inputs, LayerDraft, layer_type
from paddle.errors import ConfigError, about


def above_zero(value: Any, what: str) -> float:
    if not 0 < (number := real(value, what)) < math.inf:
        raise ConfigError(f"{what} must be above 0, not {value}")
    return number


def not_negative(value: Any, what: str) -> Any:
    if real(value, what) < 0:
        raise ConfigError(f"{what} must be 0 or more, not {value}")
    return value


def set_predictions(
    layer: LayerDraft, field: str, other_inputs: int, input_num: int, **settings: Any
) -> None:
    """For a layer that reads `input_num` maps of offsets, then as many of logits."""
    layer.require_inputs(other_inputs + 2 * positive(input_num, f"layer '{layer.name}': input_num"))
    with about(f"layer '{layer.name}'"):
        classes = positive(settings["num_classes"], "num_classes")
        if (background := whole(settings["background_id"], "background_id")) >= classes:
            raise ConfigError(f"background_id {background} must be below num_classes, {classes}")
        for what, value in settings.items():
            not_negative(value, what)
        set_fields(getattr(layer.config.inputs[0], field), input_num=input_num, **settings)


@layer_type("priorbox", "PriorBoxLayer")
def priorbox(
    name: str,
    inputs: Inputs,
    size: int,
    min_size: Sequence[int],
    max_size: Sequence[int],
    aspect_ratio: Sequence[float],
    variance: Sequence[float],
) -> LayerDraft:
    layer = LayerDraft(name, "priorbox", inputs)
    layer.require_inputs(2)
    image = layer.sources[1]
    if image.type != "data" or not (image.height and image.width):
        layer.fail(f"its image '{image.name}' must be a data layer with a height and a width")
    if len(as_list(min_size)) != 1 or len(as_list(max_size)) > 1:
        layer.fail("it takes one min_size and at most one max_size; concat several such layers")
    if len(as_list(variance)) != 4:
        layer.fail(f"variance must be four numbers, not {variance!r}")
    with about(f"layer '{name}'"):
        ratios = [above_zero(ratio, "aspect_ratio") for ratio in as_list(aspect_ratio)]
        if any(math.isclose(ratio, 1, abs_tol=1e-6) for ratio in ratios):
            raise ConfigError("leave 1 out of aspect_ratio: each cell has a square prior anyway")
        set_fields(
            layer.config.inputs[0].priorbox_conf,
            min_size=[positive(side, "min_size") for side in as_list(min_size)],
            max_size=[positive(side, "max_size") for side in as_list(max_size)],
            aspect_ratio=ratios,
            variance=[above_zero(number, "variance") for number in variance],
        )
    layer.set_size(size)
    return layer


@layer_type("multibox_loss", "MultiBoxLossLayer")
def multibox_loss(
    name: str,
    inputs: Inputs,
    input_num: int,
    num_classes: int,
    overlap_threshold: float,
    neg_pos_ratio: float,
    neg_overlap: float,
    background_id: int,
    **fields: Any,
) -> LayerDraft:
    layer = LayerDraft(name, "multibox_loss", inputs, **fields)
    set_predictions(
        layer,
        "multibox_loss_conf",
        other_inputs=2,
        input_num=input_num,
        num_classes=num_classes,
        overlap_threshold=overlap_threshold,
        neg_pos_ratio=neg_pos_ratio,
        neg_overlap=neg_overlap,
        background_id=background_id,
    )
    layer.set_size(1)
    return layer


@layer_type("detection_output", "DetectionOutputLayer")
def detection_output(
    name: str,
    inputs: Inputs,
    size: int,
    input_num: int,
    num_classes: int,
    nms_threshold: float,
    nms_top_k: int,
    keep_top_k: int,
    confidence_threshold: float,
    background_id: int,
    **fields: Any,
) -> LayerDraft:
    layer = LayerDraft(name, "detection_output", inputs, **fields)
    set_predictions(
        layer,
        "detection_output_conf",
        other_inputs=1,
        input_num=input_num,
        num_classes=num_classes,
        nms_threshold=nms_threshold,
        nms_top_k=nms_top_k,
        keep_top_k=keep_top_k,
        confidence_threshold=confidence_threshold,
        background_id=background_id,
    )
    layer.set(size=size)  # It is 0 if keep_top_k sets no limit.
    return layer


@layer_type("roi_pool", "ROIPoolLayer")
def roi_pool(
    name: str,
    inputs: Inputs,
    pooled_width: int,
    pooled_height: int,
    spatial_scale: float,
    num_channels: int,
    **fields: Any,
) -> LayerDraft:
    layer = LayerDraft(name, "roi_pool", inputs, **fields)
    layer.require_inputs(2)
    with about(f"layer '{name}'"):
        width = positive(pooled_width, "pooled_width")
        height = positive(pooled_height, "pooled_height")
        channels = positive(num_channels, "num_channels")
        set_fields(
            layer.config.inputs[0].roi_pool_conf,
            pooled_width=width,
            pooled_height=height,
            spatial_scale=above_zero(spatial_scale, "spatial_scale"),
        )
    layer.set(height=height, width=width)
    layer.set_size(channels * height * width)
    return layer
