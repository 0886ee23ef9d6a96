"""LSTM and GRU steps in the low-level language, and groups made of them.

Each makes a layer `name` of width `size`, from `inputs`: projections that give the gates' sums, 4
times `size` wide for an LSTM and 3 times for a GRU. Units with one `para_prefix` share their
recurrent parameters. `out_memory` stands in for the unit's own previous output.

Example:
    LstmRecurrentLayerGroup("lstm", 64, "tanh", "tanh", "sigmoid", [FullMatrixProjection("x")])
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from paddle.config.fields import as_list
from paddle.config.groups import Memory, RecurrentLayerGroupBegin, RecurrentLayerGroupEnd
from paddle.config.inputs import Bias, Input, Projection
from paddle.config.layer import Layer
from paddle.config.state import PREDEFINED
from paddle.trainer_config_helpers.layers.dense.projections import (
    DotMulOperator,
    DotMulProjection,
    FullMatrixProjection,
    IdentityOffsetProjection,
    IdentityProjection,
)

globals().update(PREDEFINED)
__all__ = ["GatedRecurrentLayerGroup", "GatedRecurrentUnit", "GatedRecurrentUnitNaive"]
__all__ += ["LstmRecurrentLayerGroup", "LstmRecurrentUnit", "LstmRecurrentUnitNaive"]
__all__ += list(PREDEFINED)

Terms = Sequence[Projection]


@dataclass
class Unit:
    """Makes a unit's layers. A part such as "_state" is appended to its name or its prefix."""

    name: str
    size: int
    para_prefix: str | None = None
    error_clipping_threshold: float = 0

    def parameter(self, part: str) -> str:
        return (self.para_prefix or self.name) + part

    def mixed(self, part: str, terms: Any, act: str = "", blocks: int = 1, **more: Any) -> str:
        more = {"size": blocks * self.size, "active_type": act, "bias": False, **more}
        return Layer(self.name + part, "mixed", inputs=terms, **more).name

    def recurrent(self, part: str, terms: Terms, h: str, act: str = "", blocks: int = 1) -> str:
        """act(terms + h W + b)"""
        product = FullMatrixProjection(h, parameter_name=self.parameter(f"{part}.w"))
        bias = Bias(self.parameter(f"{part}.b"), initial_std=0)
        clipping = {"error_clipping_threshold": self.error_clipping_threshold}
        return self.mixed(part, [*as_list(terms), product], act, blocks, bias=bias, **clipping)

    def block(self, z: str, index: int) -> Projection:
        return IdentityOffsetProjection(z, offset=index * self.size)

    def lstm_inputs(self, inputs: Terms, out_memory: str | None) -> tuple[str, str]:
        """The gates' sums z, and the previous cell c."""
        h = out_memory or Memory(self.name, self.size)
        c = Memory(f"{self.name}_state", self.size)
        return self.recurrent("_input_recurrent", inputs, h, blocks=4), c

    def gru_inputs(self, inputs: Terms | str, out_memory: str | None) -> tuple[str, str]:
        """The gates' sums z, and the previous output h."""
        z = inputs if isinstance(inputs, str) else self.mixed("_transform_input", inputs, blocks=3)
        return z, out_memory or Memory(self.name, self.size)

    def begin_group(self, inputs: Terms, blocks: int, seq_reversed: bool) -> str:
        """Projects all steps at once, outside the group. Returns that in-link."""
        z = self.mixed("_transform_input", inputs, blocks=blocks)
        RecurrentLayerGroupBegin(
            f"{self.name}_layer_group", z, self.name, seq_reversed=seq_reversed
        )
        return z

    def end_group(self) -> None:
        RecurrentLayerGroupEnd(f"{self.name}_layer_group")


def LstmRecurrentUnit(
    name: str,
    size: int,
    active_type: str,
    state_active_type: str,
    gate_active_type: str,
    inputs: Terms,
    para_prefix: str | None = None,
    error_clipping_threshold: float = 0,
    out_memory: str | None = None,
) -> None:
    """One step of an LSTM with peepholes. Its cell is the layer `NAME_state`."""
    unit = Unit(name, size, para_prefix, error_clipping_threshold)
    Layer(
        name,
        "lstm_step",
        size=size,
        inputs=unit.lstm_inputs(inputs, out_memory),
        bias=Bias(unit.parameter("_check.b")),
        active_type=active_type,
        active_gate_type=gate_active_type,
        active_state_type=state_active_type,
    )
    Layer(
        f"{name}_state", "get_output", size=size, inputs=Input(name, input_layer_argument="state")
    )


def LstmRecurrentUnitNaive(
    name: str,
    size: int,
    active_type: str,
    state_active_type: str,
    gate_active_type: str,
    inputs: Terms,
    para_prefix: str | None = None,
    error_clipping_threshold: float = 0,
    out_memory: str | None = None,
) -> None:
    """The same in mixed layers: c = act(z0) * i + c' * f, and the output is state_act(c) * o."""
    unit = Unit(name, size, para_prefix, error_clipping_threshold)
    z, previous = unit.lstm_inputs(inputs, out_memory)

    def gate(kind: str, index: int, cell: str) -> str:
        peephole = DotMulProjection(cell, parameter_name=unit.parameter(f"_{kind}_check.w"))
        return unit.mixed(f"_{kind}_gate", [unit.block(z, index), peephole], gate_active_type)

    candidate = unit.mixed("_input_s", unit.block(z, 0), active_type)
    i, f = gate("input", 1, previous), gate("forget", 2, previous)
    c = unit.mixed("_state", [DotMulOperator([candidate, i]), DotMulOperator([previous, f])])
    o = gate("output", 3, c)
    activated = unit.mixed("_state_atv", IdentityProjection(c), state_active_type)
    unit.mixed("", DotMulOperator([activated, o]))


def LstmRecurrentLayerGroup(
    name: str,
    size: int,
    active_type: str,
    state_active_type: str,
    gate_active_type: str,
    inputs: Terms,
    para_prefix: str | None = None,
    error_clipping_threshold: float = 0,
    seq_reversed: bool = False,
) -> None:
    """The group `NAME_layer_group` around an `LstmRecurrentUnit`."""
    unit = Unit(name, size)
    z = [IdentityProjection(unit.begin_group(inputs, 4, seq_reversed))]
    activations = active_type, state_active_type, gate_active_type
    LstmRecurrentUnit(name, size, *activations, z, para_prefix, error_clipping_threshold)
    unit.end_group()


def GatedRecurrentUnit(
    name: str,
    size: int,
    active_type: str,
    gate_active_type: str,
    inputs: Terms | str,
    para_prefix: str | None = None,
    error_clipping_threshold: float = 0,
    out_memory: str | None = None,
) -> None:
    """One step of a GRU. `inputs` may also name a layer. As in v1, only its bias is shared."""
    unit = Unit(name, size, para_prefix)
    Layer(
        name,
        "gru_step",
        size=size,
        inputs=unit.gru_inputs(inputs, out_memory),
        bias=Bias(unit.parameter("_gate.b")),
        active_type=active_type,
        active_gate_type=gate_active_type,
    )


def GatedRecurrentUnitNaive(
    name: str,
    size: int,
    active_type: str,
    gate_active_type: str,
    inputs: Terms | str,
    para_prefix: str | None = None,
    error_clipping_threshold: float = 0,
    out_memory: str | None = None,
) -> None:
    """The same in mixed layers: h - h * u + act(z2 + (h * r) W + b) * u."""
    unit = Unit(name, size, para_prefix, error_clipping_threshold)
    z, h = unit.gru_inputs(inputs, out_memory)
    u = unit.recurrent("_update_gate", [unit.block(z, 0)], h, gate_active_type)
    r = unit.recurrent("_reset_gate", [unit.block(z, 1)], h, gate_active_type)
    reset = unit.mixed("_reset_output", DotMulOperator([h, r]))
    candidate = unit.recurrent("_output_candidate", [unit.block(z, 2)], reset, active_type)
    kept = [IdentityProjection(h), DotMulOperator([h, u], scale=-1)]
    unit.mixed("", [*kept, DotMulOperator([candidate, u])])


def GatedRecurrentLayerGroup(
    name: str,
    size: int,
    active_type: str,
    gate_active_type: str,
    inputs: Terms,
    para_prefix: str | None = None,
    error_clipping_threshold: float = 0,
    seq_reversed: bool = False,
) -> None:
    """The group `NAME_layer_group` around a `GatedRecurrentUnit`."""
    unit = Unit(name, size)
    z = unit.begin_group(inputs, 3, seq_reversed)
    GatedRecurrentUnit(name, size, active_type, gate_active_type, z, para_prefix)
    unit.end_group()
