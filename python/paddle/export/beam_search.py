"""Translates a beam search to a Loop that gives each sample's best result.

The rules are those of paddle/ops/recurrent/Beam.cpp. Each sample has `width` rows in every step,
and a row without a live hypothesis has the score −∞.
"""

import dataclasses
import math
from typing import NamedTuple

import numpy as np
from onnx import TensorProto, helper

from paddle.export.builder import Builder, Operand
from paddle.export.lowered import Array
from paddle.export.segments import gather_steps, steps_up_to, with_parts
from paddle.export.tensor import Kind, Op, Tensor, translation

FLOAT, INT64, BOOL = TensorProto.FLOAT, TensorProto.INT64, TensorProto.BOOL


class Beams(NamedTuple):
    """What the loop carries. A history is [row, time, ...], and begins with a dummy step."""

    scores: str  # [batch, width]
    best_score: str  # [batch, 1], of the best finished hypothesis.
    best_length: str  # [batch, 1]
    memories: list[str]
    histories: list[str]  # Of the ids, and then of the step's other outputs.
    best_histories: list[str]

    def flat(self) -> list[str]:
        return [*self[:3], *self.memories, *self.histories, *self.best_histories]

    def like(self, names: list[str]) -> "Beams":
        end, count = 3 + len(self.memories), len(self.histories)
        lists = names[3:end], names[end : end + count], names[end + count :]
        return Beams(names[0], names[1], names[2], *lists)


def appended(onnx: Builder, history: str, step: str) -> str:
    return onnx.Concat(history, onnx.Unsqueeze(step, [1]), axis=1)


class Search:
    def __init__(self, op: Op, width: int, max_length: int, end_id: int, uses_logs: bool) -> None:
        self.op, self.onnx, self.step = op, op.onnx, op.node.step
        self.width, self.max_length, self.end_id = width, max_length, end_id
        self.uses_logs = uses_logs
        onnx, ports = op.onnx, self.step.inputs
        self.sources = {port.value: port.source for port in ports if port.HasField("source")}
        self.outputs = [port.value for port in self.step.outputs]
        self.kept = self.outputs[:-1] if width > 1 else self.outputs

        self.batch = onnx.dim(op.inputs[0].name, 0)
        rows = onnx.Range(0, onnx.Squeeze(onnx.Mul(self.batch, width)), 1)
        self.first_rows = onnx.Slice(onnx.Reshape(rows, [-1, width]), [0], [1], [1])
        samples = onnx.Div(rows, width)
        self.given = {
            port.value: x if x.is_constant else self.rows_of(x, samples)
            for port, x in zip(ports, op.inputs, strict=True)
        }
        if any(self.given[memory].lengths for memory in self.sources):
            op.refuse("a memory that is a sequence has no translation in a beam search")

    def rows_of(self, x: Tensor, rows: str) -> Tensor:
        parts = [self.onnx.Gather(part, rows) for part in x.parts]
        return with_parts(x, parts, x.lengths and self.onnx.Gather(x.lengths, rows))

    def repeated(self, row: object, dtype: type, times: int = 1) -> str:
        """`row`, that many times for each sample."""
        array: Array = np.array([row], dtype)
        count = self.onnx.Mul(self.batch, times)
        return self.onnx.Expand(array, self.onnx.Concat(count, array.shape[1:], axis=0))

    def empty_histories(self, times: int) -> list[str]:
        values = [self.step.values[number] for number in self.kept]
        return [
            self.repeated([0], np.int64, times)
            if value.kind == Kind.ID
            else self.repeated([[0] * value.width], np.float32, times)
            for value in values
        ]

    def start(self) -> Beams:
        return Beams(
            self.repeated([0] + [-math.inf] * (self.width - 1), np.float32),
            self.repeated([-math.inf], np.float32),
            self.repeated([0], np.int64),
            [self.given[memory].name for memory in self.sources],
            self.empty_histories(self.width),
            self.empty_histories(1),
        )

    def types(self) -> list[int]:
        """Of `Beams.flat`."""
        memories = [self.given[memory].element_type for memory in self.sources]
        kept = [INT64 if self.step.values[each].kind == Kind.ID else FLOAT for each in self.kept]
        return [FLOAT, FLOAT, INT64, *memories, *kept, *kept]

    def extensions(self, scores: str, results: dict[int, Tensor]) -> tuple[str, str, int]:
        """The ids and the scores of each sample's candidates, and how many each row has."""
        onnx, last = self.onnx, results[self.outputs[-1]]
        if self.width == 1:
            return onnx.Unsqueeze(results[self.outputs[0]].name, [1]), scores, 1
        count = min(self.width, last.width)
        gains, ids = onnx.add("TopK", [last.name, [count]], 2)
        gains = onnx.Log(onnx.Relu(gains)) if self.uses_logs else gains
        totals = onnx.Add(onnx.Reshape(scores, [-1, 1]), gains)
        shape = [-1, self.width * count]
        return onnx.Reshape(ids, shape), onnx.Reshape(totals, shape), count

    def advance(self, number: str, beams: Beams) -> Beams:
        onnx = self.onnx
        given = self.given | {
            memory: dataclasses.replace(self.given[memory], name=name)
            for memory, name in zip(self.sources, beams.memories, strict=True)
        }
        wanted = [*self.outputs, *self.sources.values()]
        results = dict(zip(wanted, self.op.run_step(given, wanted), strict=True))
        ids, totals, per_row = self.extensions(beams.scores, results)

        def choose(candidates: str, count: int) -> tuple[str, list[str], list[str]]:
            """The best candidates' scores, memories and histories."""
            scores, places = onnx.add("TopK", [candidates, [count]], 2)
            rows = onnx.Reshape(onnx.Add(self.first_rows, onnx.Div(places, per_row)), [-1])
            chosen = {value: onnx.Gather(y.name, rows) for value, y in results.items()}
            chosen[self.outputs[0]] = onnx.Reshape(gather_steps(onnx, ids, places), [-1])
            histories = [
                appended(onnx, onnx.Gather(history, rows), chosen[value])
                for history, value in zip(beams.histories, self.kept, strict=True)
            ]
            return scores, [chosen[source] for source in self.sources.values()], histories

        length = onnx.Add(number, 1)
        ends = onnx.Or(onnx.Equal(ids, self.end_id), onnx.Equal(length, self.max_length))
        scores, memories, histories = choose(onnx.Where(ends, -math.inf, totals), self.width)
        finished, _, finished_histories = choose(onnx.Where(ends, totals, -math.inf), 1)

        is_better = onnx.Greater(finished, beams.best_score)
        best_histories = []
        for value, new, old in zip(
            self.kept, finished_histories, beams.best_histories, strict=True
        ):
            is_id = self.step.values[value].kind == Kind.ID
            longer = onnx.Pad(old, [0, 0, 0, 1] if is_id else [0, 0, 0, 0, 1, 0])
            flags = is_better if is_id else onnx.Unsqueeze(is_better, [2])
            best_histories.append(onnx.Where(flags, new, longer))
        best_length = onnx.Where(is_better, length, beams.best_length)
        best = onnx.Max(finished, beams.best_score)

        # A finished hypothesis below the worst live one is dropped.
        is_live = onnx.Greater(scores, -math.inf)
        worst = onnx.ReduceMin(onnx.Where(is_live, scores, math.inf), axes=[1])
        top = onnx.ReduceMax(scores, axes=[1])
        is_dropped = onnx.Less(best, onnx.Min(worst, top))
        best = onnx.Where(is_dropped, -math.inf, best)
        best_length = onnx.Where(is_dropped, 0, best_length)
        if self.uses_logs:  # Scores only fall, so no live hypothesis can catch up.
            scores = onnx.Where(onnx.GreaterOrEqual(best, top), -math.inf, scores)
        return Beams(scores, best, best_length, memories, histories, best_histories)

    def run(self) -> Beams:
        onnx, first, types = self.onnx, self.start(), self.types()
        inputs = [onnx.new_name("step") for _ in range(2 + len(types))]
        outer_nodes, onnx.nodes = onnx.nodes, []
        beams = self.advance(inputs[0], first.like(inputs[2:]))
        goes_on = onnx.Greater(onnx.ReduceMax(beams.scores, keepdims=0), -math.inf)
        outputs = [onnx.Identity(name) for name in [goes_on, *beams.flat()]]
        shapes: list[list[int] | None] = [[], [], *[None] * len(types)]
        in_ports = map(helper.make_tensor_value_info, inputs, [INT64, BOOL, *types], shapes)
        out_ports = [*map(helper.make_tensor_value_info, outputs, [BOOL, *types], shapes[1:])]
        nodes, _ = onnx.reachable_nodes(out_ports)
        onnx.nodes = outer_nodes
        body = helper.make_graph(nodes, "step", [*in_ports], out_ports)
        operands: list[Operand] = [self.max_length, np.array(True), *first.flat()]
        return first.like(onnx.add("Loop", operands, len(types), body=body))


@translation
def beam_search(
    op: Op, *inputs: Tensor, width: int, max_length: int, end_id: int, uses_logs: bool
) -> list[Tensor]:
    onnx, search = op.onnx, Search(op, width, max_length, end_id, uses_logs)
    beams = search.run()
    lengths = onnx.Reshape(beams.best_length, [-1])
    steps = onnx.Add(onnx.Squeeze(steps_up_to(onnx, lengths), [0]), 1)
    values = [search.step.values[number] for number in search.kept]
    return [
        Tensor(onnx.Gather(history, steps, axis=1), value.width, Kind(value.kind), lengths)
        for history, value in zip(beams.best_histories, values, strict=True)
    ]
