"""The evaluators that write values to the log, or to a file, after every batch."""

from ..layer_base import LayerOutput, Layers, named
from .base import evaluator_base

__all__ = [
    "classification_error_printer_evaluator",
    "gradient_printer_evaluator",
    "maxframe_printer_evaluator",
    "maxid_printer_evaluator",
    "seqtext_printer_evaluator",
    "value_printer_evaluator",
]


def value_printer_evaluator(input: Layers, name: str | None = None) -> None:
    """Logs the values or ids of one layer or several, and where their sequences start.

    Example:
        value_printer_evaluator(input=[scores, label])
    """
    evaluator_base(input, "value_printer", name=named(name, "value_printer_evaluator"))


def gradient_printer_evaluator(input: Layers, name: str | None = None) -> None:
    """Logs, in training, the gradient of one layer or several, before their activations.

    Example:
        gradient_printer_evaluator(input=hidden)
    """
    evaluator_base(input, "gradient_printer", name=named(name, "gradient_printer_evaluator"))


def maxid_printer_evaluator(
    input: Layers, num_results: int | None = None, name: str | None = None
) -> None:
    """Logs the `num_results` (1) largest values of each row, with their columns.

    Example:
        maxid_printer_evaluator(input=scores, num_results=3)
    """
    name = named(name, "maxid_printer_evaluator")
    evaluator_base(input, "max_id_printer", name=name, num_results=num_results)


def maxframe_printer_evaluator(
    input: Layers, num_results: int | None = None, name: str | None = None
) -> None:
    """Logs the `num_results` (1) largest values of each sequence of size 1, with their steps.

    Example:
        maxframe_printer_evaluator(input=attention, num_results=3)
    """
    name = named(name, "maxframe_printer_evaluator")
    evaluator_base(input, "max_frame_printer", name=name, num_results=num_results)


def classification_error_printer_evaluator(
    input: LayerOutput, label: LayerOutput, threshold: float = 0.5, name: str | None = None
) -> None:
    """Logs the error of each row, as `classification_error_evaluator` counts it.

    Example:
        classification_error_printer_evaluator(input=scores, label=label)
    """
    name = named(name, "classification_error_printer_evaluator")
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
    """Writes each sample's ids to `result_file`, such as the results of a `beam_search`.

    Args:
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
        name=named(name, "seqtext_printer_evaluator"),
        dict_file=dict_file,
        result_file=result_file,
        delimited=delimited,
    )
    input.parents = [*input.parents, *labels]
