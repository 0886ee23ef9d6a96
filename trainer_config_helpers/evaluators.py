"""Metrics and printers.

An evaluator is logged beside the cost, and has no gradient. Its helper returns nothing.
"""

from collections.abc import Sequence
from typing import Any

from paddle.config.model import Evaluator, Inputs
from paddle.config.state import current
from paddle.errors import ConfigError

from .layer_output import LayerOutput, Layers, as_layers, auto_name, upstream_data_layers

__all__ = [
    "auc_evaluator",
    "calibration_evaluator",
    "chunk_evaluator",
    "classification_error_evaluator",
    "classification_error_printer_evaluator",
    "column_sum_evaluator",
    "ctc_error_evaluator",
    "detection_map_evaluator",
    "evaluator_base",
    "gradient_printer_evaluator",
    "maxframe_printer_evaluator",
    "maxid_printer_evaluator",
    "pnpair_evaluator",
    "precision_recall_evaluator",
    "regression_evaluator",
    "seqtext_printer_evaluator",
    "sum_evaluator",
    "value_printer_evaluator",
]


def evaluator_base(
    input: Layers,
    type: str,
    label: LayerOutput | None = None,
    weight: LayerOutput | None = None,
    name: str | None = None,
    chunk_scheme: str | None = None,
    num_chunk_types: int | None = None,
    classification_threshold: float | None = None,
    positive_label: int | None = None,
    dict_file: str | None = None,
    result_file: str | None = None,
    num_results: int | None = None,
    delimited: bool | None = None,
    top_k: int | None = None,
    excluded_chunk_types: Sequence[int] | None = None,
    overlap_threshold: float | None = None,
    background_id: int | None = None,
    evaluate_difficult: bool | None = None,
    ap_type: str | None = None,
) -> None:
    """Declares an evaluator of any type. The other evaluator helpers call it.

    Args:
        type: the type's name in `EvaluatorConfig`, such as "rankauc".
        label, weight: layers that the evaluator reads after `input`.
        chunk_scheme, num_chunk_types, classification_threshold, positive_label, dict_file,
            result_file, num_results, delimited, top_k, excluded_chunk_types, overlap_threshold,
            background_id, evaluate_difficult, ap_type: the fields of `EvaluatorConfig` with these
            names. The helper of the type explains them.

    Example:
        evaluator_base(name="auc", type="rankauc", input=scores, label=clicks, weight=views)
    """
    fields: dict[str, Any] = dict(locals())
    for other in ("input", "type", "label", "weight", "name"):
        del fields[other]
    layers = as_layers(input) + as_layers([layer for layer in (label, weight) if layer is not None])
    Evaluator(auto_name(name, type), type, [layer.name for layer in layers], **fields)


def classification_error_evaluator(
    input: LayerOutput,
    label: LayerOutput,
    name: str | None = None,
    weight: LayerOutput | None = None,
    top_k: int | None = None,
    threshold: float | None = None,
) -> None:
    """The error rate: the share of rows whose label is not among the `top_k` largest scores.

    Args:
        label: ids. With a sparse label a row's error is instead the share of its columns on the
            wrong side of `threshold`, and with a dense label their number.
        weight: a layer of size 1 that weights each row.
        top_k: 1 by default.
        threshold: 0.5 by default.

    Example:
        classification_error_evaluator(input=scores, label=label, top_k=5)
    """
    name = auto_name(name, "classification_error_evaluator")
    evaluator_base(
        input,
        "classification_error",
        label,
        weight,
        name,
        top_k=top_k,
        classification_threshold=threshold,
    )


def sum_evaluator(
    input: LayerOutput, name: str | None = None, weight: LayerOutput | None = None
) -> None:
    """The weighted mean, over rows, of a row's sum. An id counts as its number.

    Args:
        weight: a layer of size 1 that weights each row.

    Example:
        sum_evaluator(input=wrong_steps, name="error")
    """
    evaluator_base(input, "sum", None, weight, auto_name(name, "sum_evaluator"))


def column_sum_evaluator(
    input: LayerOutput, name: str | None = None, weight: LayerOutput | None = None
) -> None:
    """The weighted mean of the last column.

    Args:
        weight: a layer of size 1 that weights each row.

    Example:
        column_sum_evaluator(input=probabilities, name="predicted_click_rate")
    """
    evaluator_base(input, "last-column-sum", None, weight, auto_name(name, "column_sum_evaluator"))


def auc_evaluator(
    input: LayerOutput,
    label: LayerOutput,
    name: str | None = None,
    weight: LayerOutput | None = None,
    *,
    group: LayerOutput | None = None,
) -> None:
    """The area under the ROC curve (AUC).

    It is the probability that a positive row scores above a negative one, where a tie counts half.

    Args:
        input: its last column is the score, of any size.
        label: an id or a number, which is 0 for a negative row.
        weight: a layer of size 1 that weights each row.
        group: ids, such as users. The result is then the mean of each group's AUC, weighted by its
            rows (GAUC). Groups with a single class, and rows with the id -1, are left out.

    Example:
        auc_evaluator(input=probabilities, label=clicked)
    """
    name = auto_name(name, "auc_evaluator")
    if group is None:
        evaluator_base(input, "last-column-auc", label, weight, name)
    else:
        evaluator_base([*as_layers(input), label, group], "group-auc", None, weight, name)
        feed_data_layers(label, group, weight)


def feed_data_layers(*layers: LayerOutput | None) -> None:
    """Makes inputs of the data layers behind these, even if no output depends on them."""
    model = current().model
    needed = dict.fromkeys(upstream_data_layers([layer for layer in layers if layer is not None]))
    current().last_steps.append(
        lambda: Inputs(*[name for name in needed if name not in model.input_layer_names])
    )


def calibration_evaluator(
    input: LayerOutput,
    label: LayerOutput,
    name: str | None = None,
    weight: LayerOutput | None = None,
    num_bins: int | None = None,
) -> None:
    """Whether predicted probabilities can be taken at their word.

    With one or two columns, the event is a positive label, and the last column its probability.
    With more, the event is that the likeliest class is right. `ece`, the expected calibration
    error, sorts the rows into bins by that probability, and is the mean gap between a bin's
    probability and its rate of events. `calibration` is the number of predicted events divided by
    that of actual ones, which should be 1.

    Args:
        input: probabilities.
        label: an id. With one or two columns it may be a number, which is 0 for a negative row.
        name: if it is given, the metrics are called NAME.ece and NAME.calibration.
        weight: a layer of size 1 that weights each row.
        num_bins: of equal width; 15 by default.

    Example:
        calibration_evaluator(input=probabilities, label=clicked)
    """
    layers = as_layers([layer for layer in (input, label, weight) if layer is not None])
    name = auto_name(name, "calibration_evaluator")
    Evaluator(name, "calibration", [layer.name for layer in layers], num_bins=num_bins)
    feed_data_layers(label, weight)


def regression_evaluator(
    input: LayerOutput,
    label: LayerOutput,
    name: str | None = None,
    weight: LayerOutput | None = None,
) -> None:
    """The root mean squared error `rmse`, the mean absolute error `mae`, and R squared, `r2`.

    For a table's standardized target they are in the table's own units. With several columns, the
    errors are over all elements, and `r2` is the mean of the columns'.

    Args:
        label: the targets, of the input's size.
        name: if it is given, the metrics are called NAME.rmse, NAME.mae and NAME.r2.
        weight: a layer of size 1 that weights each row.

    Example:
        regression_evaluator(input=guess, label=price)
    """
    evaluator_base(input, "regression", label, weight, auto_name(name, "regression_evaluator"))
    feed_data_layers(label, weight)


def pnpair_evaluator(
    input: LayerOutput,
    label: LayerOutput,
    query_id: LayerOutput | None = None,
    weight: LayerOutput | None = None,
    name: str | None = None,
    *,
    info: LayerOutput | None = None,
) -> None:
    """The ratio of concordant to discordant pairs, among the rows of each query.

    A pair is concordant if its scores are in the order of its labels.

    Args:
        input: its last column is the score.
        label, query_id: ids. A query's rows need not be together.
        weight: a layer of size 1. A pair's weight is the mean of those of its two rows.
        info: the name of `query_id` up to v1's 0.10.

    Example:
        pnpair_evaluator(input=score, label=grade, query_id=query)
    """
    name, query_id = auto_name(name, "pnpair_evaluator"), query_id or info
    if query_id is None:
        raise ConfigError(f"evaluator '{name}' needs a query_id")
    evaluator_base([*as_layers(input), label, query_id], "pnpair", None, weight, name)


def precision_recall_evaluator(
    input: LayerOutput,
    label: LayerOutput,
    positive_label: int | None = None,
    weight: LayerOutput | None = None,
    name: str | None = None,
) -> None:
    """Precision TP / (TP + FP), recall TP / (TP + FN) and the F1 score. 0 / 0 counts as 1.

    Args:
        label: ids, against the largest score; or sparse, against the scores of 0.5 or more.
        positive_label: the class to report. Without it, averages over all classes.
        weight: a layer of size 1 that weights each row.

    Example:
        precision_recall_evaluator(input=scores, label=label, positive_label=1)
    """
    name = auto_name(name, "precision_recall_evaluator")
    evaluator_base(input, "precision_recall", label, weight, name, positive_label=positive_label)


def chunk_evaluator(
    input: Layers,
    label: LayerOutput | None = None,
    chunk_scheme: str | None = None,
    num_chunk_types: int | None = None,
    name: str | None = None,
    excluded_chunk_types: Sequence[int] | None = None,
) -> None:
    """The F1 score of a tagger's chunks: 2 * correct / (true + predicted).

    An id is type * (the number of tags) + tag, and the id after the last of these is "outside".

    Args:
        input, label: sequences of ids. As in v1's 0.9, `input` may be a list of both.
        chunk_scheme: "plain" (I), "IOB" (B, I), "IOE" (I, E) or "IOBES" (B, I, E, S).
        num_chunk_types: the number of types of chunk, without "outside".
        excluded_chunk_types: types that do not count.

    Example:
        chunk_evaluator(input=decoded, label=tags, chunk_scheme="IOB", num_chunk_types=11)
    """
    name = auto_name(name, "chunk_evaluator")
    if len(as_layers(input)) + (label is not None) != 2 or None in (chunk_scheme, num_chunk_types):
        raise ConfigError(
            f"evaluator '{name}' needs an input, a label, chunk_scheme and num_chunk_types"
        )
    evaluator_base(
        input,
        "chunk",
        label,
        name=name,
        chunk_scheme=chunk_scheme,
        num_chunk_types=num_chunk_types,
        excluded_chunk_types=excluded_chunk_types,
    )


def ctc_error_evaluator(input: LayerOutput, label: LayerOutput, name: str | None = None) -> None:
    """The mean edit distance from the greedy CTC decoding to the label, over the longer length.

    Args:
        input: a sequence of scores, with the blank in the last column.
        label: a sequence of ids.

    Example:
        ctc_error_evaluator(input=probabilities, label=letters)
    """
    evaluator_base(input, "ctc_edit_distance", label, name=auto_name(name, "ctc_error_evaluator"))


def detection_map_evaluator(
    input: LayerOutput,
    label: LayerOutput,
    overlap_threshold: float = 0.5,
    background_id: int = 0,
    evaluate_difficult: bool = False,
    ap_type: str = "11point",
    name: str | None = None,
) -> None:
    """Mean average precision (mAP), in percent, over the classes that have objects and detections.

    Args:
        input: a `detection_output_layer`.
        label: for each image, a sequence of [class, xmin, ymin, xmax, ymax, difficult].
        overlap_threshold: a true detection is the first whose IoU with an object is above this.
        background_id: has no effect.
        evaluate_difficult: False leaves out difficult objects, and the detections of them.
        ap_type: "11point" averages the best precision at recalls of 0, 0.1, ... 1 or more.
            "Integral" sums precision times gain in recall.

    Example:
        detection_map_evaluator(input=found, label=objects)
    """
    evaluator_base(
        [input, label],  # v1 lists the label twice.
        "detection_map",
        label,
        name=auto_name(name, "detection_map_evaluator"),
        overlap_threshold=overlap_threshold,
        background_id=background_id,
        evaluate_difficult=evaluate_difficult,
        ap_type=ap_type,
    )


def value_printer_evaluator(input: Layers, name: str | None = None) -> None:
    """Logs the values or ids of one layer or several, and where their sequences start.

    Example:
        value_printer_evaluator(input=[scores, label])
    """
    evaluator_base(input, "value_printer", name=auto_name(name, "value_printer_evaluator"))


def gradient_printer_evaluator(input: Layers, name: str | None = None) -> None:
    """Logs, in training, the gradient of one layer or several, before their activations.

    Example:
        gradient_printer_evaluator(input=hidden)
    """
    evaluator_base(input, "gradient_printer", name=auto_name(name, "gradient_printer_evaluator"))


def maxid_printer_evaluator(
    input: Layers, num_results: int | None = None, name: str | None = None
) -> None:
    """Logs the largest values of each row, with their columns.

    Args:
        num_results: how many; 1 by default.

    Example:
        maxid_printer_evaluator(input=scores, num_results=3)
    """
    name = auto_name(name, "maxid_printer_evaluator")
    evaluator_base(input, "max_id_printer", name=name, num_results=num_results)


def maxframe_printer_evaluator(
    input: Layers, num_results: int | None = None, name: str | None = None
) -> None:
    """Logs the largest values of each sequence of size 1, with their steps.

    Args:
        num_results: how many; 1 by default.

    Example:
        maxframe_printer_evaluator(input=attention, num_results=3)
    """
    name = auto_name(name, "maxframe_printer_evaluator")
    evaluator_base(input, "max_frame_printer", name=name, num_results=num_results)


def classification_error_printer_evaluator(
    input: LayerOutput, label: LayerOutput, threshold: float = 0.5, name: str | None = None
) -> None:
    """Logs the error of each row, as `classification_error_evaluator` counts it.

    Args:
        label, threshold: as for `classification_error_evaluator`.

    Example:
        classification_error_printer_evaluator(input=scores, label=label)
    """
    name = auto_name(name, "classification_error_printer_evaluator")
    evaluator_base(
        input, "classification_error_printer", label, name=name, classification_threshold=threshold
    )


def seqtext_printer_evaluator(
    input: LayerOutput,
    result_file: str,
    id_input: LayerOutput | None = None,
    dict_file: str | None = None,
    delimited: bool | None = None,
    name: str | None = None,
) -> None:
    """Writes each sample's ids to a file as text, such as the results of a `beam_search`.

    Args:
        result_file: the path of that file.
        id_input: an id that labels each sample; by default its position in the batch.
        dict_file: line i is the word for id i. Without it the ids are written as numbers.
        delimited: False leaves out the space before each word.

    Example:
        seqtext_printer_evaluator(input=best, result_file="out.txt", dict_file="words.txt")
    """
    labels = [] if id_input is None else [id_input]
    evaluator_base(
        [*labels, input],
        "seq_text_printer",
        name=auto_name(name, "seqtext_printer_evaluator"),
        dict_file=dict_file,
        result_file=result_file,
        delimited=delimited,
    )
    input.parents = [*input.parents, *labels]
