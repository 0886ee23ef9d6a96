"""SSD and Fast R-CNN.

The layers of the object detectors of Liu et al. (2016) and Girshick (2015). A box is
(xmin, ymin, xmax, ymax), in fractions of the image.
"""

import math
from collections.abc import Sequence
from typing import Any

from paddle.config.fields import as_float, as_int, as_list, positive_int, set_fields
from paddle.config.layer import Inputs, LayerBuilder, layer_type
from paddle.errors import ConfigError, about

from ..layer_output import LayerOutput, Layers, as_layers, auto_name
from .add_layer import add_layer
from .image.geometry import input_channels

__all__ = ["detection_output_layer", "multibox_loss_layer", "priorbox_layer", "roi_pool_layer"]


def positive_float(value: Any, what: str) -> float:
    if not 0 < (number := as_float(value, what)) < math.inf:
        raise ConfigError(f"{what} must be above 0, not {value}")
    return number


def non_negative(value: Any, what: str) -> Any:
    if as_float(value, what) < 0:
        raise ConfigError(f"{what} must be 0 or more, not {value}")
    return value


def priorbox_layer(
    input: LayerOutput,
    image: LayerOutput,
    aspect_ratio: Sequence[float],
    variance: Sequence[float],
    min_size: Sequence[int],
    max_size: Sequence[int] = (),
    name: str | None = None,
) -> LayerOutput:
    """SSD's prior (anchor) boxes: one row for the whole batch, with a box and `variance` for each.

    Each cell of `input` gets these boxes around its center: a square of side m; a square of side
    sqrt(m * max_size), if that is given; and for each ratio r, a box of m sqrt(r) by m / sqrt(r)
    and its transpose. Boxes are clipped to the image.

    Args:
        input: a feature map. Only its shape is used.
        image: the data layer, with a height and a width.
        aspect_ratio: without 1, and without the reciprocals.
        variance: the four factors of a prior's predicted offsets.
        min_size: [m], in pixels of the image.
        max_size: empty, or one size.

    Example:
        priors = priorbox_layer(maps, image, [2.0], [0.1, 0.1, 0.2, 0.2], [30], [60])
    """
    name, parents = auto_name(name, "priorbox"), as_layers([input, image])
    cells = input.height * input.width or (input.num_filters and input.size // input.num_filters)
    if not cells:
        raise ConfigError(f"layer '{name}': its input '{input.name}' is not a feature map")
    priors_per_cell = 1 + len(as_list(max_size)) + 2 * len(as_list(aspect_ratio))
    priors = add_layer(
        name,
        "priorbox",
        parents,
        size=8 * cells * priors_per_cell,
        min_size=min_size,
        max_size=max_size,
        aspect_ratio=aspect_ratio,
        variance=variance,
    )
    priors.num_filters = 4 * priors_per_cell
    return priors


@layer_type("priorbox", "PriorBoxLayer")
def declare_priorbox(
    name: str,
    inputs: Inputs,
    size: int,
    min_size: Sequence[int],
    max_size: Sequence[int],
    aspect_ratio: Sequence[float],
    variance: Sequence[float],
) -> LayerBuilder:
    layer = LayerBuilder(name, "priorbox", inputs)
    layer.require_inputs(2)
    image = layer.input_layers[1]
    if image.type != "data" or not (image.height and image.width):
        layer.fail(f"its image '{image.name}' must be a data layer with a height and a width")
    if len(as_list(min_size)) != 1 or len(as_list(max_size)) > 1:
        layer.fail("it takes one min_size and at most one max_size; concat several such layers")
    if len(as_list(variance)) != 4:
        layer.fail(f"variance must be four numbers, not {variance!r}")
    with about(f"layer '{name}'"):
        ratios = [positive_float(ratio, "aspect_ratio") for ratio in as_list(aspect_ratio)]
        if any(math.isclose(ratio, 1, abs_tol=1e-6) for ratio in ratios):
            raise ConfigError("leave 1 out of aspect_ratio: each cell has a square prior anyway")
        set_fields(
            layer.config.inputs[0].priorbox_conf,
            min_size=[positive_int(side, "min_size") for side in as_list(min_size)],
            max_size=[positive_int(side, "max_size") for side in as_list(max_size)],
            aspect_ratio=ratios,
            variance=[positive_float(number, "variance") for number in variance],
        )
    layer.set_size(size)
    return layer


def prediction_maps(name: str, input_loc: Layers, input_conf: Layers) -> list[LayerOutput]:
    offsets, logits = as_layers(input_loc), as_layers(input_conf)
    if len(offsets) != len(logits):
        raise ConfigError(
            f"layer '{name}': input_loc has {len(offsets)} layers, but input_conf has {len(logits)}"
        )
    return offsets + logits


def set_predictions(
    layer: LayerBuilder, field: str, other_inputs: int, input_num: int, **settings: Any
) -> None:
    """Configures a layer that reads `input_num` maps of offsets, then as many of logits."""
    layer.require_inputs(
        other_inputs + 2 * positive_int(input_num, f"layer '{layer.name}': input_num")
    )
    with about(f"layer '{layer.name}'"):
        classes = positive_int(settings["num_classes"], "num_classes")
        if (background := as_int(settings["background_id"], "background_id")) >= classes:
            raise ConfigError(f"background_id {background} must be below num_classes, {classes}")
        for what, value in settings.items():
            non_negative(value, what)
        set_fields(getattr(layer.config.inputs[0], field), input_num=input_num, **settings)


def multibox_loss_layer(
    input_loc: Layers,
    input_conf: Layers,
    priorbox: LayerOutput,
    label: LayerOutput,
    num_classes: int,
    overlap_threshold: float = 0.5,
    neg_pos_ratio: float = 3.0,
    neg_overlap: float = 0.5,
    background_id: int = 0,
    name: str | None = None,
) -> LayerOutput:
    """SSD's loss: (smooth L1 of matches + cross entropy of matches and hard negatives) / matches.

    The sums and the count run over the batch, so the gradient does not grow with its size.

    Args:
        input_loc: maps with 4 channels for each prior of a cell, in the order of the priors.
        input_conf: as many maps, with `num_classes` logits for each prior of a cell.
        priorbox: a `priorbox_layer`, or the `concat_layer` of one for each map.
        label: for each image, a sequence of [class, xmin, ymin, xmax, ymax, difficult].
        num_classes: the number of classes, the background included.
        overlap_threshold: the IoU from which a prior matches. Each object's best one always does.
        neg_pos_ratio: the most negatives of an image, for each of its matches.
        neg_overlap: a negative's IoU with every object is below this.
        background_id: the class that means no object.

    Example:
        cost = multibox_loss_layer(offsets, logits, priors, objects, num_classes=21)
    """
    name = auto_name(name, "multibox_loss")
    maps = prediction_maps(name, input_loc, input_conf)
    return add_layer(
        name,
        "multibox_loss",
        as_layers([priorbox, label, *maps]),
        input_num=len(maps) // 2,
        num_classes=num_classes,
        overlap_threshold=overlap_threshold,
        neg_pos_ratio=neg_pos_ratio,
        neg_overlap=neg_overlap,
        background_id=background_id,
    )


@layer_type("multibox_loss", "MultiBoxLossLayer")
def declare_multibox_loss(
    name: str,
    inputs: Inputs,
    input_num: int,
    num_classes: int,
    overlap_threshold: float,
    neg_pos_ratio: float,
    neg_overlap: float,
    background_id: int,
    **fields: Any,
) -> LayerBuilder:
    layer = LayerBuilder(name, "multibox_loss", inputs, **fields)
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


def detection_output_layer(
    input_loc: Layers,
    input_conf: Layers,
    priorbox: LayerOutput,
    num_classes: int,
    nms_threshold: float = 0.45,
    nms_top_k: int = 400,
    keep_top_k: int = 200,
    confidence_threshold: float = 0.01,
    background_id: int = 0,
    name: str | None = None,
) -> LayerOutput:
    """Decodes SSD's boxes and applies non-maximum suppression (NMS).

    It gives a row [image in the batch, class, probability, box] for each detection.

    Args:
        input_loc, input_conf, priorbox, num_classes, background_id: as for `multibox_loss_layer`.
        nms_threshold: a box is dropped if its IoU with a better one of its class is above this.
        nms_top_k: the most candidates of a class in an image; 0 for no limit.
        keep_top_k: the most detections in an image; 0 for no limit.
        confidence_threshold: a candidate's probability is above this.

    Example:
        found = detection_output_layer(offsets, logits, priors, num_classes=21)
    """
    name = auto_name(name, "detection_output")
    maps = prediction_maps(name, input_loc, input_conf)
    return add_layer(
        name,
        "detection_output",
        as_layers([priorbox, *maps]),
        size=7 * as_int(keep_top_k, f"layer '{name}': keep_top_k"),
        input_num=len(maps) // 2,
        num_classes=num_classes,
        nms_threshold=nms_threshold,
        nms_top_k=nms_top_k,
        keep_top_k=keep_top_k,
        confidence_threshold=confidence_threshold,
        background_id=background_id,
    )


@layer_type("detection_output", "DetectionOutputLayer")
def declare_detection_output(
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
) -> LayerBuilder:
    layer = LayerBuilder(name, "detection_output", inputs, **fields)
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


def roi_pool_layer(
    input: LayerOutput,
    rois: LayerOutput,
    pooled_width: int,
    pooled_height: int,
    spatial_scale: float,
    num_channels: int | None = None,
    name: str | None = None,
) -> LayerOutput:
    """RoI pooling: a row for each region of interest, with each channel's maximum in each bin.

    Args:
        rois: rows of [image in the batch, x1, y1, x2, y2], with both corners inclusive.
        pooled_width, pooled_height: the number of bins on each axis.
        spatial_scale: turns the corners into cells of `input`.
        num_channels: the input's channels; needed only if the input does not know them.

    Example:
        pooled = roi_pool_layer(maps, regions, 7, 7, spatial_scale=1 / 16)
    """
    name, parents = auto_name(name, "roi_pool"), as_layers([input, rois])
    with about(f"layer '{name}'"):
        channels = input_channels(input, num_channels)
    return add_layer(
        name,
        "roi_pool",
        parents,
        pooled_width=pooled_width,
        pooled_height=pooled_height,
        spatial_scale=spatial_scale,
        num_channels=channels,
    )


@layer_type("roi_pool", "ROIPoolLayer")
def declare_roi_pool(
    name: str,
    inputs: Inputs,
    pooled_width: int,
    pooled_height: int,
    spatial_scale: float,
    num_channels: int,
    **fields: Any,
) -> LayerBuilder:
    layer = LayerBuilder(name, "roi_pool", inputs, **fields)
    layer.require_inputs(2)
    with about(f"layer '{name}'"):
        width = positive_int(pooled_width, "pooled_width")
        height = positive_int(pooled_height, "pooled_height")
        channels = positive_int(num_channels, "num_channels")
        set_fields(
            layer.config.inputs[0].roi_pool_conf,
            pooled_width=width,
            pooled_height=height,
            spatial_scale=positive_float(spatial_scale, "spatial_scale"),
        )
    layer.set(height=height, width=width)
    layer.set_size(channels * height * width)
    return layer
