"""What a low-level layer takes as its inputs and its bias."""

from typing import Any

from paddle.config.fields import bind_arguments
from paddle.config.parameters import ATTRIBUTES, INITIAL, RATES, UPDATES, Dims
from paddle.config.state import Message, predefined

# v1's order of the optional arguments.
IMAGE_ARGUMENTS = [
    "conv",
    "bilinear_interp",
    "norm",
    "pool",
    "image",
    "block_expand",
    "maxout",
    "spp",
    "pad",
]
LAST = ["format", "nnz", "is_static", "is_shared", "update_hooks", "input_layer_argument"]
INPUT_ORDER = ["initializer", *RATES, *INITIAL, *UPDATES, *IMAGE_ARGUMENTS, *LAST]
PROJECTION_ORDER = [*RATES, *INITIAL, "initializer", *UPDATES, "ptype", *LAST]
BIAS_ORDER = [*RATES, *INITIAL, *UPDATES, "is_static", "is_shared", "initializer"]
BIAS_ORDER.remove("sparse_update")


@predefined
class Bias:
    """A layer's bias, with fields of its `ParameterConfig`.

    Example:
        Layer("top", "fc", size=8, inputs="x", bias=Bias(initial_std=0, learning_rate=2))
    """

    def __init__(self, parameter_name: str | None = None, *more: Any, **attributes: Any) -> None:
        self.parameter_name = parameter_name
        self.attributes = bind_arguments(BIAS_ORDER, more, attributes, ATTRIBUTES)


@predefined
class Input:
    """One input of a layer, with the `ParameterConfig` fields of its weight, if it has one.

    Example:
        Layer("top", "fc", size=8, inputs=Input("x", parameter_name="w", initial_smart=True))
    """

    def __init__(
        self,
        input_layer_name: str,
        parameter_name: str | None = None,
        *more: Any,
        **attributes: Any,
    ) -> None:
        self.input_layer_name = input_layer_name
        self.parameter_name = parameter_name
        self.attributes = bind_arguments(INPUT_ORDER, more, attributes, ATTRIBUTES)
        self.input_layer_argument: str | None = self.attributes.pop("input_layer_argument", None)
        self.image_arguments = {key: self.attributes.pop(key, None) for key in IMAGE_ARGUMENTS}


@predefined
class Projection(Input):
    """A term of a mixed layer, made from one input and at most one weight."""

    type = ""

    def __init__(
        self,
        input_layer_name: str,
        size: int = 0,
        parameter_name: str | None = None,
        *more: Any,
        **attributes: Any,
    ) -> None:
        attributes = bind_arguments(PROJECTION_ORDER, more, attributes, ATTRIBUTES)
        self.type = attributes.pop("ptype", self.type)
        super().__init__(input_layer_name, parameter_name, **attributes)
        self.size = size

    def infer_size(self, input: Message) -> int:
        """The output size that the projection must have, or 0 if the layer decides."""
        return self.size

    def weight_dims(self, input_size: int, output_size: int) -> Dims | None:
        return None
