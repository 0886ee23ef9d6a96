"""Python's operators for ONNX tensors, since these graphs are mostly arithmetic."""

from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from onnx import TensorProto, helper

from paddle.config.state import Message
from paddle.export.builder import Builder

Binary = Callable[["Expression", Any], "Expression"]


def binary(operator: str, swapped: bool = False) -> Binary:
    return lambda a, b: a.graph.apply(operator, *((b, a) if swapped else (a, b)))


@dataclass(frozen=True, eq=False)
class Expression:
    """A tensor of int64, float64, bool or string. `//` truncates, and integers wrap around."""

    graph: "Graph"
    name: str

    __array_ufunc__ = None  # So that NumPy leaves `array + expression` to this class.
    __add__, __radd__ = binary("Add"), binary("Add", swapped=True)
    __sub__, __rsub__ = binary("Sub"), binary("Sub", swapped=True)
    __mul__, __rmul__ = binary("Mul"), binary("Mul", swapped=True)
    __truediv__, __floordiv__, __mod__ = binary("Div"), binary("Div"), binary("Mod")
    __and__, __or__, __xor__ = binary("And"), binary("Or"), binary("BitwiseXor")
    __getitem__ = binary("Gather")

    def equals(self, other: Any) -> "Expression":
        return self.graph.Equal(self, other)

    def __lt__(self, other: Any) -> "Expression":
        return self.graph.Less(self, other)

    def __le__(self, other: Any) -> "Expression":
        return self.graph.LessOrEqual(self, other)

    def __gt__(self, other: Any) -> "Expression":
        return self.graph.Greater(self, other)

    def __ge__(self, other: Any) -> "Expression":
        return self.graph.GreaterOrEqual(self, other)

    def __invert__(self) -> "Expression":
        return self.graph.Not(self)

    def where(self, then: Any, otherwise: Any) -> "Expression":
        return self.graph.Where(self, then, otherwise)

    def between(self, least: Any, most: Any) -> "Expression":
        return self.graph.And(self >= least, self <= most)

    def is_one_of(self, characters: str) -> "Expression":
        return self.lookup({ord(each): 1 for each in characters}, 0) > 0

    def lookup(self, table: Mapping[int, int], default: int) -> "Expression":
        table = table or {0: default}
        return self.graph.LabelEncoder(
            self,
            domain="ai.onnx.ml",
            keys_int64s=[*table],
            values_int64s=[*table.values()],
            default_int64=default,
        )

    def only(self, flags: "Expression") -> "Expression":
        return self.graph.Compress(self, flags, axis=0)

    def reshape(self, *shape: int) -> "Expression":
        return self.graph.Reshape(self, shape)

    def to_int(self) -> "Expression":
        return self.graph.Cast(self, to=TensorProto.INT64)

    def to_real(self) -> "Expression":
        return self.graph.Cast(self, to=TensorProto.DOUBLE)

    def checked(self, is_wrong: "Expression", problem: str) -> "Expression":
        """These integers. The run fails if any element of `is_wrong` is true."""
        return Expression(self.graph, self.graph.onnx.checked(self.name, is_wrong.name, problem))

    @property
    def size(self) -> "Expression":
        """Of the first axis, as a 1-D tensor of one element."""
        return self.graph.Shape(self, end=1)


class Graph:
    """Like a Builder, but with expressions. A constant's floats are float64.

    What has been computed once is reused, since a runtime is slow to load a large graph.
    """

    def __init__(self, onnx: Builder) -> None:
        self.onnx = onnx
        self.known: dict[Hashable, str] = {}
        self.declared: dict[str, Message] = {}  # Values in subgraphs whose type ONNX cannot infer.

    def __getattr__(self, operator: str) -> Callable[..., Expression]:
        return lambda *inputs, **attributes: self.apply(operator, *inputs, **attributes)

    def apply(self, operator: str, *inputs: Any, **attributes: Any) -> Expression:
        names = [self.of(each).name for each in inputs]
        settings = [(key, tuple(x) if isinstance(x, list) else x) for key, x in attributes.items()]
        if (key := (operator, *names, *settings)) not in self.known:
            self.known[key] = self.onnx.add(operator, names, 1, **attributes)[0]
        return Expression(self, self.known[key])

    def of(self, value: Any) -> Expression:
        """From an expression, a tensor's name or a constant."""
        if isinstance(value, Expression):
            return value
        if isinstance(value, str):
            return Expression(self, value)
        array = np.asarray(value)
        key = (array.dtype.str, array.shape, array.tobytes())
        if key not in self.known:
            self.known[key] = self.onnx.constant(array)
        return Expression(self, self.known[key])

    def subgraph(self, build: Callable[[], Iterable[Expression]]) -> list[Expression]:
        """Computes the same as `build`, in a Loop of one step.

        ONNX Runtime takes quadratic time to plan each graph's memory, so several small ones load
        much faster. Nothing else that `build` makes can be used outside it.
        """
        onnx, known = self.onnx, dict(self.known)
        outer_nodes, onnx.nodes = onnx.nodes, []
        number, goes_on = onnx.new_name("step"), onnx.new_name("step")
        names = [onnx.Identity(name) for name in [goes_on, *(each.name for each in build())]]
        ports = [*map(helper.make_empty_tensor_value_info, names)]
        nodes, _ = onnx.reachable_nodes(ports)
        onnx.nodes, self.known = outer_nodes, known
        types = [(number, TensorProto.INT64), (goes_on, TensorProto.BOOL)]
        inputs = [helper.make_tensor_value_info(name, type, []) for name, type in types]
        made = [name for node in nodes for name in node.output]
        declared = [self.declared[name] for name in made if name in self.declared]
        body = helper.make_graph(nodes, "part", inputs, ports, value_info=declared)
        results = onnx.add("Loop", [1, np.array(True)], len(names) - 1, body=body)
        return [self.Squeeze(result, [0]) for result in results]

    def arange(self, size: Expression) -> Expression:
        return self.Range(0, self.Squeeze(size, [0]), 1)

    def concat(self, *parts: Any, axis: int = 0) -> Expression:
        return self.Concat(*parts, axis=axis)

    def totals(self, values: Expression, owners: Expression, count: Expression) -> Expression:
        """For each number below `count`, the sum of the integers that have it as their owner."""
        return self.ScatterElements(self.Expand(0, count), owners, values, reduction="add")
