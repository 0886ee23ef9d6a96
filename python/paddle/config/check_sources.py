"""Finds settings that have no effect, given the data source."""

from collections.abc import Iterable, Mapping

from paddle.config.data import PROTO_TYPES
from paddle.config.model import ERROR_EVALUATORS
from paddle.config.no_effect import no_effect
from paddle.config.state import ConfigState, Message
from paddle.proto.Tables_pb2 import TableInput

TABLE_IDS = (TableInput.CLASS, TableInput.CATEGORY, TableInput.WORD_SEQUENCE, TableInput.TOKENS)


def check_labels(state: ConfigState, holds_ids: Mapping[str, bool]) -> None:
    """Reports a `threshold` on a label of ids, and a `top_k` on any other label."""
    for index, evaluator in enumerate(state.model.evaluators):
        if (
            evaluator.type not in (*ERROR_EVALUATORS, "precision_recall")
            or len(evaluator.input_layers) < 2
        ):
            continue
        if (label := evaluator.input_layers[1]) not in holds_ids:
            continue
        on_it, line = f"on evaluator '{evaluator.name}'", state.evaluator_lines[index]
        if holds_ids[label] and evaluator.classification_threshold != 0.5:
            advice = "remove it, or make the label a vector"
            no_effect("threshold", f"{on_it}, since '{label}' holds ids", advice, line)
        if not holds_ids[label] and evaluator.top_k != 1:
            advice = "give threshold, or make the label an id"
            no_effect("top_k", f"{on_it}, since '{label}' holds no ids", advice, line)


def check_balance(state: ConfigState, inputs: Iterable[Message]) -> None:
    weighted = {
        layer.inputs[1].input_layer_name
        for layer in state.model.layers
        if layer.type == "multi-class-cross-entropy"
    }
    for input in inputs:
        if input.balance and input.layer in state.layers and input.layer not in weighted:
            reason = f"unless '{input.layer}' is the label of classification_cost or cross_entropy"
            no_effect("balance", reason, line=state.source_lines[input.layer])


def check_sources(state: ConfigState) -> None:
    """The checks that need no provider. That of a provider's labels runs once it has started."""
    source = state.config.data_config
    if source.usage_ratio != 1 and source.type not in ("", *PROTO_TYPES):
        line = state.setting_lines.get("usage_ratio", "")
        no_effect("usage_ratio", "outside ProtoData", "leave out samples in the provider", line)
    inputs = [*source.table.inputs, *state.config.test_data_config.table.inputs]
    check_balance(state, source.table.inputs)
    check_labels(state, {each.layer: each.kind in TABLE_IDS for each in inputs})
    check_labels(state, {source.images.label_layer: True})
