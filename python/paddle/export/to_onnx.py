"""Translates a lowered graph op by op."""

import dataclasses
import functools
from collections import Counter

from onnx import TensorProto, helper

from paddle.config.state import Message
from paddle.errors import UserError
from paddle.export import (  # noqa: F401  (their translations)
    attention,
    beam_search,
    dense,
    derivatives,
    detection,
    image,
    recurrent,
    sequence,
    slicing,
)
from paddle.export.builder import Builder
from paddle.export.lowered import LoweredModel, names_of, settings_of
from paddle.export.segments import (
    cut,
    innermost,
    joined,
    split_batch,
    steps_up_to,
    total_size,
    with_parts,
)
from paddle.export.tables.calendar import Dates
from paddle.export.tables.expression import Graph
from paddle.export.tables.numbers import dense_rows, encoded_dates, encoded_numbers
from paddle.export.tables.raw_inputs import RawInputs
from paddle.export.tables.standardization import decoded, encoded, needs_float64
from paddle.export.tensor import NO_ID, TRANSLATIONS, VARIABLE_WIDTH, Kind, Op, Tensor, padded_with

OPSET, RAW_OPSET = 17, 18  # Hashing needs the bitwise operators.
DOMAIN_VERSIONS = {"ai.onnx.ml": 3, "com.microsoft": 1}
NESTED = 2
# These start afresh in each sub-sequence.
INNERMOST_OPS = {"attention", "positions", "rotary", "sequence_softmax", "token_types"}


def reachable_nodes(graph: Message, wanted: list[int]) -> list[Message]:
    needed, nodes = set(wanted), []
    for node in reversed(graph.nodes):
        if needed.intersection(node.outputs):
            nodes.append(node)
            needed.update(node.inputs)
    return nodes[::-1]


def translated(op: Op) -> list[Tensor]:
    made = TRANSLATIONS[op.node.op](op, *op.inputs, **settings_of(op.node))
    return [made] if isinstance(made, Tensor) else made


def translated_by_sub_sequence(op: Op) -> list[Tensor]:
    onnx, x = op.onnx, op.inputs[0]
    if not all(each.sub_lengths for each in op.inputs):
        op.refuse("only some of its inputs are nested sequences")
    subs = [cut(onnx, each, innermost(onnx, each)) for each in op.inputs]
    y = translated(dataclasses.replace(op, inputs=subs))[0]
    return [joined(onnx, y, split_batch(onnx, y.name, x.sub_lengths), x.sub_lengths)]


def at_level(op: Op, y: Tensor, level: int) -> Tensor:
    """A result that has the steps of a nested input also has its sub-sequences."""
    if level != NESTED:
        return dataclasses.replace(y, sub_lengths="")
    for x in [y, *op.inputs]:
        if x.sub_lengths and x.lengths == y.lengths:
            return dataclasses.replace(y, sub_lengths=x.sub_lengths)
    op.refuse("it has no translation for nested sequences")


def preprocessed(onnx: Builder, column: Message, name: str) -> str:
    """Encodes an input's numbers, or its dates from Unix times. Ids stay as they are."""
    if not column.scalings:
        return encoded(onnx, column, name)
    x = Graph(onnx).of(name)
    if column.declared.kind == column.declared.DATE:
        return dense_rows(encoded_dates(Dates.of_unix_times(x.reshape(-1)), column)).name
    return dense_rows(encoded_numbers(x, column)).name


class Translator:
    def __init__(self, model: LoweredModel) -> None:
        self.model, self.graph = model, model.graph
        ports = [port.name for port in [*self.graph.inputs, *self.graph.outputs]]
        self.onnx = Builder(ports, RAW_OPSET if model.has_raw_inputs else OPSET)
        self.raw = RawInputs(model, self.onnx) if model.has_raw_inputs else None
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
        if self.raw:
            self.inputs += self.raw.ports.values()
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
                tensors[number] = self.parameter(value)
        for node in reachable_nodes(graph, wanted):
            inputs = [tensors[number] for number in node.inputs]
            run_step = functools.partial(self.evaluate, node.step)
            op = Op(self.onnx, node, graph.values[node.outputs[0]], inputs, run_step)
            if not node.op:
                op.refuse("it has no translation")
            self.onnx.layer = node.layer
            is_innermost = node.op in INNERMOST_OPS and any(x.sub_lengths for x in inputs)
            results = translated_by_sub_sequence(op) if is_innermost else translated(op)
            # Any further outputs serve only the backward pass.
            for number, y in zip(node.outputs, results, strict=False):
                tensors[number] = at_level(op, y, graph.values[number].level)
        return [tensors[number] for number in wanted]

    def parameter(self, value: Message) -> Tensor:
        """The trainer may view a bias as a column."""
        x = self.parameters[value.parameter]
        if x.array is None or value.width != 1 or x.width == 1:
            return x
        column = x.array.reshape(-1, 1)
        return Tensor(self.onnx.name_of(column), 1, is_constant=True, array=column)

    def add_input(self, port: Message) -> Tensor:
        name, value = port.name, self.graph.values[port.value]
        x = port_tensor(name, value.width, Kind(value.kind), value.level)
        if self.raw:
            return self.raw.encoded(x)
        column = self.model.columns.get(name)
        is_numbers = column and x.kind == Kind.DENSE and column.scalings
        given = dataclasses.replace(x, width=len(column.positions)) if column and is_numbers else x
        self.inputs += declarations(given, "batch", column)
        if column:
            self.metadata |= names_of(name, column)
            x = dataclasses.replace(x, name=preprocessed(self.onnx, column, name))
        if x.sub_lengths:
            # Other nested values get the shortest time axis, so this one must have it too.
            lengths = total_size(self.onnx, x.sub_lengths)
            end = self.onnx.dim(steps_up_to(self.onnx, lengths), 1)
            parts = [self.onnx.Slice(part, [0], end, [1]) for part in x.parts]
            x = with_parts(x, parts, lengths, x.sub_lengths)
        if not x.lengths or x.kind == Kind.DENSE:
            return x
        return dataclasses.replace(x, name=padded_with(self.onnx, x, NO_ID))

    def add_output(self, name: str, y: Tensor) -> None:
        if any(port.name == name for port in self.graph.inputs):
            raise UserError(f"the output '{name}' is a data layer; choose another with --layer")
        self.onnx.layer = ""
        column = self.model.target_of(name)
        if column and column.means and (y.kind, y.width) != (Kind.DENSE, len(column.means)):
            column = None
        if column:
            self.metadata |= names_of(name, column)
            y = dataclasses.replace(y, name=decoded(self.onnx, column, y.name))
        filler = 0.0 if y.kind == Kind.DENSE else NO_ID
        self.onnx.rename(padded_with(self.onnx, y, filler) if y.lengths else y.name, name)
        named = port_tensor(name, y.width, y.kind, NESTED if y.sub_lengths else y.row_axes - 1)
        for part in ("entry_values", "sub_lengths" if y.sub_lengths else "lengths"):
            if getattr(y, part):
                self.onnx.rename(getattr(y, part), getattr(named, part))
        rows = "batch" if self.onnx.keeps_batch_size else f"{name}.rows"
        self.outputs += declarations(
            named, rows, column if column and column.declared.standardize else None
        )


def port_tensor(name: str, width: int, kind: Kind, level: int) -> Tensor:
    """An input or an output of the model, with the names that its tensors have there."""
    return Tensor(
        name,
        width,
        kind,
        lengths=f"{name}.lengths" if level else "",
        entry_values=f"{name}.values" if kind == Kind.SPARSE_FLOAT else "",
        sub_lengths=f"{name}.sub_lengths" if level == NESTED else "",
    )


def declarations(x: Tensor, rows: str, column: Message | None) -> list[Message]:
    shape: list[str | int] = [rows, f"{x.name}.time"] if x.lengths else [rows]
    if x.kind != Kind.ID:
        has_width = x.kind == Kind.DENSE and x.width != VARIABLE_WIDTH
        shape.append(x.width if has_width else f"{x.name}.entries")
    ports = [
        (x.name, TensorProto.DOUBLE if column and needs_float64(column) else x.element_type, shape),
        (x.entry_values, TensorProto.FLOAT, shape),
        ("" if x.sub_lengths else x.lengths, TensorProto.INT64, [rows]),
        (x.sub_lengths, TensorProto.INT64, [rows, f"{x.name}.sub_sequences"]),
    ]
    return [helper.make_tensor_value_info(*port) for port in ports if port[0]]


def serialized(model: LoweredModel) -> bytes:
    translator = Translator(model)
    graph, onnx = translator.run(), translator.onnx
    standard = [helper.make_opsetid("", onnx.opset)]
    others = [helper.make_opsetid(name, DOMAIN_VERSIONS[name]) for name in sorted(onnx.domains)]
    written = helper.make_model(
        graph,
        producer_name="paddle",
        opset_imports=standard + others,
        ir_version=helper.find_min_ir_version_for(standard),
    )
    helper.set_model_props(written, translator.metadata)
    return bytes(written.SerializeToString())
