"""Transformers.

A Transformer (Vaswani et al., 2017) is a stack of blocks over a sequence of vectors. Each part f of
a block computes x + dropout(f(layer_norm(x))), and a last layer norm follows the stack. The parts
are self-attention, attention to an encoder if there is one, and a feed-forward network with GELU.
"""

import math
from dataclasses import dataclass

from paddle.config.fields import as_float, positive_int
from paddle.config.no_effect import no_effect
from paddle.errors import ConfigError

from ..activations import BaseActivation, GeluActivation, LinearActivation
from ..attrs import ParamAttr
from ..layer_output import LayerOutput, as_layers, auto_name
from ..layers.attention import attention_layer, position_layer, rotary_layer
from ..layers.dense.elementwise import dropout_layer
from ..layers.dense.linear import embedding_layer, fc_layer
from ..layers.dense.merge import addto_layer
from ..layers.dense.row_norms import layer_norm_layer

__all__ = ["transformer_decoder", "transformer_encoder"]

MAX_LENGTH = 512
# Positions, and the sum of all that the blocks add, start about as small as embeddings do.
SMALL_STD = 0.02


def normal(std: float) -> ParamAttr:
    return ParamAttr(initial_mean=0.0, initial_std=std)


def project(
    x: LayerOutput, size: int, name: str, act: BaseActivation | None = None, bias: bool = True
) -> LayerOutput:
    weights = normal(math.sqrt(0.5 / x.size))
    return fc_layer(x, size, act or LinearActivation(), name, weights, None if bias else False)


@dataclass
class Stack:
    name: str
    num_layers: int
    num_heads: int
    feed_forward_size: int | None
    drop_rate: float
    positions: str
    max_length: int | None
    causal: bool

    def build(self, input: LayerOutput, encoded: LayerOutput | None = None) -> LayerOutput:
        (x,) = as_layers([input])
        self.check(x)
        x = self.dropout(self.add_positions(x), f"{self.name}_input")
        for index in range(self.num_layers):
            block = f"{self.name}_{index}"
            x = self.attend(x, f"{block}_attention")
            if encoded is not None:
                x = self.attend(x, f"{block}_cross_attention", *as_layers([encoded]))
            x = self.feed_forward(x, f"{block}_feed_forward")
        return layer_norm_layer(x, name=self.name)

    def check(self, x: LayerOutput) -> None:
        what = f"transformer '{self.name}'"
        self.num_layers = positive_int(self.num_layers, f"{what}: num_layers")
        self.num_heads = positive_int(self.num_heads, f"{what}: num_heads")
        if self.feed_forward_size is not None:
            positive_int(self.feed_forward_size, f"{what}: feed_forward_size")
        if x.size % self.num_heads:
            raise ConfigError(
                f"{what}: num_heads={self.num_heads} does not divide the size of '{x.name}', "
                f"{x.size}"
            )
        if not 0 <= as_float(self.drop_rate, f"{what}: drop_rate") < 1:
            raise ConfigError(
                f"{what}: drop_rate is {self.drop_rate}; it must be from 0 to below 1"
            )
        if self.positions not in ("learned", "rotary"):
            raise ConfigError(
                f"{what}: positions must be 'learned' or 'rotary', not {self.positions!r}"
            )
        if self.positions == "rotary" and self.max_length is not None:
            no_effect("max_length", f"on the rotary positions of {what}")

    def add_positions(self, x: LayerOutput) -> LayerOutput:
        if self.positions == "rotary":
            return x
        length = MAX_LENGTH if self.max_length is None else self.max_length
        ids = position_layer(x, length, name=f"{self.name}_positions")
        table = embedding_layer(ids, x.size, f"{self.name}_position_vectors", normal(SMALL_STD))
        return addto_layer([x, table], name=f"{self.name}_input")

    def dropout(self, x: LayerOutput, name: str) -> LayerOutput:
        if not self.drop_rate:
            return x
        return dropout_layer(x, self.drop_rate, f"{name}_dropout", inverted=True)

    def add_to(self, x: LayerOutput, branch: LayerOutput, name: str) -> LayerOutput:
        weights = normal(SMALL_STD / math.sqrt(2 * self.num_layers))
        change = fc_layer(branch, x.size, LinearActivation(), f"{name}_output", weights)
        return addto_layer([x, self.dropout(change, name)], name=f"{name}_residual")

    def attend(self, x: LayerOutput, name: str, encoded: LayerOutput | None = None) -> LayerOutput:
        own = layer_norm_layer(x, name=f"{name}_norm")
        source = own if encoded is None else encoded
        query = project(own, x.size, f"{name}_query")
        # A bias of the keys would add the same to all of a query's scores.
        key = project(source, x.size, f"{name}_key", bias=False)
        value = project(source, x.size, f"{name}_value")
        if self.positions == "rotary" and encoded is None:
            query, key = (
                rotary_layer(y, self.num_heads, name=f"{y.name}_rotary") for y in (query, key)
            )
        causal = self.causal and encoded is None
        mixed = attention_layer(
            query, key, value, self.num_heads, causal, drop_rate=self.drop_rate, name=name
        )
        return self.add_to(x, mixed, name)

    def feed_forward(self, x: LayerOutput, name: str) -> LayerOutput:
        own = layer_norm_layer(x, name=f"{name}_norm")
        hidden = project(own, self.feed_forward_size or 4 * x.size, name, GeluActivation())
        return self.add_to(x, hidden, name)


def transformer_encoder(
    input: LayerOutput,
    num_layers: int,
    num_heads: int,
    feed_forward_size: int | None = None,
    drop_rate: float = 0.1,
    positions: str = "learned",
    max_length: int | None = None,
    name: str | None = None,
) -> LayerOutput:
    """A Transformer in which each step sees all the others.

    Args:
        input: a sequence of vectors, such as embeddings. The result has its steps and its size.
        num_layers: the number of blocks.
        num_heads: the heads of each attention. It must divide the size of `input`.
        feed_forward_size: the hidden units of a block; by default 4 times the size of `input`.
        drop_rate: inverted dropout of the input, the attention weights and each part's result.
        positions: "learned" adds a trained vector for each position to the input. "rotary" applies
            `rotary_layer` in each self-attention, and takes any length.
        max_length: the number of learned positions, by default 512. A longer sequence is an error.

    Example:
        encoded = transformer_encoder(input=vectors, num_layers=4, num_heads=4)
    """
    name = auto_name(name, "transformer_encoder")
    return Stack(
        name,
        num_layers,
        num_heads,
        feed_forward_size,
        drop_rate,
        positions,
        max_length,
        causal=False,
    ).build(input)


def transformer_decoder(
    input: LayerOutput,
    num_layers: int,
    num_heads: int,
    encoded: LayerOutput | None = None,
    feed_forward_size: int | None = None,
    drop_rate: float = 0.1,
    positions: str = "learned",
    max_length: int | None = None,
    name: str | None = None,
) -> LayerOutput:
    """A causal Transformer: each step sees itself and those before it.

    Train it to predict the next token, and `paddle generate` writes text with it.

    Args:
        input: a sequence of vectors, such as embeddings. The result has its steps and its size.
        encoded: a sequence of any length and size, which each block also attends to.
        num_layers, num_heads, feed_forward_size, drop_rate, positions, max_length: as for
            `transformer_encoder`.

    Example:
        states = transformer_decoder(input=vectors, num_layers=4, num_heads=4, encoded=encoded)
    """
    name = auto_name(name, "transformer_decoder")
    return Stack(
        name,
        num_layers,
        num_heads,
        feed_forward_size,
        drop_rate,
        positions,
        max_length,
        causal=True,
    ).build(input, encoded)
