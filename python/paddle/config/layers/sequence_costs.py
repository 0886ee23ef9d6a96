"""Costs of whole sequences: lambda_cost, the CRF and its decoder, and CTC."""

from paddle.config.layer import Inputs, LayerDraft, layer_type
from paddle.config.layers.costs import require_weight


@layer_type("lambda_cost", "LambdaCost")
def lambda_cost(
    name: str, inputs: Inputs, NDCG_num: int = 5, max_sort_size: int = -1, device: int | None = None
) -> LayerDraft:
    layer = LayerDraft(name, "lambda_cost", inputs, device=device, size=1)
    layer.set(NDCG_num=NDCG_num, max_sort_size=max_sort_size)
    layer.require_inputs(2)
    layer.require_size(1, 1)
    if max_sort_size != -1 and max_sort_size < NDCG_num:
        layer.fail(
            f"max_sort_size is {max_sort_size}; it must be -1 or at least NDCG_num, {NDCG_num}"
        )
    return layer


def add_transitions(layer: LayerDraft, size: int) -> None:
    tags = layer.set_size(size)
    if tags < 2:
        layer.fail(f"it needs at least 2 tags, but its size is {tags}")
    layer.require_size(0, tags)
    layer.add_weight(0, [tags + 2, tags])


@layer_type("crf", "CRFLayer")
def crf(
    name: str, size: int, inputs: Inputs, coeff: float = 1.0, device: int | None = None
) -> LayerDraft:
    layer = LayerDraft(name, "crf", inputs, device=device, coeff=coeff)
    require_weight(layer, 2)
    add_transitions(layer, size)
    return layer


@layer_type("crf_decoding", "CRFDecodingLayer")
def crf_decoding(name: str, size: int, inputs: Inputs, device: int | None = None) -> LayerDraft:
    layer = LayerDraft(name, "crf_decoding", inputs, device=device)
    layer.require_inputs(1, 2)
    add_transitions(layer, size)
    return layer


@layer_type("ctc", "CTCLayer")
def ctc(
    name: str, size: int, inputs: Inputs, norm_by_times: bool = False, device: int | None = None
) -> LayerDraft:
    layer = LayerDraft(name, "ctc", inputs, device=device, norm_by_times=norm_by_times)
    layer.require_inputs(2)
    layer.set_size(size)
    return layer


@layer_type("warp_ctc", "WarpCTCLayer")
def warp_ctc(
    name: str,
    size: int,
    inputs: Inputs,
    blank: int = 0,
    norm_by_times: bool = False,
    device: int | None = None,
) -> LayerDraft:
    layer = LayerDraft(name, "warp_ctc", inputs, device=device)
    layer.set(blank=blank, norm_by_times=norm_by_times)
    layer.require_inputs(2)
    layer.set_size(size)
    if (source := layer.sources[0]).active_type not in ("", "linear"):
        layer.fail(
            f"it applies softmax itself, so its input '{source.name}' must have a linear "
            f"activation, not {source.active_type}"
        )
    return layer
