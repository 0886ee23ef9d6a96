"""What belongs to the model as a whole: its type, inputs, outputs and evaluators."""

from typing import Any

from paddle.config.fields import as_list, bind_arguments, set_fields
from paddle.config.no_effect import no_effect
from paddle.config.state import ConfigState, current, predefined
from paddle.errors import ConfigError, about
from paddle.tracebacks import user_line

ERROR_EVALUATORS = (
    "classification_error",
    "seq_classification_error",
    "classification_error_printer",
)
# In v1's order of the optional arguments.
EVALUATORS_THAT_READ = {
    "chunk_scheme": ("chunk",),
    "num_chunk_types": ("chunk",),
    "classification_threshold": (*ERROR_EVALUATORS, "precision_recall"),
    "positive_label": ("precision_recall",),
    "dict_file": ("seq_text_printer",),
    "result_file": ("seq_text_printer",),
    "num_results": ("max_id_printer", "max_frame_printer"),
    "top_k": ERROR_EVALUATORS,
    "delimited": ("seq_text_printer",),
    "excluded_chunk_types": ("chunk",),
    "overlap_threshold": ("detection_map",),
    "background_id": ("detection_map",),
    "evaluate_difficult": ("detection_map",),
    "ap_type": ("detection_map",),
    "num_bins": ("calibration",),
}


def append_layer_names(field: str, names: tuple[str, ...]) -> None:
    state = current()
    if state.scope.name:
        raise ConfigError(f"inputs and outputs cannot be declared in group '{state.scope.name}'")
    for name in names:
        if not isinstance(name, str):
            raise ConfigError(f"expected the name of a layer, but got {name!r}")
        state.listing_lines.setdefault(name, user_line())
    for model in (state.model, state.root):
        set_fields(model, **{field: names})


@predefined
def Inputs(*names: str) -> None:
    """Appends data layers to the inputs, whose order is that of a provider's tuple."""
    append_layer_names("input_layer_names", names)


@predefined
def Outputs(*names: str) -> None:
    """Appends layers to the outputs, whose sum is the reported cost."""
    append_layer_names("output_layer_names", names)


@predefined
def HasInputsSet() -> bool:
    return bool(current().model.input_layer_names)


@predefined
def model_type(name: str) -> None:
    """A model is "nn" at first, and must be "recurrent_nn" to have groups."""
    if name not in ("nn", "recurrent_nn"):
        raise ConfigError(f"model type {name!r} is not supported; it must be nn or recurrent_nn")
    current().model.type = name


@predefined
def Evaluator(name: str, type: str, inputs: str | list[str], *more: Any, **fields: Any) -> None:
    """Declares an evaluator over the named layers. `fields` are those of `EvaluatorConfig`.

    Example:
        Evaluator("error", "classification_error", ["scores", "label"], top_k=5)
    """
    state = current()
    with about(f"evaluator '{name}'"):
        layers = [state.layer(layer).name for layer in as_list(inputs)]
        fields = bind_arguments(list(EVALUATORS_THAT_READ), more, fields, others=())
        evaluator = state.model.evaluators.add(name=state.full_name(name))
        set_fields(evaluator, type=type, input_layers=layers, **fields)
    for field in fields:
        if type not in EVALUATORS_THAT_READ[field]:
            no_effect(field, f"on evaluator '{name}' of type '{type}'")
    state.evaluator_lines.append(user_line())
    state.scope.model.evaluator_names.append(evaluator.name)


def check_model(state: ConfigState) -> None:
    """The checks that must wait until the config has run."""
    if state.scope.name:
        line = state.source_lines[state.scope.model.name]
        raise ConfigError(f"group '{state.scope.name}', begun at {line}, is never ended")
    inputs = set(state.model.input_layer_names)
    for name, line in state.listing_lines.items():
        with about(f"the inputs or outputs declared at {line}"):
            if state.layer(name).type != "data" and name in inputs:
                raise ConfigError(f"layer '{name}' is listed as an input, but is not a data layer")
