"""`--raw_inputs`: the model's inputs are the table's columns, as float64 or as strings."""

import dataclasses
from collections import defaultdict
from collections.abc import Hashable

from onnx import TensorProto, helper

from paddle.config.state import Message
from paddle.errors import UserError
from paddle.export.builder import Builder
from paddle.export.lowered import LoweredModel
from paddle.export.tables.calendar import Dates
from paddle.export.tables.date_parsing import FILLERS, DateParser
from paddle.export.tables.expression import Expression, Graph
from paddle.export.tables.numbers import dense_rows, encoded_dates, encoded_numbers
from paddle.export.tables.strings import Alphabet, Characters
from paddle.export.tables.tokens import category_ids, class_ids, date_part_ids, word_ids
from paddle.export.tensor import Kind, Tensor
from paddle.proto.Tables_pb2 import TableInput

HELPERS = {"SPARSE": "as_sparse", "TOKENS": "as_tokens", "CLASSES": "as_classes"}


def port_names(columns: list[Message]) -> dict[str, list[str]]:
    """By data layer, the input of the model for each of its columns."""
    positions, types = defaultdict(set), defaultdict(set)
    for column in columns:
        for position, name in zip(column.positions, column.column_names, strict=False):
            positions[name].add(position)
        for position in column.positions:
            types[position].add(column.declared.kind == TableInput.NUMBERS)

    def name_of(column: Message, i: int) -> str:
        position, name = column.positions[i], column.column_names[i] if column.column_names else ""
        name = name if name and len(positions[name]) == 1 else f"column_{position}"
        is_also_number = len(types[position]) > 1 and column.declared.kind != TableInput.NUMBERS
        return f"{name}.text" if is_also_number else name

    return {
        column.declared.layer: [name_of(column, i) for i in range(len(column.positions))]
        for column in columns
    }


class RawInputs:
    def __init__(self, model: LoweredModel, onnx: Builder) -> None:
        self.model, self.g, self.characters = model, Graph(onnx), Characters(model.characters)
        layers = [port.name for port in model.graph.inputs]
        if not all(layer in model.columns for layer in layers):
            raise UserError("--raw_inputs needs a model that was trained on a table")
        self.names = port_names([model.columns[layer] for layer in layers])
        onnx.reserved.update(*self.names.values())
        self.ports: dict[str, Message] = {}
        self.parsed: dict[Hashable, Dates] = {}  # Several layers may read one column.

    def cells(self, column: Message, type: int) -> Expression:
        """[batch, column]"""
        names = self.names[column.declared.layer]
        for name in names:
            self.ports[name] = helper.make_tensor_value_info(name, type, ["batch"])
        return self.g.concat(*(self.g.of(name).reshape(-1, 1) for name in names), axis=1)

    def texts(self, column: Message) -> Expression:
        """Row by row."""
        return self.cells(column, TensorProto.STRING).reshape(-1)

    def dates(self, column: Message) -> Dates:
        count = len(column.positions)
        orders = [
            column.declared.date_order or order for order in column.date_orders or [0] * count
        ]
        key = (*self.names[column.declared.layer], *orders)

        def parse() -> list[Expression]:
            cells, alphabet = self.texts(column), Alphabet(self.characters, [FILLERS])
            texts = alphabet.normalize(alphabet.read(cells)).without_point_zero()
            problem = f"data layer '{column.declared.layer}' has a cell that is no date"
            dates = DateParser(texts).parse(
                self.g.of(orders)[self.g.arange(cells.size) % count], problem
            )
            return [dates.day, dates.second, dates.zone, dates.is_missing]

        if key not in self.parsed:
            self.parsed[key] = Dates(*self.g.subgraph(parse))
        return self.parsed[key]

    def encoded(self, x: Tensor) -> Tensor:
        """The value of the data layer x."""
        column = self.model.columns[x.name]
        if column.declared.kind in (TableInput.DATE, TableInput.DATE_PARTS):
            self.dates(column)  # Outside the layer's subgraph, so that other layers can use them.
        name, *lengths = self.g.subgraph(lambda: self.tensors(x))
        return dataclasses.replace(x, name=name.name, lengths=x.lengths and lengths[0].name)

    def tensors(self, x: Tensor) -> list[Expression]:
        """The layer's value, and for words their counts."""
        column, characters = self.model.columns[x.name], self.characters
        kind = TableInput.Kind.Name(column.declared.kind)
        if kind == "NUMBERS":
            return [dense_rows(encoded_numbers(self.cells(column, TensorProto.DOUBLE), column))]
        if kind == "DATE":
            return [dense_rows(encoded_dates(self.dates(column), column))]
        if kind == "DATE_PARTS":
            return [date_part_ids(self.dates(column), column)]
        if kind == "CLASS":
            return [class_ids(self.texts(column), column, characters)]
        if kind in ("CATEGORY", "CATEGORIES"):
            ids = category_ids(
                self.texts(column), column, characters, self.model.schema.version1_rules
            )
            return [ids if x.kind == Kind.ID else ids.reshape(-1, len(column.positions))]
        if kind in ("WORD_BAG", "WORD_SEQUENCE"):
            return [*word_ids(self.texts(column), column, characters)]
        raise UserError(
            f"data layer '{x.name}' comes from {HELPERS[kind]}, which --raw_inputs cannot do in "
            "ONNX; export without that flag"
        )
