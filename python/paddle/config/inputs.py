"""What a low-level layer takes as its inputs and its bias."""

from typing import Any

from paddle.config.state import Message, predefined


@predefined
class Bias:
    """A layer's bias. `attributes` are fields of `ParameterConfig`."""

    def __init__(self, parameter_name: str | None = None, **attributes: Any) -> None:
        self.parameter_name = parameter_name
        self.attributes = attributes


@predefined
class Input:
    """One input of a layer, with the `ParameterConfig` fields of its weight, if it has one."""

    def __init__(
        self,
        input_layer_name: str,
        parameter_name: str | None = None,
        *,
        input_layer_argument: str | None = None,
        **attributes: Any,
    ) -> None:
        self.input_layer_name = input_layer_name
        self.parameter_name = parameter_name
        self.input_layer_argument = input_layer_argument
        self.attributes = attributes


@predefined
class Projection(Input):
    """A term of a mixed layer, made from one input and at most one weight."""

    type = ""

    def __init__(
        self,
        input_layer_name: str,
        size: int = 0,
        parameter_name: str | None = None,
        **attributes: Any,
    ) -> None:
        super().__init__(input_layer_name, parameter_name, **attributes)
        self.size = size

    def own_width(self, source: Message) -> int:
        """The width that the term must have, or 0 if the layer decides."""
        return self.size

    def weight_dims(self, input_size: int, output_size: int) -> list[int] | None:
        return None
