"""Translates paddle/ops/recurrent: LSTM and GRU to ONNX's operators, other loops to a Scan."""

from collections.abc import Callable

import numpy as np
from onnx import TensorProto, helper

from paddle.config.state import Message
from paddle.export.builder import Builder
from paddle.export.dense import full
from paddle.export.functions import apply, softmax_along
from paddle.export.lowered import Array, Function
from paddle.export.segments import cut, innermost, joined, segment_counts, split_batch, with_parts
from paddle.export.tensor import Affine, Kind, Op, Tensor, step_mask, translation

CELL_FUNCTIONS = {"identity": "Affine", "sigmoid": "Sigmoid", "tanh": "Tanh", "relu": "Relu"}

StepResults = tuple[list[Tensor], list[Tensor]]  # Its outputs, and the next step's memories.
Step = Callable[[list[Tensor], list[Tensor]], StepResults]  # Takes inputs and memories.


def step_declarations(values: list[Tensor], with_lengths: bool) -> list[Message]:
    ports = []
    for x in values:
        shape = [None] * (x.row_axes + (x.kind != Kind.ID))
        for name, type in zip(x.parts, (x.element_type, TensorProto.FLOAT), strict=False):
            ports.append(helper.make_tensor_value_info(name, type, shape))
        if x.lengths and with_lengths:
            ports.append(helper.make_tensor_value_info(x.lengths, TensorProto.INT64, [None]))
    return ports


def scanned_parts(onnx: Builder, x: Tensor) -> list[str]:
    """Tensors with the steps on axis 1. A nested sequence's last has each step's lengths."""
    if not x.sub_lengths:
        return x.parts
    subs = cut(onnx, x, innermost(onnx, x))
    return [split_batch(onnx, part, x.sub_lengths) for part in [*subs.parts, subs.lengths]]


def scan(
    onnx: Builder, sequences: list[Tensor], boots: list[Tensor], step: Step, reverse: bool
) -> list[Tensor]:
    """Builds a Scan. Padding comes last in either direction, so it never affects a real step.

    A step of a nested sequence is a sub-sequence. A memory that is a sequence keeps its lengths.
    """
    first = sequences[0]
    lengths = segment_counts(onnx, first.sub_lengths) if first.sub_lengths else first.lengths

    def in_order(x: str) -> str:
        return onnx.ReverseSequence(x, lengths, batch_axis=0, time_axis=1) if reverse else x

    def port_like(x: Tensor, lengths: str) -> Tensor:
        return with_parts(x, [onnx.new_name("step") for _ in x.parts], lengths)

    scanned = [in_order(part) for x in sequences for part in scanned_parts(onnx, x)]
    inputs = [port_like(x, x.sub_lengths and onnx.new_name("step")) for x in sequences]
    memories = [port_like(x, x.lengths) for x in boots]
    outer_nodes, onnx.nodes = onnx.nodes, []
    outputs, next_memories = step(inputs, memories)
    # Each result of the body needs a name of its own, which the body itself makes.
    next_memories, outputs = (
        [with_parts(y, [onnx.Identity(y.name)], y.lengths and onnx.Identity(y.lengths)) for y in ys]
        for ys in (next_memories, outputs)
    )
    ports = step_declarations(next_memories, False) + step_declarations(outputs, True)
    nodes, _ = onnx.reachable_nodes(ports)
    onnx.nodes = outer_nodes

    in_ports = step_declarations(memories, False) + step_declarations(inputs, True)
    results = onnx.add(
        "Scan",
        [*(boot.name for boot in boots), *scanned],
        len(ports),
        body=helper.make_graph(nodes, "step", in_ports, ports),
        num_scan_inputs=len(scanned),
        scan_input_axes=[1] * len(scanned),
        scan_output_axes=[1] * (len(ports) - len(boots)),
    )
    gathered = map(in_order, results[len(boots) :])

    def across_steps(y: Tensor) -> Tensor:
        steps = Tensor(next(gathered), y.width, y.kind, lengths)
        if not y.lengths:
            return steps
        return joined(onnx, y, steps.name, onnx.Where(step_mask(onnx, steps), next(gathered), -1))

    return [across_steps(y) for y in outputs]


def scan_from_zeros(op: Op, x: Tensor, cell: Callable[[str, str], str], reverse: bool) -> Tensor:
    """h = cell(x, h′)"""

    def step(inputs: list[Tensor], memories: list[Tensor]) -> StepResults:
        h = Tensor(cell(inputs[0].name, memories[0].name), op.width)
        return [h], [h]

    zeros = Tensor(full(op.onnx, x, 1, [op.width], np.float32(0)), op.width)
    return scan(op.onnx, [with_parts(x, x.parts, x.lengths)], [zeros], step, reverse)[0]


@translation
def recurrent_group(op: Op, *inputs: Tensor, reverse: bool) -> list[Tensor]:
    ports = op.node.step.inputs
    outside = {port.value: x for port, x in zip(ports, inputs, strict=True)}
    stepped = [port.value for port in ports if port.is_stepped]
    sources = {port.value: port.source for port in ports if port.HasField("source")}
    wanted = [port.value for port in op.node.step.outputs]

    def step(rows: list[Tensor], memories: list[Tensor]) -> StepResults:
        given = outside | dict(zip([*stepped, *sources], rows + memories, strict=True))
        results = op.run_step(given, [*wanted, *sources.values()])
        outputs, remembered = results[: len(wanted)], results[len(wanted) :]
        # A Scan's tensors have one shape in all steps.
        if {y.lengths for y in outputs} - {"", *(x.lengths for x in given.values())}:
            op.refuse("its step returns a sequence whose length is not that of an input")
        if [y.lengths for y in remembered] != [x.lengths for x in memories]:
            op.refuse("it has a memory whose length may change")
        return outputs, remembered

    sequences, boots = [outside[x] for x in stepped], [outside[x] for x in sources]
    return scan(op.onnx, sequences, boots, step, reverse)


@translation
def simple_rnn(
    op: Op, x: Tensor, weight: Tensor, function: Function, is_softmax: bool, reverse: bool
) -> Tensor:
    def cell(row: str, previous: str) -> str:
        z = op.onnx.Add(row, op.onnx.MatMul(previous, weight.name))
        return softmax_along(op.onnx, z, 1) if is_softmax else apply(op.onnx, function, z)

    return scan_from_zeros(op, x, cell, reverse)


@translation
def viterbi_decode(op: Op, x: Tensor, weights: Tensor) -> Tensor:
    """Viterbi: the score of the best path to each tag, and then the tags from the last back."""
    onnx, tags = op.onnx, x.width
    start, end, transitions = np.split(op.array_of(weights, tags + 2, tags), [1, 2])

    def for_each_sample(row: Array) -> Tensor:
        return Tensor(onnx.Add(full(onnx, x, 1, [tags], np.float32(0)), row), tags)

    def advance(inputs: list[Tensor], arriving: list[Tensor]) -> StepResults:
        best = onnx.Add(inputs[0].name, arriving[0].name)
        moves = onnx.Add(onnx.Unsqueeze(best, [2]), transitions)
        return [Tensor(best, tags)], [Tensor(onnx.ReduceMax(moves, axes=[1], keepdims=0), tags)]

    def choose(best: list[Tensor], leaving: list[Tensor]) -> StepResults:
        tag = onnx.ArgMax(onnx.Add(best[0].name, leaving[0].name), axis=1, keepdims=0)
        return [Tensor(tag, tags, Kind.ID)], [Tensor(onnx.Gather(transitions.T, tag), tags)]

    steps = with_parts(x, x.parts, x.lengths)
    scores = scan(onnx, [steps], [for_each_sample(start)], advance, reverse=False)
    return scan(onnx, scores, [for_each_sample(end)], choose, reverse=True)[0]


def onnx_rnn(
    op: Op,
    operator: str,
    x: Tensor,
    weight: Array,
    bias: Array,
    reorder_gates: Callable[[Array], Array],
    functions: list[Function],
    reverse: bool,
    *more: str | Array,
) -> Tensor:
    """Builds an ONNX LSTM or GRU. `reorder_gates` puts an array's last axis in ONNX's gate order.

    Those operators project their input themselves, so they absorb the matmul that made x.
    """
    onnx = op.onnx
    projection = x.affine or Affine(x.name, np.eye(x.width), np.zeros(x.width))
    linear_count = sum(function.name == "identity" for function in functions)
    y = getattr(onnx, operator)(
        onnx.Transpose(projection.x, perm=[1, 0, 2]),
        reorder_gates(projection.weight).T[None],
        reorder_gates(weight).T[None],
        np.concatenate([reorder_gates(projection.bias), reorder_gates(bias)])[None],
        onnx.Cast(x.lengths, to=TensorProto.INT32),
        *more,
        hidden_size=op.width,
        direction="reverse" if reverse else "forward",
        activations=[CELL_FUNCTIONS[function.name] for function in functions],
        activation_alpha=[1.0] * linear_count or None,
        activation_beta=[0.0] * linear_count or None,
    )
    return op.result(onnx.Transpose(onnx.Squeeze(y, [1]), perm=[1, 0, 2]))


@translation
def lstm(
    op: Op,
    x: Tensor,
    weight: Tensor,
    bias: Tensor | None = None,
    *,
    candidate: Function,
    gate: Function,
    state: Function,
    reverse: bool,
) -> Tensor:
    def reorder_gates(blocks: Array) -> Array:
        g, i, f, o = np.split(blocks, 4, axis=-1)
        return np.concatenate([i, o, f, g], axis=-1)

    size = op.width
    preactivations, p_i, p_f, p_o = np.split(
        op.bias(bias, 7 * size), [4 * size, 5 * size, 6 * size]
    )
    peepholes = np.concatenate([p_i, p_o, p_f])[None]
    matrix, functions = op.array_of(weight, size, 4 * size), [gate, candidate, state]
    return onnx_rnn(
        op, "LSTM", x, matrix, preactivations, reorder_gates, functions, reverse, "", "", peepholes
    )


@translation
def lstm_step(
    op: Op,
    preactivations: Tensor,
    previous: Tensor,
    peepholes: Tensor | None = None,
    *,
    candidate: Function,
    gate: Function,
    state: Function,
) -> list[Tensor]:
    onnx = op.onnx

    def gate_value(z: str, peephole: Array, cell: str) -> str:
        return apply(onnx, gate, onnx.Add(z, onnx.Mul(cell, peephole)))

    g, i, f, o = onnx.add("Split", [preactivations.name], 4, axis=-1)
    p_i, p_f, p_o = np.split(op.bias(peepholes, 3 * op.width), 3)
    added = onnx.Mul(gate_value(i, p_i, previous.name), apply(onnx, candidate, g))
    c = onnx.Add(added, onnx.Mul(gate_value(f, p_f, previous.name), previous.name))
    return [op.result(onnx.Mul(gate_value(o, p_o, c), apply(onnx, state, c))), op.result(c)]


def gru_weights(op: Op, weight: Tensor) -> tuple[Array, Array]:
    """The weights of the gates, and those of the candidate."""
    blocks = op.array_of(weight, 3, op.width, op.width)
    return blocks[:2].reshape(op.width, -1), blocks[2]


def gru_cell(
    op: Op, weight: Tensor, bias: Tensor | None, candidate: Function, gate: Function
) -> Callable[[str, str], str]:
    onnx, size = op.onnx, op.width
    of_gates, of_candidate = gru_weights(op, weight)

    def cell(x: str, previous: str) -> str:
        preactivations = onnx.Add(x, op.bias(bias, 3 * size))
        gates = onnx.Add(
            onnx.slice_columns(preactivations, 0, 2 * size), onnx.MatMul(previous, of_gates)
        )
        update, reset = onnx.add("Split", [apply(onnx, gate, gates)], 2, axis=-1)
        recurrent_part = onnx.MatMul(onnx.Mul(reset, previous), of_candidate)
        new = apply(
            onnx,
            candidate,
            onnx.Add(onnx.slice_columns(preactivations, 2 * size, 3 * size), recurrent_part),
        )
        return onnx.Add(onnx.Mul(onnx.Sub(1.0, update), previous), onnx.Mul(update, new))

    return cell


@translation
def gru(
    op: Op,
    x: Tensor,
    weight: Tensor,
    bias: Tensor | None = None,
    *,
    candidate: Function,
    gate: Function,
    state: Function,
    reverse: bool,
) -> Tensor:
    """ONNX's update gate is 1 minus ours, which only for a sigmoid is a change of sign."""
    if gate.name != "sigmoid":
        return scan_from_zeros(op, x, gru_cell(op, weight, bias, candidate, gate), reverse)

    def reorder_gates(blocks: Array) -> Array:
        u, r, c = np.split(blocks, 3, axis=-1)
        return np.concatenate([-u, r, c], axis=-1)

    matrix, preactivations = np.hstack(gru_weights(op, weight)), op.bias(bias, 3 * op.width)
    return onnx_rnn(op, "GRU", x, matrix, preactivations, reorder_gates, [gate, candidate], reverse)


@translation
def gru_step(
    op: Op,
    x: Tensor,
    previous: Tensor,
    weight: Tensor,
    bias: Tensor | None = None,
    *,
    candidate: Function,
    gate: Function,
    state: Function,
) -> Tensor:
    return op.result(gru_cell(op, weight, bias, candidate, gate)(x.name, previous.name))
