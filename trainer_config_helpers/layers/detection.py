"""The layers of object detectors. A box is (xmin, ymin, xmax, ymax), in fractions of the image."""

from collections.abc import Sequence

from paddle.config.fields import as_list, whole
from paddle.errors import ConfigError, about

from ..image_base import channels_of
from ..layer_base import LayerOutput, Layers, add_layer, layers_of, named

__all__ = ["detection_output_layer", "multibox_loss_layer", "priorbox_layer", "roi_pool_layer"]


def prediction_maps(name: str, input_loc: Layers, input_conf: Layers) -> list[LayerOutput]:
    offsets, logits = layers_of(input_loc), layers_of(input_conf)
    if len(offsets) != len(logits):
        raise ConfigError(
            f"layer '{name}': input_loc has {len(offsets)} layers, but input_conf has {len(logits)}"
        )
    return offsets + logits


def priorbox_layer(
    input: LayerOutput,
    image: LayerOutput,
    aspect_ratio: Sequence[float],
    variance: Sequence[float],
    min_size: Sequence[int],
    max_size: Sequence[int] = (),
    name: str | None = None,
) -> LayerOutput:
    """SSD's prior boxes: one row for the whole batch, with a box and `variance` for each prior.

    Each cell of `input` gets, around its center: a square of side m; a square of side
    sqrt(m * max_size), if that is given; and for each ratio r, m sqrt(r) by m / sqrt(r) and then
    the same upright. Boxes are cut to the image.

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
    name, parents = named(name, "priorbox"), layers_of([input, image])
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
    """SSD's cost: (smooth L1 of matches + cross entropy of matches and negatives) / matches.

    The sums and the count run over the batch, so the gradient does not grow with its size.

    Args:
        input_loc: maps with 4 channels for each prior of a cell, in the order of the priors.
        input_conf: as many maps, with `num_classes` logits for each prior of a cell.
        priorbox: a `priorbox_layer`, or the `concat_layer` of one for each map.
        label: for each image, a sequence of [class, xmin, ymin, xmax, ymax, difficult].
        overlap_threshold: the IoU from which a prior matches. Each object's best one always does.
        neg_pos_ratio: the most negatives of an image, for each of its matches.
        neg_overlap: a negative's IoU with every object is below this.

    Example:
        cost = multibox_loss_layer(offsets, logits, priors, objects, num_classes=21)
    """
    name = named(name, "multibox_loss")
    maps = prediction_maps(name, input_loc, input_conf)
    return add_layer(
        name,
        "multibox_loss",
        layers_of([priorbox, label, *maps]),
        input_num=len(maps) // 2,
        num_classes=num_classes,
        overlap_threshold=overlap_threshold,
        neg_pos_ratio=neg_pos_ratio,
        neg_overlap=neg_overlap,
        background_id=background_id,
    )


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
    """SSD's result: a row [image in the batch, class, probability, box] for each detection.

    Args:
        input_loc, input_conf, priorbox: as for `multibox_loss_layer`.
        nms_threshold: a box is dropped if its IoU with a better one of its class is above this.
        nms_top_k: the most candidates of a class in an image; 0 for no limit.
        keep_top_k: the most detections in an image; 0 for no limit.
        confidence_threshold: a candidate's probability is above this.

    Example:
        found = detection_output_layer(offsets, logits, priors, num_classes=21)
    """
    name = named(name, "detection_output")
    maps = prediction_maps(name, input_loc, input_conf)
    return add_layer(
        name,
        "detection_output",
        layers_of([priorbox, *maps]),
        size=7 * whole(keep_top_k, f"layer '{name}': keep_top_k"),
        input_num=len(maps) // 2,
        num_classes=num_classes,
        nms_threshold=nms_threshold,
        nms_top_k=nms_top_k,
        keep_top_k=keep_top_k,
        confidence_threshold=confidence_threshold,
        background_id=background_id,
    )


def roi_pool_layer(
    input: LayerOutput,
    rois: LayerOutput,
    pooled_width: int,
    pooled_height: int,
    spatial_scale: float,
    num_channels: int | None = None,
    name: str | None = None,
) -> LayerOutput:
    """Fast R-CNN's pooling: a row for each region, with each channel's maximum in each of its bins.

    Args:
        rois: rows of [image in the batch, x1, y1, x2, y2], with both corners inclusive.
        pooled_width, pooled_height: the number of bins on each axis.
        spatial_scale: turns the corners into cells of `input`.
        num_channels: by default those of `input`.

    Example:
        pooled = roi_pool_layer(maps, regions, 7, 7, spatial_scale=1 / 16)
    """
    name, parents = named(name, "roi_pool"), layers_of([input, rois])
    with about(f"layer '{name}'"):
        channels = channels_of(input, num_channels)
    return add_layer(
        name,
        "roi_pool",
        parents,
        pooled_width=pooled_width,
        pooled_height=pooled_height,
        spatial_scale=spatial_scale,
        num_channels=channels,
    )
