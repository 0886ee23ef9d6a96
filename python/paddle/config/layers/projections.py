"""The projections and operators that treat each row by itself."""

from collections.abc import Sequence
from typing import Any

from paddle.config.fields import as_list, set_fields, whole
from paddle.config.layers.mixed import Operator, ProjectionType
from paddle.config.state import Message, predefined
from paddle.errors import ConfigError


@predefined
class FullMatrixProjection(ProjectionType):
    """x W"""

    type = "fc"

    def weight_dims(self, input_size: int, output_size: int) -> list[int]:
        return [input_size, output_size]


@predefined
class TableProjection(FullMatrixProjection):
    """Row `id` of the weight."""

    type = "table"


@predefined
class TransposedFullMatrixProjection(ProjectionType):
    """x W^T"""

    type = "trans_fc"

    def weight_dims(self, input_size: int, output_size: int) -> list[int]:
        return [output_size, input_size]


@predefined
class IdentityProjection(ProjectionType):
    """x"""

    type = "identity"

    def own_width(self, source: Message) -> int:
        return int(source.size)


@predefined
class DotMulProjection(IdentityProjection):
    """x * w, element by element."""

    type = "dot_mul"

    def weight_dims(self, input_size: int, output_size: int) -> list[int]:
        return [1, output_size]


@predefined
class ScalingProjection(IdentityProjection):
    """x times a single weight."""

    type = "scaling"

    def weight_dims(self, input_size: int, output_size: int) -> list[int]:
        return [1, 1]


@predefined
class IdentityOffsetProjection(ProjectionType):
    """The columns of x from `offset` on, as many as the layer is wide."""

    type = "identity_offset"

    def __init__(self, input_layer_name: str, offset: int, *more: Any, **attributes: Any) -> None:
        super().__init__(input_layer_name, *more, **attributes)
        self.offset = whole(offset, "offset")

    def own_width(self, source: Message) -> int:
        return 0

    def spare_width(self, source: Message) -> int:
        return self.size or max(int(source.size) - self.offset, 1)

    def complete(self, conf: Message, source: Message) -> None:
        if not 0 <= self.offset <= source.size - conf.output_size:
            raise ConfigError(
                f"it takes {conf.output_size} columns from offset {self.offset} of "
                f"'{source.name}', which has size {source.size}"
            )
        conf.offset = self.offset


@predefined
class SliceProjection(ProjectionType):
    """Half-open ranges of a convolution's channels, side by side."""

    type = "slice"

    def __init__(
        self, input_layer_name: str, slices: Sequence[Sequence[int]], *more: Any, **attributes: Any
    ) -> None:
        super().__init__(input_layer_name, *more, **attributes)
        if not slices or not all(len(as_list(pair)) == 2 for pair in slices):
            raise ConfigError(f"slices must be a list of (start, end) pairs, not {slices!r}")
        self.slices = [(whole(start, "start"), whole(end, "end")) for start, end in slices]

    def columns(self, source: Message) -> list[tuple[int, int]]:
        if source.type not in ("exconv", "cudnn_conv"):
            raise ConfigError(f"slices count channels, but '{source.name}' is no convolution")
        bounds = [0, *(bound for pair in self.slices for bound in pair), source.num_filters]
        if bounds != sorted(bounds):
            raise ConfigError(
                f"slices must ascend without overlap within the {source.num_filters} channels of "
                f"'{source.name}', but are {self.slices}"
            )
        pixels = source.size // source.num_filters
        return [(start * pixels, end * pixels) for start, end in self.slices]

    def own_width(self, source: Message) -> int:
        if not (width := sum(end - start for start, end in self.columns(source))):
            raise ConfigError(f"the slices {self.slices} of '{source.name}' are empty")
        return width

    def complete(self, conf: Message, source: Message) -> None:
        for start, end in self.columns(source):
            conf.slices.add(start=start, end=end)


@predefined
class DotMulOperator(Operator):
    """scale * a * b, element by element."""

    type = "dot_mul"

    def __init__(self, input_layer_names: Sequence[str], scale: float | None = None) -> None:
        super().__init__(input_layer_names)
        self.scale = scale

    def own_width(self, first: Message, second: Message) -> int:
        if first.size != second.size:
            raise ConfigError(
                f"the operands of dotmul must have the same size, but '{first.name}' has "
                f"{first.size} and '{second.name}' has {second.size}"
            )
        return int(first.size)

    def complete(self, conf: Message, first: Message, second: Message) -> None:
        set_fields(conf, dotmul_scale=self.scale)
