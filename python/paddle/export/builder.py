"""Builds an ONNX graph, and drops the nodes that its outputs do not depend on."""

import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import numpy as np
from onnx import TensorProto, helper, numpy_helper

from paddle.config.state import Message
from paddle.errors import UserError
from paddle.export.lowered import Array

MAX_BYTES = 2**31 - 2**24  # Protobuf's limit, less room for the nodes.

# A str is the name of a value. The rest are constants: ints become int64 and floats float32.
Operand = str | Array | int | float | Sequence[int]


class Builder:
    """`onnx.Add(x, 1.0)` appends that operator, and returns the name of its output."""

    def __init__(self, reserved: Iterable[str] = (), opset: int = 17) -> None:
        self.opset = opset
        self.domains: set[str] = set()  # Of the operators beyond the standard ones.
        self.nodes: list[Message] = []  # Of the graph, or of the loop body that is being built.
        self.constants: dict[str, Array] = {}
        self.layer = ""  # The layer that new nodes belong to.
        self.keeps_batch_size = True
        self.reserved = set(reserved)
        self.counter = itertools.count()

    def __getattr__(self, operator: str) -> Callable[..., str]:
        return lambda *inputs, **attributes: self.add(operator, inputs, 1, **attributes)[0]

    def add(
        self, operator: str, inputs: Iterable[Operand], output_count: int, **attributes: Any
    ) -> list[str]:
        # Translations are written for opset 17. These two have changed since.
        if self.opset > 17 and operator.startswith("Reduce") and "axes" in attributes:
            inputs = [*inputs, attributes.pop("axes")]
        if self.opset > 17 and operator == "Split":
            attributes["num_outputs"] = output_count
        if "domain" in attributes:
            self.domains.add(attributes["domain"])
        outputs = [self.new_name(operator) for _ in range(output_count)]
        names = [self.name_of(operand) for operand in inputs]
        self.nodes.append(
            helper.make_node(operator, names, outputs, outputs[0], self.layer, **attributes)
        )
        return outputs

    def new_name(self, prefix: str) -> str:
        while (name := f"{prefix}_{next(self.counter)}") in self.reserved:
            pass
        return name

    def name_of(self, operand: Operand) -> str:
        if isinstance(operand, str):
            return operand
        array = np.asarray(operand)
        return self.constant(array.astype(np.float32) if array.dtype == float else array)

    def constant(self, array: Array) -> str:
        """Adds an initializer of the array's own dtype, and returns its name."""
        self.constants[name := self.new_name("constant")] = array
        return name

    def rename(self, value: str, name: str) -> None:
        self.nodes.append(helper.make_node("Identity", [value], [name]))

    def reachable_nodes(self, outputs: list[Message]) -> tuple[list[Message], set[str]]:
        """The nodes that the outputs depend on, and the names of all values that those read."""
        needed = {output.name for output in outputs}
        nodes = []
        for node in reversed(self.nodes):
            if needed.intersection(node.output):
                nodes.append(node)
                needed.update(names_read_by(node))
        return nodes[::-1], needed

    def finish(self, inputs: list[Message], outputs: list[Message]) -> Message:
        nodes, needed = self.reachable_nodes(outputs)
        constants = {name: array for name, array in self.constants.items() if name in needed}
        if (size := sum(array.nbytes for array in constants.values())) > MAX_BYTES:
            raise UserError(f"an ONNX file holds under 2 GiB, and these weights take {size} bytes")
        initializers = [numpy_helper.from_array(array, name) for name, array in constants.items()]
        inputs = [port for port in inputs if port.name in needed]
        return helper.make_graph(nodes, "model", inputs, outputs, initializers)

    # ---- Shorthands

    def checked(self, x: str, is_wrong: str, problem: str) -> str:
        """The integers x. If any element of `is_wrong` is true, the run fails instead.

        ONNX has no assertion. So a Gather goes out of range, and the runtime reports its name.
        """
        count = self.ReduceSum(self.Cast(is_wrong, to=TensorProto.INT64), keepdims=0)
        zero = self.Gather([0], count)
        self.nodes[-1].name = f"{problem} ({zero})"
        return self.Add(x, zero)

    def dim(self, x: Operand, axis: int) -> str:
        """The size of an axis of x, as a 1-D tensor of one element."""
        return self.Gather(self.Shape(x), [axis])

    def slice_columns(self, x: Operand, begin: int, end: int) -> str:
        return self.Slice(x, [begin], [end], [-1])

    def reshape_last(self, x: Operand, axes: int, shape: Sequence[int]) -> str:
        """Gives the last `axes` axes a new shape."""
        return self.Reshape(x, self.Concat(self.Shape(x, end=-axes), shape, axis=0))


def names_read_by(node: Message) -> Iterator[str]:
    yield from node.input
    for attribute in node.attribute:
        for inner in attribute.g.node:
            yield from names_read_by(inner)
