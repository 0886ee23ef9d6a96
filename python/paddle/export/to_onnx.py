"""Translates a lowered graph op by op."""

import dataclasses
import functools
from collections import Counter

from onnx import TensorProto, helper

from paddle.config.state import Message
from paddle.errors import UserError
from paddle.export import attention, dense, derivatives, image, recurrent, sequence  # noqa: F401  (their translations)
from paddle.export.builder import Builder
from paddle.export.columns import decoded, encoded, needs_float64
from paddle.export.lowered import LoweredModel, names_of, settings_of
from paddle.export.tensor import NO_ID, TRANSLATIONS, Kind, Op, Tensor, padded_with

OPSET = helper.make_opsetid("", 17)
NESTED = 2
NO_NESTING = "nested sequences have no translation"


def reachable_nodes(graph: Message, wanted: list[int]) -> list[Message]:
    needed, nodes = set(wanted), []
    for node in reversed(graph.nodes):
        if needed.intersection(node.outputs):
            nodes.append(node)
            needed.update(node.inputs)
    return nodes[::-1]


class Translator:
    def __init__(self, model: LoweredModel) -> None:
        self.model, self.graph = model, model.graph
        ports = [port.name for port in [*self.graph.inputs, *self.graph.outputs]]
        self.onnx = Builder(reserved=ports)
        self.parameters = {}
        for name, array in model.parameters.items():
            matrix = array.reshape(len(array) if array.ndim > 1 else 1, -1)
            self.parameters[name] = Tensor(
                self.onnx.name_of(matrix), matrix.shape[1], is_constant=True, array=matrix
            )
        self.inputs: list[Message] = []
        self.outputs: list[Message] = []
        self.metadata: dict[str, str] = {}

    def run(self) -> Message:
        given = {port.value: self.add_input(port) for port in self.graph.inputs}
        results = self.evaluate(self.graph, given, [port.value for port in self.graph.outputs])
        for port, result in zip(self.graph.outputs, results, strict=True):
            self.add_output(port.name, result)
        names = Counter(port.name for port in [*self.inputs, *self.outputs])
        if twice := [name for name, count in names.items() if count > 1]:
            raise UserError(f"two of the ONNX model's tensors would have the name '{twice[0]}'")
        return self.onnx.finish(self.inputs, self.outputs)

    def evaluate(self, graph: Message, given: dict[int, Tensor], wanted: list[int]) -> list[Tensor]:
        tensors = dict(given)
        for number, value in enumerate(graph.values):
            if value.HasField("parameter"):
                tensors[number] = self.parameters[value.parameter]
        for node in reachable_nodes(graph, wanted):
            inputs = [tensors[number] for number in node.inputs]
            run_step = functools.partial(self.evaluate, node.step)
            op = Op(self.onnx, node, graph.values[node.outputs[0]], inputs, run_step)
            if any(graph.values[number].level == NESTED for number in node.outputs):
                op.refuse(NO_NESTING)
            if not node.op:
                op.refuse("it has no translation")
            self.onnx.layer = node.layer
            made = TRANSLATIONS[node.op](op, *inputs, **settings_of(node))
            # Any further outputs serve only the backward pass.
            results = [made] if isinstance(made, Tensor) else made
            tensors.update(zip(node.outputs, results, strict=False))
        return [tensors[number] for number in wanted]

    def add_input(self, port: Message) -> Tensor:
        name, value = port.name, self.graph.values[port.value]
        if value.level == NESTED:
            raise UserError(f"data layer '{name}' cannot be exported to ONNX: {NO_NESTING}")
        x = Tensor(
            name,
            value.width,
            Kind(value.kind),
            lengths=f"{name}.lengths" if value.level else "",
            entry_values=f"{name}.values" if value.kind == Kind.SPARSE_FLOAT else "",
        )
        column = self.model.columns.get(name)
        self.inputs += declarations(x, "batch", column)
        if column:
            self.metadata |= names_of(name, column)
            x = dataclasses.replace(x, name=encoded(self.onnx, column, name))
        if not x.lengths or x.kind == Kind.DENSE:
            return x
        return dataclasses.replace(x, name=padded_with(self.onnx, x, NO_ID))

    def add_output(self, name: str, y: Tensor) -> None:
        if any(port.name == name for port in self.graph.inputs):
            raise UserError(f"the output '{name}' is a data layer; choose another with --layer")
        if y.kind not in (Kind.DENSE, Kind.ID):
            raise UserError(f"layer '{name}' cannot be an output of ONNX, since it is sparse")
        self.onnx.layer = ""
        column = self.model.target_of(name)
        if column and column.means and (y.kind, y.width) != (Kind.DENSE, len(column.means)):
            column = None
        if column:
            self.metadata |= names_of(name, column)
            y = dataclasses.replace(y, name=decoded(self.onnx, column, y.name))
        filler = NO_ID if y.kind == Kind.ID else 0.0
        self.onnx.rename(padded_with(self.onnx, y, filler) if y.lengths else y.name, name)
        named = Tensor(name, y.width, y.kind, y.lengths and f"{name}.lengths")
        if y.lengths:
            self.onnx.rename(y.lengths, named.lengths)
        rows = "batch" if self.onnx.keeps_batch_size else f"{name}.rows"
        self.outputs += declarations(named, rows, column)


def declarations(x: Tensor, rows: str, column: Message | None) -> list[Message]:
    shape: list[str | int] = [rows, f"{x.name}.time"] if x.lengths else [rows]
    if x.kind != Kind.ID:
        shape.append(x.width if x.kind == Kind.DENSE else f"{x.name}.entries")
    ports = [
        (x.name, TensorProto.DOUBLE if column and needs_float64(column) else x.element_type, shape),
        (x.entry_values, TensorProto.FLOAT, shape),
        (x.lengths, TensorProto.INT64, [rows]),
    ]
    return [helper.make_tensor_value_info(*port) for port in ports if port[0]]


def serialized(model: LoweredModel) -> bytes:
    translator = Translator(model)
    translated = helper.make_model(
        translator.run(),
        producer_name="paddle",
        opset_imports=[OPSET],
        ir_version=helper.find_min_ir_version_for([OPSET]),
    )
    helper.set_model_props(translated, translator.metadata)
    return bytes(translated.SerializeToString())
