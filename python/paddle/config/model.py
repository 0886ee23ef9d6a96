"""What belongs to the model as a whole: its inputs, outputs and evaluators."""

from typing import Any

from paddle.config.fields import as_list, set_fields
from paddle.config.state import ConfigState, current, predefined
from paddle.errors import ConfigError


@predefined
def Inputs(*names: str) -> None:
    """Appends data layers to the inputs, whose order is that of a provider's tuple."""
    current().model.input_layer_names.extend(names)
    current().root.input_layer_names.extend(names)


@predefined
def Outputs(*names: str) -> None:
    """Appends layers to the outputs, whose sum is the reported cost."""
    current().model.output_layer_names.extend(names)
    current().root.output_layer_names.extend(names)


@predefined
def HasInputsSet() -> bool:
    return bool(current().model.input_layer_names)


@predefined
def model_type(name: str) -> None:
    current().model.type = name


@predefined
def Evaluator(name: str, type: str, inputs: str | list[str], **fields: Any) -> None:
    """Declares an evaluator over the named layers. `fields` are those of `EvaluatorConfig`."""
    state = current()
    layers = [state.layer(layer).name for layer in as_list(inputs)]
    set_fields(state.model.evaluators.add(), name=name, type=type, input_layers=layers, **fields)
    state.root.evaluator_names.append(name)


def check_inputs_and_outputs(state: ConfigState) -> None:
    for name in state.model.output_layer_names:
        state.layer(name)
    for name in state.model.input_layer_names:
        if state.layer(name).type != "data":
            raise ConfigError(f"layer '{name}' is listed as an input, but is not a data layer")
